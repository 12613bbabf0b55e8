package ingress

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// rule is one path of the Ingress, or its default backend.
type rule struct {
	field string
	// host is empty for a rule that every host has.
	host string
	rank rank
	// route has no host, and service is nil, if the rule cannot be served.
	route   v1alpha1.Route
	service *corev1.Service
}

// rank decides between rules with the same path. The highest is served.
type rank int

const (
	rankDefault rank = iota
	rankPattern
	rankAnyHost
	rankWildcard
	rankHost
)

func rankOf(ruleHost string) rank {
	switch {
	case ruleHost == "":
		return rankAnyHost
	case strings.HasPrefix(ruleHost, "*"):
		return rankWildcard
	default:
		return rankHost
	}
}

// readRules returns the default backend and then the paths, in their order. It leaves out the rules of the hosts that have collided.
func readRules(
	ingress *networkingv1.Ingress, hosts []host, collided map[string]*v1alpha1.Problem, backends resolver,
) (rules []rule, problems []*v1alpha1.Problem) {
	if backend := ingress.Spec.DefaultBackend; backend != nil {
		next, problem := rule{field: "spec.defaultBackend", route: v1alpha1.Route{Mount: "/"}}.to(backend, backends)
		rules, problems = append(rules, next), append(problems, problem)
	}

	for i, written := range ingress.Spec.Rules {
		if problem := cmp.Or(collided[written.Host], checkRuleHost(i, written.Host, hosts)); problem != nil {
			problems = append(problems, problem)
			continue
		}
		for j, entry := range ptr.Deref(written.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			next, pathProblem := readPath(fmt.Sprintf("spec.rules[%d].http.paths[%d]", i, j), written.Host, entry)
			var backendProblem *v1alpha1.Problem
			if next.rank != rankPattern {
				next, backendProblem = next.to(&entry.Backend, backends)
			}
			rules, problems = append(rules, next), append(problems, pathProblem, backendProblem)
		}
	}
	return rules, problems
}

func checkRuleHost(index int, ruleHost string, hosts []host) *v1alpha1.Problem {
	if slices.ContainsFunc(hosts, func(h host) bool { return h.matches(ruleHost) }) {
		return nil
	}
	return v1alpha1.Problemf(reasons.InvalidBackend,
		"spec.rules[%d].host: %q is not a host of this Ingress, so the rule is skipped; add it to spec.tls, or leave it empty", index, ruleHost)
}

// to returns the rule with its backend filled in, or as it was with a problem.
func (r rule) to(backend *networkingv1.IngressBackend, backends resolver) (rule, *v1alpha1.Problem) {
	found, err := backends.resolve(backend)
	if err != nil {
		field := r.field
		if r.rank != rankDefault {
			field += ".backend"
		}
		return r, v1alpha1.Problemf(reasons.InvalidBackend, "%s: %v", field, err)
	}
	found.route.Mount, found.route.Exact = r.route.Mount, r.route.Exact
	r.route, r.service = found.route, found.service
	return r, found.warning
}

// patternStart finds where a path turns into a regular expression or a glob.
var patternStart = regexp.MustCompile(`\.?[*?]|\.\+|[(\[{|^\\]|\$$`)

// readPath returns a rule that has no backend yet. ImplementationSpecific means
// Prefix, and as with the cloud load balancers it may end in "/*".
func readPath(field, ruleHost string, entry networkingv1.HTTPIngressPath) (rule, *v1alpha1.Problem) {
	pathType := ptr.Deref(entry.PathType, networkingv1.PathTypeImplementationSpecific)
	written, ours := entry.Path, pathType == networkingv1.PathTypeImplementationSpecific
	if ours && strings.HasSuffix(written, "/*") {
		written = strings.TrimSuffix(written, "*")
	}

	next := rule{field: field, host: ruleHost, rank: rankOf(ruleHost)}
	var problem *v1alpha1.Problem
	switch at := patternStart.FindStringIndex(written); {
	case written == "":
		problem = v1alpha1.Problemf(reasons.PathUndefined, `%s.path: it is empty, and is taken as "/"`, field)
	case at != nil && ours:
		// The requests that it was meant for must not reach a shorter path's backend.
		written, next.rank = written[:at[0]], rankPattern
		problem = v1alpha1.Problemf(reasons.PathPattern,
			"%s.path: patterns and rewrites are not supported, so %.200q is not served; write a plain path with pathType Prefix", field, entry.Path)
	case at != nil:
		problem = v1alpha1.Problemf(reasons.PathLiteral,
			"%s.path: patterns and rewrites are not supported, so %.200q is matched character for character; write a plain path", field, entry.Path)
	}

	// The proxy compares paths after decoding the request's.
	if decoded, err := url.PathUnescape(written); err == nil && utf8.ValidString(decoded) {
		written = decoded
	}
	next.route = v1alpha1.Route{Mount: path.Clean("/" + written), Exact: pathType == networkingv1.PathTypeExact}
	if next.route.Exact && next.route.Mount != "/" && strings.HasSuffix(written, "/") {
		next.route.Mount += "/"
	}
	return next, problem
}
