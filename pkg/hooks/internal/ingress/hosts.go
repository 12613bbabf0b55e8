package ingress

import (
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// host is one name of an Ingress.
type host struct {
	// name is the DNS label on the tailnet.
	name string
	// written holds each way that the Ingress gave it.
	written []string
}

// onTailnet reports whether a host is a short name, or a name on a tailnet.
func onTailnet(written string) bool {
	return !strings.Contains(written, ".") || strings.HasSuffix(written, ".ts.net")
}

// is reports whether a rule's host is this one: as it was given, or as the tailnet knows it.
func (h host) is(ruleHost string) bool {
	label, _, _ := strings.Cut(ruleHost, ".")
	return slices.Contains(h.written, ruleHost) || (label == h.name && onTailnet(ruleHost))
}

// matches reports whether a rule is for this host. A wildcard stands for one label.
func (h host) matches(ruleHost string) bool {
	if domain, wild := strings.CutPrefix(ruleHost, "*"); wild {
		return h.is(h.name + domain)
	}
	return ruleHost == "" || h.is(ruleHost)
}

// mention is a host as one field of the Ingress gives it.
type mention struct{ field, value string }

// mentions returns the hosts under spec.tls, or else those of the rules, or else
// the default name. An Ingress that has the default name keeps it beside its
// rules' hosts for as long as it has something to serve there.
func mentions(ingress *networkingv1.Ingress, fallback defaultName) []mention {
	found := tlsMentions(ingress)
	if len(found) > 0 {
		return found
	}

	for i, rule := range ingress.Spec.Rules {
		if rule.Host != "" && !strings.HasPrefix(rule.Host, "*") {
			found = append(found, mention{fmt.Sprintf("spec.rules[%d].host", i), rule.Host})
		}
	}
	if len(found) == 0 || (fallback.held && (ingress.Spec.DefaultBackend != nil || len(pathsByHost(ingress)[""]) > 0)) {
		found = append(found, defaultMention(fallback.hostname))
	}
	return found
}

func tlsMentions(ingress *networkingv1.Ingress) []mention {
	var found []mention
	byWildcard := wildcardMentions(ingress)
	for i, tls := range ingress.Spec.TLS {
		for j, value := range tls.Hosts {
			if covered, isWildcard := byWildcard[value]; isWildcard {
				found, byWildcard[value] = append(found, covered...), nil
			} else {
				found = append(found, mention{fmt.Sprintf("spec.tls[%d].hosts[%d]", i, j), value})
			}
		}
	}
	return found
}

// wildcardMentions returns the rules' hosts by the wildcard that would stand for them under spec.tls.
func wildcardMentions(ingress *networkingv1.Ingress) map[string][]mention {
	found, seen := map[string][]mention{}, sets.New[string]()
	for i, rule := range ingress.Spec.Rules {
		if wildcard := wildcardFor(rule.Host); rankOf(rule.Host) == rankHost && !seen.Has(rule.Host) {
			found[wildcard] = append(found[wildcard], mention{fmt.Sprintf("spec.rules[%d].host", i), rule.Host})
			seen.Insert(rule.Host)
		}
	}
	return found
}

func defaultMention(hostname string) mention {
	return mention{"spec.tls is not set, and the default", hostname}
}

// defaultName is the hostname of an Ingress that gives none.
type defaultName struct {
	hostname string
	// held says that the Ingress has it now.
	held bool
}

func defaultHostname(ingress *networkingv1.Ingress, config settings.Settings) string {
	// An Ingress's name may have dots, and a hostname may not.
	return config.DefaultHostname(ingress.Namespace + "-" + strings.ReplaceAll(ingress.Name, ".", "-") + "-ingress")
}

func firstLabel(written string) string {
	label, _, _ := strings.Cut(names.Normalize(written), ".")
	return label
}

// readHosts returns the usable hosts by name, and a problem for each of the others.
func readHosts(mentioned []mention) (hosts []host, problems []*v1alpha1.Problem) {
	for _, given := range mentioned {
		name := firstLabel(given.value)
		if err := claim.CheckHostname(name); err != nil {
			problems = append(problems, v1alpha1.Problemf(reasons.InvalidIngress, "%s: %v; give another in spec.tls", given.field, err))
			continue
		}
		switch i := slices.IndexFunc(hosts, func(h host) bool { return h.name == name }); {
		case i < 0:
			hosts = append(hosts, host{name, []string{given.value}})
		case !slices.Contains(hosts[i].written, given.value):
			hosts[i].written = append(hosts[i].written, given.value)
		}
	}
	slices.SortFunc(hosts, func(a, b host) int { return strings.Compare(a.name, b.name) })
	return hosts, problems
}

// collisions finds hosts such as api.example.com and api.example.org, which are
// one name on the tailnet. A request for that name does not say which was meant, so the first
// that has rules keeps it. It returns a problem for each of the others.
func collisions(ingress *networkingv1.Ingress, hosts []host) map[string]*v1alpha1.Problem {
	lost, paths := map[string]*v1alpha1.Problem{}, pathsByHost(ingress)
	for _, h := range hosts {
		candidates := slices.Clone(h.written)
		for _, rule := range ingress.Spec.Rules {
			if h.is(rule.Host) && !slices.Contains(candidates, rule.Host) {
				candidates = append(candidates, rule.Host)
			}
		}
		candidates = slices.DeleteFunc(candidates, func(written string) bool { return len(paths[written]) == 0 })
		for _, other := range candidates {
			first := candidates[0]
			if (onTailnet(first) && onTailnet(other)) || equality.Semantic.DeepEqual(paths[first], paths[other]) {
				continue
			}
			lost[other] = v1alpha1.Problemf(reasons.HostCollision,
				"spec.rules: the hosts %q and %q are both %q on the tailnet, so only the rules of the first are served; "+
					"give them different first labels",
				first, other, h.name)
		}
	}
	return lost
}

// pathsByHost returns the paths of the rules, by the host that each rule gives.
func pathsByHost(ingress *networkingv1.Ingress) map[string][]networkingv1.HTTPIngressPath {
	paths := map[string][]networkingv1.HTTPIngressPath{}
	for _, rule := range ingress.Spec.Rules {
		if rule.HTTP != nil {
			paths[rule.Host] = append(paths[rule.Host], rule.HTTP.Paths...)
		}
	}
	return paths
}
