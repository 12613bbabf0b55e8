package gateway

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// terms say which routes a listener takes. The Gateway's hook serves by them, and a route's hook writes its status by them.
type terms struct {
	Name       string                `json:"name"`
	Port       int32                 `json:"port"`
	Hostname   string                `json:"hostname,omitempty"`
	Kinds      []string              `json:"kinds,omitempty"`
	Namespaces gatewayapi.Namespaces `json:"namespaces"`
}

// admit returns the hostnames under which the listener takes a route that has a reference to its Gateway.
// If there are none, progress counts the checks that the route has passed.
func (t terms) admit(p *part, parent gatewayapi.Reference) (hostnames []string, progress int) {
	switch {
	case cmp.Or(parent.SectionName, t.Name) != t.Name || cmp.Or(parent.Port, t.Port) != t.Port:
		return nil, 0
	case !slices.Contains(t.Kinds, p.Kind) || !t.allowsNamespace(p, parent.Namespace):
		return nil, 1
	default:
		return intersect(t.Hostname, p.Hostnames), 2
	}
}

func (t terms) allowsNamespace(p *part, gateways string) bool {
	switch t.Namespaces.From {
	case "All":
		return true
	case "Selector":
		selector, err := metav1.LabelSelectorAsSelector(t.Namespaces.Selector)
		return err == nil && p.Labels != nil && selector.Matches(labels.Set(p.Labels))
	case "Same", "":
		return p.Namespace == gateways
	default:
		return false
	}
}

// whyDetached says why no listener takes a route through one of its references, or returns nil.
func whyDetached(listeners []terms, p *part, parent gatewayapi.Reference) *v1alpha1.Problem {
	furthest := 0
	for _, t := range listeners {
		hostnames, progress := t.admit(p, parent)
		if len(hostnames) > 0 {
			return nil
		}
		furthest = max(furthest, progress)
	}
	switch furthest {
	case 0:
		return v1alpha1.Problemf(reasons.NoMatchingParent,
			"Gateway %s has no listener with the sectionName and port of this entry of spec.parentRefs; correct them, or leave them out", parent)
	case 1:
		return v1alpha1.Problemf(reasons.NotAllowedByListeners,
			"no listener of Gateway %s allows kind %s from namespace %s; ask the Gateway's owner to widen its allowedRoutes",
			parent, p.Kind, p.Namespace)
	default:
		return v1alpha1.Problemf(reasons.NoMatchingListenerHostname,
			"none of spec.hostnames is one that the listeners of Gateway %s take; correct them", parent)
	}
}

// covers reports whether a hostname, a wildcard or "" takes all that another does. A wildcard stands for one label or more.
func covers(pattern, hostname string) bool {
	domain, wild := strings.CutPrefix(pattern, "*")
	return pattern == "" || pattern == hostname || wild && strings.HasSuffix(hostname, domain)
}

func isExact(hostname string) bool { return hostname != "" && hostname[0] != '*' }

// intersect returns the narrower of the listener's hostname and each of the route's that overlaps with it.
func intersect(listener string, route []string) (both []string) {
	if len(route) == 0 {
		return []string{listener}
	}
	for _, hostname := range route {
		if covers(listener, hostname) {
			both = append(both, hostname)
		} else if covers(hostname, listener) {
			both = append(both, listener)
		}
	}
	return both
}

// specificity is higher for a hostname that takes precedence. Two exact ones never compete.
func specificity(hostname string) int {
	const exact = 1 << 10
	if isExact(hostname) {
		return exact
	}
	return len(hostname)
}

// attachment is one hostname of one route on one listener.
type attachment struct {
	route    *part
	listener *listener
	hostname string
}

// attach returns the attachments of the routes to a Gateway, in the routes' order.
func attach(gateway *metav1.ObjectMeta, listeners []*listener, parts []*part) (all []attachment) {
	for _, p := range parts {
		first := len(all)
		for _, parent := range p.Parents {
			if parent.Namespace != gateway.Namespace || parent.Name != gateway.Name {
				continue
			}
			for _, l := range listeners {
				hostnames, _ := l.admit(p, parent)
				for _, hostname := range hostnames {
					if next := (attachment{p, l, hostname}); !slices.Contains(all[first:], next) {
						all = append(all, next)
					}
				}
			}
		}
	}
	return all
}
