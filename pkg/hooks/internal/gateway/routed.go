package gateway

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const (
	// maxRuleBytes bounds the rules of one Tailscale Service, and leaves room in its claim for the listeners.
	maxRuleBytes = v1alpha1.MaxRoutedClaimBytes - 32<<10
	// maxRouteBytes keeps an old route from growing until it has pushed all the newer ones out.
	maxRouteBytes = maxRuleBytes / 4
)

// outcome is what a Gateway makes of a route, beyond what the route can work out from the listeners' terms.
type outcome struct {
	// served says that some rule of the route is in a claim.
	served bool
	// hostnames are the Tailscale Services that the route has asked for, and that are claimed for it.
	hostnames []string
	problem   *v1alpha1.Problem
}

// outcomes are by route. The zero outcome is that of a route which no listener takes.
type outcomes map[*part]outcome

// refuse keeps a route's first problem.
func (o outcomes) refuse(route *part, problem *v1alpha1.Problem) {
	if next := o[route]; next.problem == nil {
		next.problem = problem
		o[route] = next
	}
}

// routed returns the listeners of one Tailscale Service with their rules, and records what became of each route.
func (o outcomes) routed(listeners []*listener, attachments []attachment) *v1alpha1.Routed {
	rules := map[*listener][]routing.Rule{}
	for _, a := range o.withinLimits(attachments) {
		for _, r := range a.route.Rules {
			for _, match := range r.Matches {
				r.Action.Hostname, r.Action.Match = a.hostname, match
				rules[a.listener] = append(rules[a.listener], r.Action)
			}
		}
	}
	routed := &v1alpha1.Routed{Listeners: []v1alpha1.Listener{}}
	for _, l := range listeners {
		next := v1alpha1.Listener{Name: l.Name, Port: l.Port, Hostname: l.Hostname, TLS: l.tls, Certificates: l.certificates}
		if l.servable() {
			next.Rules = inOrder(rules[l], l.Hostname)
		} else if wider := widerThan(l, listeners); wider != nil {
			// The listener stays, with no rules, so that its requests do not reach the routes of the wider one.
			next.TLS, next.Certificates = wider.tls, wider.certificates
		} else {
			continue
		}
		routed.Listeners = append(routed.Listeners, next)
	}
	return routed
}

// widerThan returns the listener that would get another's requests in its absence, or nil.
func widerThan(l *listener, listeners []*listener) *listener {
	for _, other := range listeners {
		if other.servable() && other.Port == l.Port && other.Hostname != l.Hostname && covers(other.Hostname, l.Hostname) {
			return other
		}
	}
	return nil
}

// withinLimits returns the attachments of the routes that fit, the oldest first. A route is served whole or not at all.
func (o outcomes) withinLimits(attachments []attachment) (fitting []attachment) {
	costs := map[*part]int{}
	for _, a := range attachments {
		costs[a.route] += a.route.Bytes
		for _, r := range a.route.Rules {
			costs[a.route] += len(r.Matches) * len(`"hostname":"",`+a.hostname)
		}
	}
	room, fits := maxRuleBytes, map[*part]bool{}
	for _, a := range attachments {
		switch _, decided := fits[a.route]; {
		case decided:
		case costs[a.route] > maxRouteBytes:
			fits[a.route] = false
			o.refuse(a.route, v1alpha1.Problemf(reasons.ClaimTooLarge,
				"its matches, times its hostnames and listeners, come to more than the %d KiB that a route may have; split it up", maxRouteBytes>>10))
		case costs[a.route] > room:
			fits[a.route] = false
			o.refuse(a.route, v1alpha1.Problemf(reasons.ClaimTooLarge,
				"older routes have used up the Gateway's %d KiB of rules; use another Gateway", maxRuleBytes>>10))
		default:
			next := o[a.route]
			next.served = true
			o[a.route], fits[a.route], room = next, true, room-costs[a.route]
		}
		if fits[a.route] {
			fitting = append(fitting, a)
		}
	}
	return fitting
}

// inOrder sorts a listener's rules by the specification's precedence. A tie goes to the earlier rule, which is that of the older route.
func inOrder(rules []routing.Rule, listener string) []routing.Rule {
	rank := func(r *routing.Rule) [7]int {
		m, exact := &r.Match, 0
		if m.Exact {
			exact = 1
		}
		return [...]int{specificity(r.Hostname), exact, len(m.Path), len(m.PathSuffix), min(len(m.Method), 1), len(m.Headers), len(m.Query)}
	}
	slices.SortStableFunc(rules, func(a, b routing.Rule) int {
		first, second := rank(&a), rank(&b)
		return slices.Compare(second[:], first[:])
	})
	for i := range rules {
		if covers(rules[i].Hostname, listener) {
			rules[i].Hostname = ""
		}
	}
	return rules
}
