package sim

import (
	"encoding/json"
	"net/netip"
	"slices"

	"tailscale.com/ipn"
)

const envClusterTraffic = "EXPERIMENTAL_ALLOW_PROXYING_CLUSTER_TRAFFIC_VIA_INGRESS"

// checkTarget refuses what containerboot refuses of a standalone proxy's variables.
func (p *pod) checkTarget() error {
	unset := func(variable string) bool { return p.env[variable] == "" }
	targets := slices.DeleteFunc([]string{"TS_DEST_IP", "TS_EXPERIMENTAL_DEST_DNS_NAME", "TS_TAILNET_TARGET_IP", "TS_TAILNET_TARGET_FQDN"}, unset)
	forwards := p.enabled(envClusterTraffic, false)
	switch {
	case len(targets) > 1:
		return crashf("%v cannot all be set", targets)
	case (len(targets) > 0 || forwards) && p.enabled("TS_USERSPACE", true):
		return crashf("a proxy in userspace cannot forward packets")
	case forwards && unset(envServeConfig):
		return crashf("%s needs a serve config", envClusterTraffic)
	}
	for _, variable := range []string{"TS_DEST_IP", "TS_TAILNET_TARGET_IP"} {
		if _, err := netip.ParseAddr(p.env[variable]); err != nil && !unset(variable) {
			return crashf("%s: %w", variable, err)
		}
	}
	return nil
}

// routing lays the config over the saved preferences. As in tailscaled, what
// the config does not mention stays.
func (p *proxy) routing() ([]netip.Prefix, ipn.AppConnectorPrefs) {
	var prefs ipn.Prefs
	_ = json.Unmarshal(p.state.data[p.session.prefsKey()], &prefs) // A new device has none.
	if p.config.routes != nil {
		prefs.AdvertiseRoutes = p.config.routes
	}
	if p.config.appConnector != nil {
		prefs.AppConnector = *p.config.appConnector
	}
	return prefs.AdvertiseRoutes, prefs.AppConnector
}
