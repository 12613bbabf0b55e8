package sim

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"strings"

	"tailscale.com/ipn"
	"tailscale.com/kube/kubetypes"
	"tailscale.com/tailcfg"
	"tailscale.com/types/persist"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const (
	keyCurrentProfile = string(ipn.CurrentProfileStateKey)
	keyMachine        = string(ipn.MachineKeyStateKey)
	keyProfiles       = string(ipn.KnownProfilesStateKey)
)

// session is the device that a proxy is logged in as.
type session struct {
	nodeID, hostname string
	// fqdn has no trailing dot.
	fqdn    string
	profile string
}

func (s *session) prefsKey() string { return "profile-" + s.profile }
func (s *session) serveKey() string { return "_serve_" + s.profile }

func (s *session) suffix() string {
	_, suffix, _ := strings.Cut(s.fqdn, ".")
	return suffix
}

func (p *proxy) tailnet() *embedded.Tailnet { return p.sim.tailnet.At(p.config.loginServer) }

// connect returns nil once the proxy is logged in.
func (p *proxy) connect() error {
	if p.sim.knobs.reissuing[p.Name] {
		delete(p.sim.knobs.reissuing, p.Name)
		if p.session != nil {
			p.tailnet().ExpireDevice(p.session.nodeID)
		}
		p.askForKey()
	}
	switch cut := p.sim.knobs.cutOff[p.Name]; {
	case cut && p.session == nil && p.failedKey == nil:
		p.wasCutOff = true
		p.askForKey()
	case !cut && p.wasCutOff:
		return errExit
	case p.session == nil && p.failedKey == nil:
		p.logIn()
	}
	switch {
	case p.session != nil:
		p.rename()
		return nil
	case p.config.authKey == "" || p.config.authKey == *p.failedKey:
		return waitf("it could not log in, and has asked for a new auth key")
	default:
		p.forgetIdentity()
		return errExit
	}
}

// logIn resumes the saved identity if its device still exists, and else uses the key.
func (p *proxy) logIn() {
	device, found := p.savedDevice()
	if !found {
		var err error
		if device, err = p.tailnet().Login(p.config.authKey, cmp.Or(p.config.hostname, p.Name)); err != nil {
			p.askForKey()
			return
		}
	}
	profile := names.Digest(4, device.NodeID)
	p.session = &session{nodeID: device.NodeID, hostname: device.Hostname, fqdn: canonical(device.Name), profile: profile}
	p.tailnet().SetConnected(device.NodeID, true)
	p.state.set(keyMachine, "privkey:"+names.Digest(64, "machine", device.NodeID))
	p.state.setJSON(keyProfiles, map[string]ipn.LoginProfile{p.session.profile: {
		ID:     ipn.ProfileID(p.session.profile),
		Key:    ipn.StateKey(p.session.prefsKey()),
		NodeID: tailcfg.StableNodeID(device.NodeID),
	}})
	p.state.set(keyCurrentProfile, p.session.prefsKey())
	p.state.set(kubetypes.KeyDeviceID, device.NodeID)
	p.state.set(kubetypes.KeyDeviceFQDN, p.session.fqdn+".")
	p.state.setJSON(kubetypes.KeyDeviceIPs, device.Addresses)
}

// rename follows a change of hostname in the config.
func (p *proxy) rename() {
	if p.config.hostname == "" || p.config.hostname == p.session.hostname {
		return
	}
	p.session.hostname = p.config.hostname
	if device, found := p.tailnet().RenameDevice(p.session.nodeID, p.config.hostname); found {
		p.session.fqdn = canonical(device.Name)
		p.state.set(kubetypes.KeyDeviceFQDN, p.session.fqdn+".")
	}
}

func (p *proxy) savedDevice() (tailnet.Device, bool) {
	var prefs ipn.Prefs
	if json.Unmarshal(p.state.data[p.state.get(keyCurrentProfile)], &prefs) != nil || prefs.Persist == nil {
		return tailnet.Device{}, false
	}
	device, found := p.tailnet().Device(string(prefs.Persist.NodeID))
	return device, found && device.Expires.IsZero()
}

// disconnect takes the device offline. The proxy may be nil.
func (p *proxy) disconnect() {
	if p != nil && p.session != nil {
		p.tailnet().SetConnected(p.session.nodeID, false)
	}
}

func (p *proxy) askForKey() {
	p.disconnect()
	failed := p.config.authKey
	p.session, p.failedKey = nil, &failed
	p.state.set(kubetypes.KeyReissueAuthkey, failed)
}

func (p *proxy) forgetIdentity() {
	p.state.remove(
		kubetypes.KeyReissueAuthkey, kubetypes.KeyDeviceID, kubetypes.KeyDeviceFQDN, kubetypes.KeyDeviceIPs,
		p.state.get(keyCurrentProfile), keyCurrentProfile, keyMachine,
	)
}

// advertise writes the prefs, which is where controllers see what is advertised.
func (p *proxy) advertise(services []string) {
	routes, appConnector := p.routing()
	p.tailnet().AdvertiseRoutes(p.session.nodeID, routes)
	p.state.setJSON(p.session.prefsKey(), &ipn.Prefs{
		RelayServerStaticEndpoints: p.config.relayEndpoints,
		AdvertiseRoutes:            routes,
		AppConnector:               appConnector,
		WantRunning:                true,
		RouteAll:                   p.config.acceptRoutes,
		Hostname:                   p.config.hostname,
		AdvertiseServices:          services,
		Persist: &persist.Persist{
			NodeID:      tailcfg.StableNodeID(p.session.nodeID),
			UserProfile: tailcfg.UserProfile{LoginName: p.session.fqdn},
		},
	})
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
