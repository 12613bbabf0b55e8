package proxyconfig_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"tailscale.com/ipn"
	"tailscale.com/ipn/conffile"
	"tailscale.com/kube/k8s-proxy/conf"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

var full = proxyconfig.Replica{
	AuthKey:         "tskey-auth-test",
	Advertised:      []string{"svc:a"},
	StaticEndpoints: []netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:30000"), netip.MustParseAddrPort("[2001:db8::1]:30000")},
}

func newGroup(groupType tailscale.GroupType) workload.Group {
	group := workload.Group{ProxyGroup: &tailscale.ProxyGroup{}, Settings: settings.Default()}
	group.Name, group.Spec.Type = "edge", groupType
	return group
}

// load reads a file as tailscaled does.
func load(t *testing.T, text []byte) (ipn.ConfigVAlpha, ipn.MaskedPrefs) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.hujson")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := conffile.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	prefs, err := config.Parsed.ToPrefs()
	if err != nil {
		t.Fatal(err)
	}
	return config.Parsed, prefs
}

func TestTailscaledLoadsIngressAndEgressFiles(t *testing.T) {
	for _, groupType := range []tailscale.GroupType{tailscale.TypeIngress, tailscale.TypeEgress} {
		for _, replica := range []proxyconfig.Replica{{}, full} {
			config, prefs := load(t, proxyconfig.Files(newGroup(groupType), 1, replica)["cap-106.hujson"])
			if prefs.Hostname != "edge-1" || !prefs.RouteAllSet || prefs.RouteAll || prefs.CorpDNS || !config.Locked.EqualBool(false) {
				t.Errorf("%s: prefs are %v, locked is %q", groupType, prefs.Pretty(), config.Locked)
			}
			if !slices.Equal(prefs.AdvertiseServices, replica.Advertised) || !slices.Equal(config.StaticEndpoints, replica.StaticEndpoints) ||
				(config.AuthKey != nil) != (replica.AuthKey != "") || config.RelayServerPort != nil {
				t.Errorf("%s: config is %+v", groupType, config)
			}
		}
	}
}

func TestTailscaledLoadsTheRelayFile(t *testing.T) {
	config, prefs := load(t, proxyconfig.Files(newGroup(tailscale.TypePeerRelay), 0, full)["cap-142.hujson"])
	if *prefs.RelayServerPort != 7777 || !slices.Equal(prefs.RelayServerStaticEndpoints, full.StaticEndpoints) || config.StaticEndpoints != nil {
		t.Errorf("config is %+v", config)
	}
}

func TestK8sProxyLoadsItsFile(t *testing.T) {
	replica := full
	replica.APIServerService = "svc:a"
	for ordinal, state := range []string{"kube:edge-0", "kube:edge-1"} {
		config, err := conf.Load(proxyconfig.Files(newGroup(tailscale.TypeKubeAPIServer), ordinal, replica)["config.hujson"])
		if err != nil {
			t.Fatal(err)
		}
		proxy := config.Parsed.APIServerProxy
		if *config.Parsed.State != state || *proxy.Mode != "auth" || *proxy.ServiceName != "svc:a" || !proxy.IssueCerts.EqualBool(ordinal == 0) {
			t.Errorf("replica %d has %s", ordinal, config.Raw)
		}
	}
}

func TestReadReversesFiles(t *testing.T) {
	for _, groupType := range []tailscale.GroupType{tailscale.TypeIngress, tailscale.TypeEgress, tailscale.TypeKubeAPIServer, tailscale.TypePeerRelay} {
		group, want := newGroup(groupType), full
		if groupType == tailscale.TypeKubeAPIServer {
			want.APIServerService = "svc:a"
		}
		files := proxyconfig.Files(group, 0, want)
		if got := proxyconfig.Read(group, files); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read %+v, want %+v", groupType, got, want)
		}
		for name := range files {
			files[name] = files[name][:len(files[name])-1]
		}
		if got := proxyconfig.Read(group, files); !reflect.DeepEqual(got, proxyconfig.Replica{}) {
			t.Errorf("%s: a damaged file reads as %+v", groupType, got)
		}
	}
}

func TestBootDigestFollowsWhatK8sProxyCannotReload(t *testing.T) {
	before := proxyconfig.BootDigest(newGroup(tailscale.TypeKubeAPIServer), nil)
	for name, test := range map[string]struct {
		edit     func(*workload.Group)
		restarts bool
	}{
		"mode":         {func(g *workload.Group) { g.Spec.KubeAPIServer = &tailscale.KubeAPIServer{Mode: tailscale.ModeNoAuth} }, true},
		"metrics":      {func(g *workload.Group) { g.Class.Metrics.Enable = true }, true},
		"log level":    {func(g *workload.Group) { g.Settings.LogLevel = "debug" }, true},
		"hostname":     {func(g *workload.Group) { g.Spec.KubeAPIServer = &tailscale.KubeAPIServer{Hostname: "api"} }, false},
		"acceptRoutes": {func(g *workload.Group) { g.Class.Tailscale.AcceptRoutes = true }, false},
		"replicas":     {func(g *workload.Group) { g.Spec.Replicas = new(int32(5)) }, false},
	} {
		group := newGroup(tailscale.TypeKubeAPIServer)
		test.edit(&group)
		if restarts := proxyconfig.BootDigest(group, nil) != before; restarts != test.restarts {
			t.Errorf("%s: restarts is %t", name, restarts)
		}
	}
	if proxyconfig.BootDigest(newGroup(tailscale.TypeKubeAPIServer), []netip.Addr{netip.MustParseAddr("192.0.2.1")}) == before {
		t.Error("a new Node address restarts nothing")
	}
}
