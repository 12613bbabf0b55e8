package ingress

import (
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// maxHosts bounds the names of one Ingress, and so the rules of its customize hook.
const maxHosts = 100

// host is one name of an Ingress.
type host struct {
	// name is the DNS label on the tailnet.
	name string
	// written holds each way that the Ingress gave it.
	written []string
}

// matches reports whether a rule is for this host. It may give no host, the
// short name, the name as it was given, or the name on a tailnet.
func (h host) matches(ruleHost string) bool {
	label, domain, _ := strings.Cut(ruleHost, ".")
	return ruleHost == "" || slices.Contains(h.written, ruleHost) ||
		(label == h.name && (domain == "" || strings.HasSuffix(domain, ".ts.net")))
}

// mention is a host as one field of the Ingress gives it.
type mention struct{ field, value string }

// mentions returns the hosts under spec.tls. An Ingress that has none, and wants
// no certificate, may give them in its rules. The last resort is a default name.
func mentions(ingress *networkingv1.Ingress, plain bool, config settings.Settings) []mention {
	var found []mention
	for i, tls := range ingress.Spec.TLS {
		for j, value := range tls.Hosts {
			found = append(found, mention{fmt.Sprintf("spec.tls[%d].hosts[%d]", i, j), value})
		}
	}
	if len(found) == 0 && plain {
		for i, rule := range ingress.Spec.Rules {
			if rule.Host != "" {
				found = append(found, mention{fmt.Sprintf("spec.rules[%d].host", i), rule.Host})
			}
		}
	}
	if len(found) == 0 {
		// An Ingress's name may have dots, and a hostname may not.
		name := ingress.Namespace + "-" + strings.ReplaceAll(ingress.Name, ".", "-") + "-ingress"
		found = append(found, mention{"spec.tls is not set, and the default", config.DefaultHostname(name)})
	}
	return found
}

// readHosts returns the usable hosts by name, and a problem for each of the others.
func readHosts(ingress *networkingv1.Ingress, plain bool, config settings.Settings) (hosts []host, problems []*v1alpha1.Problem) {
	for _, given := range mentions(ingress, plain, config) {
		name, _, _ := strings.Cut(names.Normalize(given.value), ".")
		if err := claim.CheckHostname(name); err != nil {
			problems = append(problems, v1alpha1.Problemf(reasons.InvalidIngress, "%s: %v; give another in spec.tls", given.field, err))
			continue
		}
		switch i := slices.IndexFunc(hosts, func(h host) bool { return h.name == name }); {
		case i >= 0:
			hosts[i].written = append(hosts[i].written, given.value)
		case len(hosts) == maxHosts:
			return nil, []*v1alpha1.Problem{v1alpha1.Problemf(reasons.ClaimTooLarge, "an Ingress may have %d hosts; split it up", maxHosts)}
		default:
			hosts = append(hosts, host{name, []string{given.value}})
		}
	}
	slices.SortFunc(hosts, func(a, b host) int { return strings.Compare(a.name, b.name) })
	return hosts, problems
}

// possibleHostnames returns the names that the Ingress has under any annotations,
// since those can change without its related rules being asked for again.
func possibleHostnames(ingress *networkingv1.Ingress, config settings.Settings) []string {
	var hostnames []string
	for _, plain := range []bool{false, true} {
		hosts, _ := readHosts(ingress, plain, config)
		for _, host := range hosts {
			hostnames = append(hostnames, host.name)
		}
	}
	slices.Sort(hostnames)
	return slices.Compact(hostnames)
}
