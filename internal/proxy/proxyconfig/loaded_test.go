package proxyconfig_test

import (
	"net/netip"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

func TestEachReportedSettingIsCompared(t *testing.T) {
	type config = proxyconfig.Replica
	route := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	endpoint := []netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:7777")}
	reporting := func(prefs string) *replica.Replica {
		return replica.New("edge-0", 0, nil, map[string][]byte{"_current-profile": []byte("p"), "p": []byte("{" + prefs + "}")})
	}
	const named = `"Hostname": "edge"`
	for prefs, given := range map[string]config{
		`"Hostname": "other"`:                                        {Hostname: "other"},
		named + `, "RouteAll": true`:                                 {Hostname: "edge", AcceptRoutes: true},
		named + `, "AdvertiseServices": ["svc:b", "svc:a"]`:          {Hostname: "edge", Advertised: []string{"svc:a", "svc:b"}},
		named + `, "AdvertiseServices": ["svc:api"]`:                 {Hostname: "edge", Advertised: []string{"svc:api"}, APIServer: &proxyconfig.APIServer{}},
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
