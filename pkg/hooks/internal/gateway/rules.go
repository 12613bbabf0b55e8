package gateway

import (
	"cmp"
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// translation is a route's rules as the router takes them, and what is wrong with them.
type translation struct {
	rules []rule
	// refusal says why the route is not accepted.
	refusal *v1alpha1.Problem
	// dropped is about the first rule that answers with an error, while others are served.
	dropped *v1alpha1.Problem
	// unresolved is about the first backend whose share of the requests gets an error.
	unresolved *v1alpha1.Problem
	warnings   []*v1alpha1.Problem
}

// translate never serves a rule without its match or its filters. A rule with a filter that is not supported keeps its
// matches, and answers with an error. A match that is not supported cannot be kept, so none of the route's rules is.
func translate[M any](written []gatewayapi.Rule[M], readMatch func(M) (routing.Match, error), backends resolver) (t translation) {
	grpc, broken := backends.from.Kind == kinds.GRPCRoute.Name, 0
	if len(written) == 0 && !grpc {
		written = make([]gatewayapi.Rule[M], 1)
	}
	for i, r := range written {
		action, unresolved, err := readAction(r, backends)
		if t.unresolved = cmp.Or(t.unresolved, unresolved); err != nil {
			// The specification asks for these first words.
			t.dropped = cmp.Or(t.dropped, v1alpha1.Problemf(reasons.UnsupportedValue,
				"Dropped Rule spec.rules[%d], whose requests get an error: %v; remove it", i, err))
			action, broken = routing.Rule{}, broken+1
		}
		if err := unknownField(r.Unknown); err != nil {
			t.warnings = append(t.warnings, v1alpha1.Problemf(reasons.FieldIgnored, "spec.rules[%d].%v, and has no effect", i, err))
		}
		next := rule{Action: action}
		next.Action.GRPC = grpc
		if len(r.Matches) == 0 {
			r.Matches = make([]M, 1)
		}
		for j, m := range r.Matches {
			match, err := readMatch(m)
			if next.Matches = append(next.Matches, match); err != nil {
				t.refusal = cmp.Or(t.refusal, v1alpha1.Problemf(reasons.UnsupportedValue,
					"no rule is served, because of spec.rules[%d].matches[%d]: %v; rewrite or remove that match", i, j, err))
			}
		}
		t.rules = append(t.rules, next)
	}
	switch {
	case t.refusal != nil:
		t.rules, t.dropped = nil, nil
	case broken == len(written):
		t.refusal, t.dropped = t.dropped, nil
	}
	return t
}

// readAction returns a rule without its match. A backend that cannot be resolved stays in it, with its weight and no address.
func readAction[M any](r gatewayapi.Rule[M], backends resolver) (action routing.Rule, unresolved *v1alpha1.Problem, err error) {
	var badTimeout, badBackendTimeout error
	action.Filters, err = readFilters(r.Filters)
	action.TimeoutMillis, badTimeout = milliseconds("request", r.Timeouts.Request)
	action.BackendTimeoutMillis, badBackendTimeout = milliseconds("backendRequest", r.Timeouts.BackendRequest)
	for i, written := range r.BackendRefs {
		backend, problem := backends.resolve(written.Reference)
		filters, badFilter := readFilters(written.Filters)
		if badFilter != nil {
			err = cmp.Or(err, fmt.Errorf("backendRefs[%d].%w", i, badFilter))
		}
		backend.Weight, backend.Filters = ptr.Deref(written.Weight, 1), filters
		action.Backends, unresolved = append(action.Backends, backend), cmp.Or(unresolved, problem)
	}
	return action, unresolved, cmp.Or(err, badTimeout, badBackendTimeout)
}

// close has every rule answer with an error, so that no other route gets the requests that this one was to protect.
func (t *translation) close(why *v1alpha1.Problem) {
	t.refusal, t.dropped = why, nil
	for i, r := range t.rules {
		t.rules[i].Action = routing.Rule{GRPC: r.Action.GRPC}
	}
}

// bytes returns the size that the rules have in a claim, where each match has a copy of its rule's action.
func (t *translation) bytes() (total int) {
	for _, r := range t.rules {
		total += len(r.Matches)*len(pack(r.Action)) + len(pack(r.Matches))
	}
	return total
}
