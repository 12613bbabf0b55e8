package proxygroup

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

func observeGroup(groupType tailscale.GroupType, edit func(*tailscale.ProxyGroup, *tailscale.ProxyClassSpec, *settings.Settings)) observed {
	group := &tailscale.ProxyGroup{ObjectMeta: metav1.ObjectMeta{Name: "edge", Annotations: map[string]string{}}}
	group.Spec.Type = groupType
	class, chosen := tailscale.ProxyClassSpec{}, settings.Default()
	edit(group, &class, &chosen)
	client := embedded.New(embedded.Options{}).ClientOptions()
	directory, err := tailnets.NewDirectory(tailnets.Options{Settings: chosen, Client: client}, time.Now)
	if err != nil {
		panic(err)
	}
	o := controller{settings: chosen, runner: proxyset.NewRunner(chosen, directory, time.Now, zerolog.Nop())}.observe(&request{Parent: group})
	o.proxies.Class = class
	return o
}

func TestChecks(t *testing.T) {
	for _, test := range []struct {
		groupType         tailscale.GroupType
		prefix, userspace string
		want              string
	}{
		{tailscale.TypeIngress, strings.Repeat("a", 62), "", "shorter spec.hostnamePrefix"},
		{tailscale.TypeIngress, "", "FALSE ", ""},
		{tailscale.TypeIngress, "", " True\n", ""},
		{tailscale.TypeIngress, "", "yes", "use true or false"},
		{tailscale.TypeEgress, "", "true", "egress group"},
	} {
		o := observeGroup(test.groupType, func(g *tailscale.ProxyGroup, _ *tailscale.ProxyClassSpec, _ *settings.Settings) {
			g.Spec.HostnamePrefix, g.Annotations[names.AnnotationUserspace] = test.prefix, test.userspace
		})
		if got := checkGroup(o); (got == nil) != (test.want == "") || (got != nil && !strings.Contains(got.Message, test.want)) {
			t.Errorf("%+v: got %v", test, got)
		}
		if userspace := o.proxies.Mode == workload.Userspace; userspace != (test.userspace == " True\n") {
			t.Errorf("%+v: userspace is %t", test, userspace)
		}
	}
}

func TestARelayHasNoInitContainer(t *testing.T) {
	var class tailscale.ProxyClassSpec
	class.StatefulSet.Pod.TailscaleInitContainer = &tailscale.Container{}
	err := classCheck(&tailscale.ProxyGroup{Spec: tailscale.ProxyGroupSpec{Type: tailscale.TypePeerRelay}})(class)
	if err == nil || !strings.Contains(err.Error(), "no init container") {
		t.Errorf("got %v", err)
	}
}

func TestBootDigestFollowsWhatK8sProxyCannotReload(t *testing.T) {
	type (
		group = *tailscale.ProxyGroup
		class = *tailscale.ProxyClassSpec
		flags = *settings.Settings
	)
	plain := observeGroup(tailscale.TypeKubeAPIServer, func(group, class, flags) {})
	for name, test := range map[string]struct {
		edit     func(group, class, flags)
		restarts bool
	}{
		"mode": {func(g group, _ class, _ flags) {
			g.Spec.KubeAPIServer = &tailscale.KubeAPIServer{Mode: tailscale.ModeNoAuth}
		}, true},
		"metrics":      {func(_ group, c class, _ flags) { c.Metrics.Enable = true }, true},
		"log level":    {func(_ group, _ class, f flags) { f.LogLevel = "debug" }, true},
		"hostname":     {func(g group, _ class, _ flags) { g.Spec.KubeAPIServer = &tailscale.KubeAPIServer{Hostname: "api"} }, false},
		"acceptRoutes": {func(_ group, c class, _ flags) { c.Tailscale.AcceptRoutes = true }, false},
		"replicas":     {func(g group, _ class, _ flags) { g.Spec.Replicas = new(int32(5)) }, false},
	} {
		edited := observeGroup(tailscale.TypeKubeAPIServer, test.edit)
		if restarts := bootDigest(edited, nil) != bootDigest(plain, nil); restarts != test.restarts {
			t.Errorf("%s: restarts is %t", name, restarts)
		}
	}
	if bootDigest(plain, []netip.Addr{netip.MustParseAddr("192.0.2.1")}) == bootDigest(plain, nil) {
		t.Error("a new Node address restarts nothing")
	}
}
