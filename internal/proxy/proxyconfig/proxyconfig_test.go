package proxyconfig_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"tailscale.com/ipn"
	"tailscale.com/ipn/conffile"
	"tailscale.com/kube/k8s-proxy/conf"

	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

var full = proxyconfig.Replica{
	Hostname:        "edge-1",
	AuthKey:         "tskey-auth-test",
	Advertised:      []string{"svc:a"},
	StaticEndpoints: []netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:30000"), netip.MustParseAddrPort("[2001:db8::1]:30000")},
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

func TestTailscaledLoadsItsFile(t *testing.T) {
	for _, replica := range []proxyconfig.Replica{{Hostname: "edge-1"}, full} {
		config, prefs := load(t, replica.Files()["cap-106.hujson"])
		if prefs.Hostname != "edge-1" || !prefs.RouteAllSet || prefs.RouteAll || prefs.CorpDNS || !config.Locked.EqualBool(false) {
			t.Errorf("prefs are %v, locked is %q", prefs.Pretty(), config.Locked)
		}
		if !slices.Equal(prefs.AdvertiseServices, replica.Advertised) || !slices.Equal(config.StaticEndpoints, replica.StaticEndpoints) ||
			(config.AuthKey != nil) != (replica.AuthKey != "") || config.RelayServerPort != nil {
			t.Errorf("config is %+v", config)
		}
	}
}

func relay() proxyconfig.Replica {
	replica := full
	replica.RelayPort = 7777
	return replica
}

func apiServer(issues bool) proxyconfig.Replica {
	replica := full
	replica.APIServer = &proxyconfig.APIServer{StateSecret: "edge-1", Mode: "auth", Service: "svc:a", IssuesCertificate: issues}
	return replica
}

func TestTailscaledLoadsTheRelayFile(t *testing.T) {
	config, prefs := load(t, relay().Files()["cap-142.hujson"])
	if *prefs.RelayServerPort != 7777 || !slices.Equal(prefs.RelayServerStaticEndpoints, full.StaticEndpoints) ||
		config.StaticEndpoints != nil {
		t.Errorf("config is %+v", config)
	}
}

func TestK8sProxyLoadsItsFile(t *testing.T) {
	for _, issues := range []bool{true, false} {
		config, err := conf.Load(apiServer(issues).Files()["config.hujson"])
		if err != nil {
			t.Fatal(err)
		}
		proxy := config.Parsed.APIServerProxy
		if *config.Parsed.State != "kube:edge-1" || *proxy.Mode != "auth" || *proxy.ServiceName != "svc:a" ||
			!proxy.IssueCerts.EqualBool(issues) {
			t.Errorf("issuing is %t in %s", issues, config.Raw)
		}
	}
}

func TestReadReversesFiles(t *testing.T) {
	for _, replica := range []proxyconfig.Replica{full, relay(), apiServer(true)} {
		want := proxyconfig.Stored{AuthKey: full.AuthKey, Advertised: full.Advertised, StaticEndpoints: full.StaticEndpoints}
		if replica.APIServer != nil {
			want.APIServerService = "svc:a"
		}
		files := replica.Files()
		if got := proxyconfig.Read(files); !cmp.Equal(got, want, cmpopts.IgnoreUnexported(want), cmpopts.EquateComparable(netip.AddrPort{})) {
			t.Errorf("read %+v, want %+v", got, want)
		}
		for name := range files {
			files[name] = files[name][:len(files[name])-1]
		}
		if got := proxyconfig.Read(files); !reflect.DeepEqual(got, proxyconfig.Stored{}) {
			t.Errorf("a damaged file reads as %+v", got)
		}
	}
}

func TestEachReportedSettingIsCompared(t *testing.T) {
	type config = proxyconfig.Replica
	route := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	endpoint := []netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:7777")}
	reporting := func(prefs string) *replica.Replica {
		return replica.New("edge-0", 0, nil, map[string][]byte{"_current-profile": []byte("p"), "p": []byte("{" + prefs + "}")})
	}
	const named = `"Hostname": "edge"`
	for prefs, given := range map[string]config{
		`"Hostname": "other"`:                               {Hostname: "other"},
		named + `, "RouteAll": true`:                        {Hostname: "edge", AcceptRoutes: true},
		named + `, "AdvertiseServices": ["svc:b", "svc:a"]`: {Hostname: "edge", Advertised: []string{"svc:a", "svc:b"}},
		named + `, "AdvertiseServices": ["svc:api"]`: {
			Hostname: "edge", Advertised: []string{"svc:api"}, APIServer: &proxyconfig.APIServer{},
		},
		named + `, "AdvertiseRoutes": ["10.0.0.0/8"]`:                {Hostname: "edge", Routing: &proxyconfig.Routing{Routes: route}},
		named + `, "RelayServerStaticEndpoints": ["192.0.2.1:7777"]`: {Hostname: "edge", RelayPort: 7777, StaticEndpoints: endpoint},
		named + `, "AppConnector": {"Advertise": true}, "AdvertiseRoutes": ["10.0.0.0/8", "192.0.2.7/32"]`: {
			Hostname: "edge", Routing: &proxyconfig.Routing{Routes: route, AppConnector: true},
		},
	} {
		given.Padding = 3
		stored := proxyconfig.Read(given.Files())
		if !stored.LoadedBy(reporting(prefs)) || stored.Padding != given.Padding {
			t.Errorf("%s is not taken for %+v", prefs, stored)
		}
		if stored.LoadedBy(reporting(named)) {
			t.Errorf("a proxy that lacks %s is taken to have loaded it", prefs)
		}
	}
}

func TestOnlyNilRoutesLeaveTheOldOnesAdvertised(t *testing.T) {
	for name, routes := range map[string][]netip.Prefix{"nil": nil, "none": {}, "one": {netip.MustParsePrefix("10.0.0.0/8")}} {
		t.Run(name, func(t *testing.T) {
			files := proxyconfig.Replica{Hostname: "a", Routing: &proxyconfig.Routing{Routes: routes}}.Files()
			if got := proxyconfig.Read(files).Routes; !reflect.DeepEqual(got, routes) {
				t.Errorf("read back %#v, want %#v", got, routes)
			}

			path := filepath.Join(t.TempDir(), "config")
			if err := os.WriteFile(path, files["cap-107.hujson"], 0o600); err != nil {
				t.Fatal(err)
			}
			loaded, err := conffile.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			prefs, err := loaded.Parsed.ToPrefs()
			if err != nil || prefs.AdvertiseRoutesSet != (routes != nil) || len(prefs.AdvertiseRoutes) != len(routes) {
				t.Errorf("tailscaled would apply %s, %v", prefs.Pretty(), err)
			}
		})
	}
}
