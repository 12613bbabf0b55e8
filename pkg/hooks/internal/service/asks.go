package service

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// WishFor returns what a Service that had a hostname wants with it.
func WishFor(service *corev1.Service, vip *v1alpha1.VIPService, related claim.Related, config settings.Settings) claim.Wish {
	c := controller{settings: config}
	related.VIPServices = webhook.Set[v1alpha1.VIPService]{vip.Name: vip}
	source := c.sourceOf(service, related)
	if !source.IsOurs() || !asks.Exposed(service, config) {
		return claim.Left
	}
	return source.WishFor(vip.Name, c.reader(service)(source.WantsDevice()))
}

func (c controller) sourceOf(service *corev1.Service, related claim.Related) *claim.Source {
	return &claim.Source{
		Settings: c.settings, Kind: kind, Object: &service.ObjectMeta, Related: related,
		Asks: asks.Service(service, c.settings), NeedsDevice: c.needsDevice(service),
	}
}

// reader reads a Service, and refuses what must not be served.
func (c controller) reader(service *corev1.Service) claim.Reader {
	return func(onDevice bool) (desired claim.Desired) {
		switch {
		case onDevice:
			desired = c.readDevice(service)
		case asks.Egress(service):
			desired = readEgress(service)
		default:
			desired = c.readExposed(service)
		}
		var groupOnly []string
		if onDevice && asks.Exposed(service, c.settings) {
			groupOnly = []string{names.AnnotationTCPForward} // A device passes every port on.
		}
		protection := ignored.ProtectionOf(&service.ObjectMeta, service.Spec.LoadBalancerSourceRanges, groupOnly...)
		desired.Refused = cmp.Or(protection.Refusal, desired.Refused)
		desired.Warnings = append(desired.Warnings, c.openNodePorts(service))
		return desired
	}
}
