package serveconfig_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"tailscale.com/ipn"

	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

func TestADeviceHasItsOwnNameFilledInButNotInAPath(t *testing.T) {
	const path = "/${TS_CERT_DOMAIN}"
	for _, funnel := range []bool{false, true} {
		routes := []serveconfig.Route{{Path: path, Backend: backend}}
		file, err := serveconfig.Device{Routes: routes, HTTP: serveconfig.HTTPRedirect, Funnel: funnel}.File()
		if err != nil {
			t.Fatal(err)
		}
		var config ipn.ServeConfig
		if err := json.Unmarshal(bytes.ReplaceAll(file, []byte("${TS_CERT_DOMAIN}"), []byte("app.example.ts.net")), &config); err != nil {
			t.Fatal(err)
		}
		got := config.GetWebHandler("", "app.example.ts.net:80", "/")
		if got == nil || got.Redirect != "301:https://app.example.ts.net${REQUEST_URI}" {
			t.Errorf("port 80 has %+v", got)
		}
		for address, mount := range map[ipn.HostPort]string{"app.example.ts.net:443": path, "app.example.ts.net:80": "/"} {
			if config.GetWebHandler("", address, mount) == nil || config.AllowFunnel[address] != funnel {
				t.Errorf("with Funnel %t, %s is wrong in %s", funnel, address, file)
			}
		}
	}
}

func TestADeviceRefusesABadRoute(t *testing.T) {
	if _, err := (serveconfig.Device{Routes: []serveconfig.Route{{Path: "relative"}}}).File(); err == nil {
		t.Error("a path with no slash was accepted")
	}
}

func TestWithoutCertificatesADeviceOpensOnlyWhatItIsAskedTo(t *testing.T) {
	for mode, wantPorts := range map[serveconfig.HTTPMode]int{serveconfig.HTTPClosed: 0, serveconfig.HTTPServe: 1} {
		device := serveconfig.Device{Routes: []serveconfig.Route{{Path: "/", Backend: backend}}, HTTP: mode, NoHTTPS: true, FQDN: "app.vpn.test"}
		file, err := device.File()
		var config ipn.ServeConfig
		if err != nil || json.Unmarshal(file, &config) != nil {
			t.Fatalf("%s: %v", file, err)
		}
		served := config.GetWebHandler("", "app.vpn.test:80", "/") != nil
		if len(config.TCP) != wantPorts || served != (wantPorts == 1) || !bytes.Contains(file, []byte("${TS_CERT_DOMAIN}")) {
			t.Errorf("mode %d gives %s", mode, file)
		}
	}
	for _, device := range []serveconfig.Device{
		{NoHTTPS: true, HTTP: serveconfig.HTTPServe, Funnel: true}, {NoHTTPS: true, HTTP: serveconfig.HTTPRedirect}, {FQDN: "no name"},
	} {
		if _, err := device.File(); err == nil {
			t.Errorf("%+v was accepted", device)
		}
	}
}
