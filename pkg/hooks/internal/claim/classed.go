package claim

import (
	"cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Classed is an Object, such as a Gateway, that takes its meaning from other objects. The stock operator
// serves none, and only a group can, so the flag --ungrouped does not bear on it.
type Classed interface {
	// ReadWith gives it the Source in which it will find those objects.
	ReadWith(source *Source)
	// ClassGroup names the ProxyGroup of the object's class, or is empty for the default group.
	ClassGroup() string
	// WishFor takes the place of [Source.WishFor].
	WishFor(name *v1alpha1.VIPServiceSpec) Wish
}

// GatewayObjects are what a Gateway is read with.
type GatewayObjects struct {
	GatewayClasses webhook.Set[gatewayapi.GatewayClass]   `json:"GatewayClass.gateway.networking.k8s.io/v1"`
	Grants         webhook.Set[gatewayapi.ReferenceGrant] `json:"ReferenceGrant.gateway.networking.k8s.io/v1beta1"`
	Parts          webhook.Set[v1alpha1.RoutePart]        `json:"RoutePart.tailsyncer.dev/v1alpha1"`
	Policies       webhook.Set[v1alpha1.ExposurePolicy]   `json:"ExposurePolicy.tailsyncer.dev/v1alpha1"`
}

func (s *Source) isClassed() bool {
	_, classed := s.Object.(Classed)
	return classed
}

// Offered returns what the source's stored claim offers under a hostname. It is empty if there is no such claim.
func (s *Source) Offered(hostname string) *v1alpha1.Offer {
	return cmp.Or(cmp.Or(s.claimOn(hostname), &v1alpha1.Exposure{}).Spec.Offer, &v1alpha1.Offer{})
}

// TenantOf returns the namespace for which the source holds a hostname, or "". With no Answer, it goes by the claim.
func (s *Source) TenantOf(hostname string) string {
	if verdict, answered := s.verdicts[hostname]; answered {
		return verdict.Tenant
	}
	return s.Offered(hostname).Tenant
}

// account returns the namespace against whose cap a claim counts.
func (s *Source) account(status *Status) string {
	return cmp.Or(cmp.Or(status.Exposure.Spec.Offer, &v1alpha1.Offer{}).Tenant, s.Meta.Namespace)
}
