package ingress

import (
	"slices"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// AsksFor reports whether an Ingress that had a hostname still wants it. One that
// gives no usable hostname does, as it keeps its last good claims.
func AsksFor(ingress *networkingv1.Ingress, hostname string, related claim.Related, config settings.Settings) bool {
	source := claim.Source{Settings: config, Object: &ingress.ObjectMeta, Related: related}
	if ingress.DeletionTimestamp != nil || !asks.Ingress(ingress, config) || !source.WantsGroup(needsDevice(ingress)) {
		return false
	}
	hostnames := possibleHostnames(ingress, config)
	return len(hostnames) == 0 || slices.Contains(hostnames, hostname)
}
