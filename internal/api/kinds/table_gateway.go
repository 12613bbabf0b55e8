package kinds

import "github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"

// GatewayFolder has, below compositecontrollers, the controllers that are installed only together with Gateway API.
const GatewayFolder = "gateway"

// The kinds of Gateway API. A cluster need not have them.
var (
	Gateway = define(Kind{
		Name: "Gateway", Plural: "gateways", ShortNames: []string{"gtw"}, GroupVersion: gatewayapi.GroupVersion,
		Namespaced: true, Role: Annotated, HoldsHostnames: true,
		Controllers: []Controller{
			{Route: "gateway", Style: Decorator, Finalizes: true, Folder: GatewayFolder},
			{Route: "gatewaymarker", Style: Decorator, Folder: GatewayFolder},
		},
	})
	GatewayClass = define(Kind{
		Name: "GatewayClass", Plural: "gatewayclasses", ShortNames: []string{"gc"}, GroupVersion: gatewayapi.GroupVersion, Role: Routing,
		Controllers: []Controller{{Route: "gatewayclass", Style: Decorator, Folder: GatewayFolder}},
	})
	HTTPRoute = define(Kind{
		Name: "HTTPRoute", Plural: "httproutes", GroupVersion: gatewayapi.GroupVersion, Namespaced: true, Role: Routing,
		Controllers: []Controller{{Route: "httproute", Style: Decorator, Folder: GatewayFolder}},
	})
	GRPCRoute = define(Kind{
		Name: "GRPCRoute", Plural: "grpcroutes", GroupVersion: gatewayapi.GroupVersion, Namespaced: true, Role: Routing,
		Controllers: []Controller{{Route: "grpcroute", Style: Decorator, Folder: GatewayFolder}},
	})
	ReferenceGrant = define(Kind{
		Name: "ReferenceGrant", Plural: "referencegrants", ShortNames: []string{"refgrant"}, GroupVersion: gatewayapi.GrantVersion,
		Namespaced: true, Role: Routing,
	})
)

// The kinds that carry messages between a Gateway and its routes.
var (
	RoutePart     = define(Kind{Name: "RoutePart", Plural: "routeparts", GroupVersion: own, Namespaced: true, Role: Message})
	GatewayNotice = define(Kind{Name: "GatewayNotice", Plural: "gatewaynotices", GroupVersion: own, Namespaced: true, Role: Message})
)

// OfGatewayAPI reports whether the kind is one that a cluster may lack, and that its users' roles may not cover.
func (k *Kind) OfGatewayAPI() bool { return k.GroupVersion.Group == gatewayapi.Group }
