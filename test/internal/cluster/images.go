package cluster

import (
	"strings"

	tailscaleroot "tailscale.com"
)

// The images of the Tailscale release in go.mod, which the suites build and run. The syncer's
// defaults may be newer, and it goes by an image's tag, so a suite has to give it these names.
var (
	ProxyImage    = "tailscale/tailscale:v" + strings.TrimSpace(tailscaleroot.VersionDotTxt)
	K8sProxyImage = "tailscale/k8s-proxy:v" + strings.TrimSpace(tailscaleroot.VersionDotTxt)
)

// SyncerImage is the name under which the suites run the checkout's syncer in a Pod.
const SyncerImage = "tailsyncer:checkout"

// ImageEnv returns the variables that give the proxies' images to the syncer, or to the stock operator.
func ImageEnv() []string {
	return []string{"PROXY_IMAGE=" + ProxyImage, "K8S_PROXY_IMAGE=" + K8sProxyImage, "TAILSYNCER_ROUTER_IMAGE=" + SyncerImage}
}
