package service

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// AsksFor reports whether a Service that had a hostname still wants it. An invalid
// one does, as it keeps its last good claim.
func AsksFor(service *corev1.Service, hostname string, related claim.Related, config settings.Settings) bool {
	c, source := controller{settings: config}, claim.Source{Settings: config, Object: &service.ObjectMeta, Related: related}
	if service.DeletionTimestamp != nil || !source.WantsGroup(c.needsDevice(service)) || asks.Egress(service) || !asks.Exposed(service, c.settings) {
		return false
	}
	desired := c.readExposed(service)
	return desired.Invalid != nil || slices.ContainsFunc(desired.Offers, func(offer v1alpha1.Offer) bool { return offer.Hostname == hostname })
}
