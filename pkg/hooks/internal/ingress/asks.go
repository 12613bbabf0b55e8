package ingress

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// WishFor returns what an Ingress that had a hostname wants with it.
func WishFor(ingress *networkingv1.Ingress, vip *v1alpha1.VIPService, related claim.Related, config settings.Settings) claim.Wish {
	related.VIPServices = webhook.Set[v1alpha1.VIPService]{vip.Name: vip}
	source := sourceOf(ingress, related, config)
	if !source.IsOurs() {
		return claim.Left
	}
	return source.WishFor(vip.Name, reader(ingress, nil, source)(source.WantsDevice()))
}

func sourceOf(ingress *networkingv1.Ingress, related claim.Related, config settings.Settings) *claim.Source {
	return &claim.Source{
		Settings: config, Kind: kind, Object: &ingress.ObjectMeta, Related: related,
		Asks: asks.Ingress(ingress, config), NeedsDevice: needsDevice(ingress),
	}
}

// reader reads an Ingress as far as it is within the limits, and refuses what must not be served.
func reader(ingress *networkingv1.Ingress, services webhook.Set[corev1.Service], source *claim.Source) claim.Reader {
	return func(onDevice bool) claim.Desired {
		read := readOffers
		if onDevice {
			read = readDevice
		}
		bounded, tooLarge := withinLimits(ingress, source)
		desired := read(bounded, services, source)
		desired.Invalid = cmp.Or(tooLarge, desired.Invalid)
		desired.Refused = cmp.Or(ignored.Canary(&ingress.ObjectMeta), ignored.ProtectionOf(&ingress.ObjectMeta, nil).Refusal)
		return desired
	}
}
