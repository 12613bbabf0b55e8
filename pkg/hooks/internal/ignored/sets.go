package ignored

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const (
	onConnector place = "a Connector"
	onRelay     place = "a PeerRelay"
)

var connectorFields = fields[*tailscale.ConnectorSpec]{
	honoured: []string{
		"subnetRouter.advertiseRoutes", "exitNode", "appConnector.routes", "replicas", "hostname", "hostnamePrefix", "tags", "proxyClass",
		"tailnet",
	},
}

var relayFields = fields[*tailscale.PeerRelaySpec]{
	honoured: []string{
		"replicas", "hostnamePrefix", "tags", "proxyClass", "service.annotations", "aws.elasticIPs.allocationID", "aws.elasticIPs.subnetID",
		"tailnet", "service.port", "service.ipFamilyPolicy", "service.ipFamilies", "staticEndpoints",
	},
}

// InConnector returns the warnings for a Connector.
func InConnector(connector *tailscale.Connector) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&connector.ObjectMeta, onConnector), connectorFields.check(&connector.Spec))
}

// InRelay returns the warnings for a PeerRelay.
func InRelay(relay *tailscale.PeerRelay) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&relay.ObjectMeta, onRelay), relayFields.check(&relay.Spec))
}
