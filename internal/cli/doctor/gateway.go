package doctor

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// checkGatewayAPI has nothing to say of a cluster that has neither our controllers for Gateway API nor a class of ours.
func checkGatewayAPI(r *kube.Reader, config settings.Settings) (found findings) {
	wanted := kube.Shipped[kube.Controller](r, compositecontrollers.Files, kinds.GatewayFolder+"/*.yaml")
	installed := kube.ByName(kube.All[kube.Controller](r, kube.DecoratorControllers))
	classes := kube.All[gatewayapi.GatewayClass](r, gatewayapi.GatewayClasses)
	hasClass := slices.ContainsFunc(classes, (*gatewayapi.GatewayClass).IsOurs)
	hidden := r.Forbidden()
	if !slices.ContainsFunc(wanted, func(want *kube.Controller) bool { return installed[want.Name] != nil }) {
		if hasClass {
			found.fail("Set the chart's gatewayAPI.enabled, or apply compositecontrollers/gateway.",
				"a GatewayClass names %s, and the controllers for Gateway API are not installed", gatewayapi.Controller)
		}
		return found
	}

	for _, want := range wanted {
		found = append(found, judgeController(want, installed[want.Name], config.APIGroup)...)
	}
	for _, kind := range kinds.Where((*kinds.Kind).OfGatewayAPI) {
		if !r.Serves(kind.StockResource()) {
			found.fail("Install the standard channel of Gateway API "+gatewayapi.Release+".",
				"the cluster does not serve %s in %s", kind.Name, kind.GroupVersion)
		}
	}
	gateways := installed[kinds.Gateway.Controllers[0].Name()]
	if gateways != nil && slices.ContainsFunc(gateways.Children(), isDNSEndpoints) && !r.Serves(gatewayapi.DNSEndpoints) {
		found.fail("Install that CRD of external-dns, or turn the chart's gatewayAPI.dnsEndpoints off.",
			"the cluster does not serve DNSEndpoints, so the controller of Gateways cannot start")
	}
	if len(found) == 0 && !hasClass && !hidden {
		found.warn("Make one with that spec.controllerName.", "no GatewayClass names %s", gatewayapi.Controller)
	}
	return found.otherwise("its CRDs and our %d controllers for them are installed", len(wanted))
}

func isDNSEndpoints(rule kube.ResourceRule) bool {
	return rule.Resource == gatewayapi.DNSEndpoints.Resource
}
