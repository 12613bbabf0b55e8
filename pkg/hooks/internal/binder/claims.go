package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// claim is an Exposure that belongs to a source and is not being deleted.
type claim struct {
	*v1alpha1.ExposureSpec
	source v1alpha1.Source
	// defaultApply says that Metacontroller wrote the Exposure without server-side apply.
	defaultApply bool
	// defaulted says that the binder chose the group.
	defaulted bool
	// waits keeps a claim from being bound until its source's device has gone.
	waits *v1alpha1.Problem
	// detour says why the claim stays in another group than it names.
	detour *v1alpha1.Problem
}

// gatherClaims returns the claims, oldest first.
func gatherClaims(exposures webhook.Set[v1alpha1.Exposure], known namespaces) []*claim {
	claims := make([]*claim, 0, len(exposures))
	for _, exposure := range exposures {
		if c := claimOf(exposure, known); c != nil && asksForOneThing(&exposure.Spec) {
			claims = append(claims, c)
		}
	}
	slices.SortFunc(claims, byAge)
	return claims
}

// claimOf returns nil for an Exposure that is going, or has lost its source.
func claimOf(exposure *v1alpha1.Exposure, known namespaces) *claim {
	owner := metav1.GetControllerOfNoCopy(exposure)
	if owner == nil || owner.Kind == "Binder" || exposure.DeletionTimestamp != nil {
		return nil
	}
	return &claim{
		ExposureSpec: &exposure.Spec,
		source: v1alpha1.Source{
			Kind: owner.Kind, Namespace: exposure.Namespace, Name: owner.Name, UID: owner.UID, NamespaceUID: known.uid(exposure.Namespace),
		},
		defaultApply: webhook.AppliedByDefault(exposure),
	}
}

func asksForOneThing(spec *v1alpha1.ExposureSpec) bool {
	if spec.Device != nil {
		return spec.Offer == nil && spec.Egress == nil
	}
	return (spec.Offer == nil) != (spec.Egress == nil)
}

func byAge(a, b *claim) int {
	if order := a.Since.Compare(b.Since.Time); order != 0 {
		return order
	}
	return cmp.Or(
		strings.Compare(a.source.Namespace, b.source.Namespace),
		strings.Compare(a.source.Name, b.source.Name),
		strings.Compare(a.source.Kind, b.source.Kind),
		cmp.Compare(a.source.UID, b.source.UID),
		strings.Compare(a.hostname(), b.hostname()),
	)
}

func (c *claim) hostname() string {
	if c.Offer == nil {
		return ""
	}
	return c.Offer.Hostname
}

func (c *claim) routeName() string { return names.EgressService(c.source.Namespace, c.source.Name) }

// wantedName returns the hostname of an offer or of a device.
func (c *claim) wantedName() string {
	if c.Device != nil {
		return c.Device.Hostname
	}
	return c.hostname()
}

func (c *claim) groupType() tailscale.GroupType {
	switch {
	case c.Egress != nil:
		return tailscale.TypeEgress
	case c.Offer.APIServer:
		return tailscale.TypeKubeAPIServer
	default:
		return tailscale.TypeIngress
	}
}

func (c *claim) setGroup(name string) {
	c.ExposureSpec = new(*c.ExposureSpec)
	c.ProxyGroup = name
}

// bound reports whether the claim's source has a record for it that is more than a refusal.
func (c *claim) bound(observed children) bool {
	switch {
	case c.Offer != nil:
		service := observed.VIPServices[c.Offer.Hostname]
		return service != nil && (nameOf(service.Spec.Holder) == nameOf(c.source) || hasPart(&service.Spec, c.source))
	case c.Device != nil:
		proxy := observed.DedicatedProxies[proxyName(c.source)]
		return proxy != nil && proxy.Spec.Device != nil
	default:
		route := observed.EgressRoutes[c.routeName()]
		return route != nil && route.Spec.Egress != nil
	}
}

// granted reports whether the claim has its address, its device or its route.
func (c *claim) granted(observed children) bool {
	switch {
	case !c.bound(observed):
		return false
	case c.Offer != nil:
		service := observed.VIPServices[c.Offer.Hostname]
		return service.Spec.Phase == v1alpha1.PhaseBound && hasAddress(service)
	case c.Device != nil:
		return observed.DedicatedProxies[proxyName(c.source)].Spec.Runs()
	default:
		return true
	}
}

// capNamespaces drops the newest unbound claims of each namespace that has
// too many, and names the namespaces that may make no more. Their Ingresses and
// Services learn of it from the Binder's status, so a dropped claim costs nothing.
//
// Whatever has a record counts: a claim that is refused, a source's closures, and a name that is kept
// for its holder. A claim that is leaving does not, since its successor does.
func capNamespaces(claims []*claim, closing map[string]int, observed children, limit int) (admitted []*claim, full []string) {
	counts, claimed := maps.Clone(closing), sets.New[string]()
	bound := make([]bool, len(claims))
	for i, c := range claims {
		if bound[i] = c.bound(observed); bound[i] {
			claimed.Insert(c.hostname())
		}
		if bound[i] && !c.Leaving {
			counts[c.source.Namespace]++
		}
	}
	for _, c := range claims {
		// The name that a source is moving to its device is counted with the device.
		if service := observed.VIPServices[c.wantedName()]; c.Device != nil && service != nil && nameOf(service.Spec.Holder) == nameOf(c.source) {
			claimed.Insert(service.Name)
		}
	}
	for name, service := range observed.VIPServices {
		if spec := &service.Spec; spec.Phase == v1alpha1.PhaseRetained && spec.KeepSeconds > 0 && !spec.Restored && !claimed.Has(name) {
			counts[spec.Holder.Namespace]++
		}
	}

	for i, c := range claims {
		if !bound[i] {
			if c.Leaving || counts[c.source.Namespace] >= limit {
				continue
			}
			counts[c.source.Namespace]++
		}
		admitted = append(admitted, c)
	}
	for namespace, count := range counts {
		if count >= limit {
			full = append(full, namespace)
		}
	}
	slices.Sort(full)
	return admitted, full
}
