package proxyconfig_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"tailscale.com/ipn/conffile"

	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
)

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
