package ignored

import (
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

var dnsConfigFields = fields[*tailscale.DNSConfigSpec]{
	honoured: under([]string{"nameserver"},
		"image.repo", "image.tag", "service.clusterIP", "replicas", "pod.tolerations.*", "pod.affinity.*", "pod.nodeSelector",
		"pod.imagePullSecrets.*"),
}

// InDNSConfig returns the warnings for a DNSConfig.
func InDNSConfig(config *tailscale.DNSConfig) []*v1alpha1.Problem {
	return append(inMetadata(&config.ObjectMeta, "a DNSConfig"), dnsConfigFields.check(&config.Spec)...)
}
