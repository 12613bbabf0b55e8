package status_test

import (
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func TestAnObjectThatNamesNoGroupIsExplainedInEveryMode(t *testing.T) {
	for mode, want := range map[string]struct{ admin, tenant string }{
		settings.UngroupedIgnore:    {"✗ Ingress default/web: NotServed", "NotServed"},
		settings.UngroupedDedicated: {"✓ DedicatedProxy ts-web-ca747290e7: shop.example.ts.net (100.", "ready, says the Ingress's status"},
		settings.UngroupedGroup:     {"✓ ProxyGroup proxies: type ingress", "served, says the Ingress's status"},
	} {
		t.Run(mode, func(t *testing.T) {
			c, chosen := newCluster(t), settings.Default()
			chosen.Ungrouped = mode
			if err := c.Reconfigure(chosen); err != nil {
				t.Fatal(err)
			}
			c.apply(group, strings.Replace(web, "tailscale.com/proxy-group: proxies", "", 1))

			trees, err := status.Explain(t.Context(), c.Client(), status.Query{}, c.Clock().Now())
			if err != nil || len(trees) != 1 {
				t.Fatalf("got %d trees and the error %v, want one tree", len(trees), err)
			}
			if got := trees[0].String(); !strings.Contains(got, want.admin) {
				t.Errorf("want %q in:\n%s", want.admin, got)
			}
			if got := c.explain(tenant{c.Client()}, "ingress/web").String(); !strings.Contains(got, want.tenant) {
				t.Errorf("want %q for a tenant in:\n%s", want.tenant, got)
			}
		})
	}
}
