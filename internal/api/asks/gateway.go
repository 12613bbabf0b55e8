package asks

import "github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"

// GatewayDigest sums up what a Gateway itself asks of the tailnet. Its routes have a status of their own.
func GatewayDigest(gateway *gatewayapi.Gateway) string {
	return digest(&gateway.ObjectMeta, gateway.Spec)
}
