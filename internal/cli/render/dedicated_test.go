package render_test

import (
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func TestDedicatedProxiesAreListedWithWhatTheyCarry(t *testing.T) {
	chosen := settings.Default()
	chosen.Ungrouped = settings.UngroupedDedicated
	text := output(t, renderObjects(t, parse(t, backend,
		edit(ingress, "tailscale.com/proxy-group: web", `tailscale.com/funnel: "true"`),
		edit(balancer, "tailscale.com/proxy-group: web", ""),
		edit(egress, "tailscale.com/proxy-group: out, ", ""),
	), chosen), "text")

	for _, want := range []string{
		"app.example.ts.net Ingress default/app userspace tag:k8s ProxyCreated",
		"https://app.example.ts.net/ (also from the public internet) http://10.",
		"default-db.example.ts.net Service default/db privileged tag:k8s ProxyCreated",
		"default-db.example.ts.net, every port 10.",
		"default/nas 100.64.0.9 all - ts-nas-",
		"0 errors",
	} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("the output lacks %q:\n%s", want, text)
		}
	}
}
