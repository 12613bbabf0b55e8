package binder

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// claim is an Exposure that belongs to a source and is not being deleted.
type claim struct {
	*v1alpha1.ExposureSpec
	source       v1alpha1.Source
	defaultApply bool
}

// gatherClaims returns the claims, oldest first.
func gatherClaims(exposures webhook.Set[v1alpha1.Exposure]) []*claim {
	claims := make([]*claim, 0, len(exposures))
	for _, exposure := range exposures {
		owner := metav1.GetControllerOfNoCopy(exposure)
		if owner == nil || owner.Kind == "Binder" || exposure.DeletionTimestamp != nil || !asksForOneThing(&exposure.Spec) {
			continue
		}
		claims = append(claims, &claim{
			ExposureSpec: &exposure.Spec,
			source:       v1alpha1.Source{Kind: owner.Kind, Namespace: exposure.Namespace, Name: owner.Name, UID: owner.UID},
			defaultApply: webhook.AppliedByDefault(exposure),
		})
	}
	slices.SortFunc(claims, byAge)
	return claims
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

// bound reports whether the claim's source already holds what it asks for.
func (c *claim) bound(observed children) bool {
	if c.Offer != nil {
		service := observed.VIPServices[c.Offer.Hostname]
		return service != nil && service.Spec.Holder.UID == c.source.UID
	}
	route := observed.EgressRoutes[c.routeName()]
	return route != nil && route.Spec.Holder.UID == c.source.UID
}

// capNamespaces drops the newest unbound claims of each namespace that has
// too many, and names the namespaces that may make no more. Their Ingresses and
// Services learn of it from the Binder's status, so a dropped claim costs nothing.
func capNamespaces(claims []*claim, observed children, limit int) (admitted []*claim, full []string) {
	counts := map[string]int{}
	bound := make([]bool, len(claims))
	for i, c := range claims {
		if bound[i] = c.bound(observed); bound[i] {
			counts[c.source.Namespace]++
		}
	}
	for i, c := range claims {
		if !bound[i] {
			if counts[c.source.Namespace] >= limit {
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
