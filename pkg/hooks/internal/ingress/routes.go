package ingress

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/pathtree"
)

// match is the set of requests that a rule is for.
type match struct {
	path  string
	exact bool
}

// table holds the rules that one host serves.
type table map[match]rule

// tableFor chooses a host's rules. Of two of one rank for the same requests the
// later wins, as with the stock operator.
func tableFor(h host, rules []rule) (table, []*v1alpha1.Problem) {
	chosen := table{}
	var problems []*v1alpha1.Problem
	for _, next := range rules {
		key := match{next.route.Mount, next.route.Exact}
		earlier, taken := chosen[key]
		if !h.matches(next.host) || earlier.rank > next.rank {
			continue
		}
		if taken && earlier.rank == next.rank && earlier.route != next.route {
			problems = append(problems, v1alpha1.Problemf(reasons.DuplicatePath,
				"%s: %s has the same path and another backend, and is served in its place; remove one of the two", earlier.field, next.field))
		}
		chosen[key] = next
	}
	served, slashProblems := chosen.withoutExactSlashes()
	return served, slices.Concat(problems, slashProblems, chosen.unservedUnderExact())
}

// prefixes returns the rules that also serve the paths under their own.
func (t table) prefixes() *pathtree.Tree[rule] {
	prefixes := &pathtree.Tree[rule]{}
	for key, prefix := range t {
		if !key.exact {
			prefixes.Put(key.path, prefix)
		}
	}
	return prefixes
}

// unservedUnderExact warns of each exact rule under whose path no rule serves anything. The stock
// operator takes Exact for Prefix, so a manifest that worked there may rely on those paths.
func (t table) unservedUnderExact() []*v1alpha1.Problem {
	prefixes := t.prefixes()
	var problems []*v1alpha1.Problem
	for _, key := range t.matches() {
		refused := key.path != "/" && strings.HasSuffix(key.path, "/") // withoutExactSlashes tells of these.
		if !refused && prefixes.Longest(key.path).field == "" {
			problems = append(problems, v1alpha1.Problemf(reasons.ExactPathOnly,
				"%s.pathType: Exact serves %.200q alone, and the paths under it get an error, though the stock operator serves them too; "+
					"if they are needed, use pathType Prefix", t[key].field, key.path))
		}
	}
	return problems
}

// withoutExactSlashes replaces each exact rule for a path such as "/a/", which the
// proxy cannot tell from "/a/b". If the two have different backends, both get an
// error, so that neither gets the other's.
func (t table) withoutExactSlashes() (table, []*v1alpha1.Problem) {
	prefixes, served := t.prefixes(), maps.Clone(t)
	var problems []*v1alpha1.Problem
	for _, key := range t.matches() {
		parent, slashed := strings.CutSuffix(key.path, "/")
		if !slashed || parent == "" {
			continue
		}
		delete(served, key)
		around := prefixes.Longest(parent)
		if around.at(key) == t[key].at(key) {
			continue
		}

		if alone := (match{parent, true}); t[alone].field == "" && around.service != nil {
			served[alone] = around.at(alone)
		}
		served[match{path: parent}] = rule{}.at(match{path: parent})
		problems = append(problems, v1alpha1.Problemf(reasons.PathTypeExact,
			"%s.pathType: the proxies cannot tell %.200q from the paths under it, so all of them get an error; use pathType Prefix, "+
				"or drop the last slash",
			t[key].field, key.path))
	}
	return served, problems
}

// at returns a rule that sends other requests to this one's backend.
func (r rule) at(requests match) rule {
	r.route.Mount, r.route.Exact = requests.path, requests.exact
	return rule{route: r.route, service: r.service}
}

// matches returns the keys by path, with a prefix before an exact one.
func (t table) matches() []match {
	return slices.SortedFunc(maps.Keys(t), func(a, b match) int {
		if a.path == b.path && a.exact {
			return 1
		}
		return cmp.Or(strings.Compare(a.path, b.path), -1)
	})
}

func (t table) routes() []v1alpha1.Route {
	routes := make([]v1alpha1.Route, 0, len(t))
	for _, key := range t.matches() {
		routes = append(routes, t[key].route)
	}
	return routes
}

// services names the backends that have endpoints.
func (t table) services() []string {
	var services []string
	for _, r := range t {
		if r.service != nil && r.service.Spec.Type != corev1.ServiceTypeExternalName {
			services = append(services, r.service.Name)
		}
	}
	slices.Sort(services)
	return slices.Compact(services)
}
