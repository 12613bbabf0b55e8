package gateway

import (
	"context"
	"time"

	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// features are sorted, as the specification asks. The conformance suite runs the tests of each.
var features = []string{
	"GRPCRoute", "GRPCRouteNamedRouteRule",
	"Gateway", "GatewayAddressEmpty", "GatewayHTTPListenerIsolation", "GatewayHTTPSListenerDetectMisdirectedRequests", "GatewayPort8080",
	"HTTPRoute", "HTTPRoute303RedirectStatusCode", "HTTPRoute307RedirectStatusCode", "HTTPRoute308RedirectStatusCode",
	"HTTPRouteBackendProtocolH2C", "HTTPRouteBackendProtocolWebSocket", "HTTPRouteBackendRequestHeaderModification",
	"HTTPRouteBackendTimeout", "HTTPRouteDestinationPortMatching", "HTTPRouteHostRewrite", "HTTPRouteMethodMatching",
	"HTTPRouteNamedRouteRule", "HTTPRouteParentRefPort", "HTTPRoutePathRedirect", "HTTPRoutePathRewrite", "HTTPRoutePortRedirect",
	"HTTPRouteQueryParamMatching", "HTTPRouteRequestTimeout", "HTTPRouteResponseHeaderModification", "HTTPRouteSchemeRedirect",
	"ReferenceGrant",
}

type classRequest = webhook.Request[gatewayapi.GatewayClass, webhook.None, claim.Groups]

// NewClass returns the controller that writes the status of our GatewayClasses, and leaves the others alone.
func NewClass(config settings.Settings, now func() time.Time) webhook.Controller {
	return webhook.Hooks[gatewayapi.GatewayClass, webhook.None, claim.Groups]{
		Name: kinds.GatewayClass.Controllers[0].Route, Style: webhook.Decorator,
		Parent: gatewayapi.GroupVersion.WithKind(kinds.GatewayClass.Name),
		Customize: func(class *gatewayapi.GatewayClass) []webhook.Rule {
			if !class.IsOurs() || class.Spec.ParametersRef == nil {
				return nil
			}
			return []webhook.Rule{webhook.Named(tailscale.ProxyGroups(config.APIGroup), class.Spec.ParametersRef.Name)}
		},
		Sync: func(_ context.Context, request *classRequest) webhook.Response {
			class := request.Parent
			if !class.IsOurs() {
				return webhook.Response{}
			}
			problem, found := checkParameters(class, config), len(request.Related.OwnGroups)+len(request.Related.StockGroups) > 0
			if group := class.Spec.ParametersRef; problem == nil && group != nil && !found {
				problem = v1alpha1.Problemf(reasons.InvalidParameters, "spec.parametersRef: ProxyGroup %q does not exist; make it", group.Name)
			}
			accepted := conditions.Unless(problem, gatewayapi.ConditionAccepted, reasons.Accepted, "accepted by "+gatewayapi.Controller)
			status := gatewayapi.ClassStatus{Conditions: conditions.Merge(class.Status.Conditions, class.Generation, now(), accepted)}
			for _, name := range features {
				status.SupportedFeatures = append(status.SupportedFeatures, gatewayapi.Feature{Name: name})
			}
			return webhook.Response{Status: status}
		},
	}
}

func checkParameters(class *gatewayapi.GatewayClass, config settings.Settings) *v1alpha1.Problem {
	to := class.Spec.ParametersRef
	if to == nil || ptr.Deref(to.Group, "") == config.APIGroup && to.Kind == kinds.ProxyGroup.Name && to.Namespace == "" {
		return nil
	}
	return v1alpha1.Problemf(reasons.InvalidParameters,
		"spec.parametersRef must have the group %s, the kind ProxyGroup, and no namespace", config.APIGroup)
}
