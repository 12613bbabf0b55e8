package workload_test

import (
	"reflect"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

func TestFirewallMode(t *testing.T) {
	const variable = "TS_DEBUG_FIREWALL_MODE"
	isMode := func(e corev1.EnvVar) bool { return e.Name == variable }
	build := func(set workload.Shape, flag string, current *appsv1.StatefulSet) *appsv1.StatefulSet {
		set.FirewallMode = flag
		return set.StatefulSet(workload.Rollout{Current: current})
	}
	plain, forced := newSet(workload.Kernel), newSet(workload.Kernel, tailscale.Env{Name: variable, Value: "iptables"})
	released := build(plain, "", nil)
	proxy := &released.Spec.Template.Spec.Containers[0]
	proxy.Env = slices.DeleteFunc(proxy.Env, isMode)

	for name, test := range map[string]struct {
		set        workload.Shape
		flag, want string
		current    *appsv1.StatefulSet
	}{
		"a new set":                 {set: plain, want: "auto"},
		"a new set, with the flag":  {set: plain, flag: "iptables", want: "iptables"},
		"a set that has none":       {set: plain, current: released},
		"a set that has one":        {set: plain, current: build(plain, "nftables", nil), want: "nftables"},
		"the flag over the set's":   {set: plain, flag: "auto", current: released, want: "auto"},
		"the class over the flag":   {set: forced, flag: "auto", want: "iptables"},
		"the class has dropped it":  {set: plain, current: build(forced, "", nil), want: "auto"},
		"a set that left userspace": {set: plain, current: build(newSet(workload.Userspace), "", nil), want: "auto"},
		"a set in userspace":        {set: newSet(workload.Userspace), flag: "auto"},
	} {
		first := build(test.set, test.flag, test.current)
		var got string
		env := first.Spec.Template.Spec.Containers[0].Env
		if i := slices.IndexFunc(env, isMode); i >= 0 {
			got = env[i].Value
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		if !reflect.DeepEqual(first, build(test.set, test.flag, first)) {
			t.Errorf("%s: the next sync would roll the Pods", name)
		}
	}
}
