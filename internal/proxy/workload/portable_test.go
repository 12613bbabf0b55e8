package workload_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// The traffic suite shows that these forms start on an IPv6 Pod, and with no sysctl program.
func TestTheDebugServerGivesWayToTheClass(t *testing.T) {
	for env, want := range map[string]string{
		``: "TS_TAILSCALED_EXTRA_ARGS=--debug=[$(POD_IP)]:9001",
		`{name: TS_TAILSCALED_EXTRA_ARGS, value: --verbose=1}`: "TS_TAILSCALED_EXTRA_ARGS=--debug=[$(POD_IP)]:9001 --verbose=1",
		`{name: TS_DEBUG_ADDR_PORT, value: "[::1]:7000"}`:      "TS_DEBUG_ADDR_PORT=[::1]:7000",
	} {
		set := withClass(t, workload.Kernel, "tailscaleContainer: {debug: {enable: true}, env: ["+env+"]}")
		var got []string
		for _, variable := range set.StatefulSet(workload.Rollout{}).Spec.Template.Spec.Containers[0].Env {
			if variable.Name == "TS_TAILSCALED_EXTRA_ARGS" || variable.Name == "TS_DEBUG_ADDR_PORT" {
				got = append(got, variable.Name+"="+variable.Value)
			}
		}
		if !slices.Equal(got, []string{want}) {
			t.Errorf("with [%s]: got %q", env, got)
		}
	}
}

func TestPodsThatWorkAreNotRolledForAPortableForm(t *testing.T) {
	const script = "sysctl -w net.ipv4.ip_forward=1; " +
		"[ ! -e /proc/sys/net/ipv6/conf/all/forwarding ] || sysctl -w net.ipv6.conf.all.forwarding=1"
	address := corev1.EnvVar{Name: "TS_DEBUG_ADDR_PORT", Value: "$(POD_IP):9001"}
	for name, test := range map[string]struct {
		ready                     int32
		class                     string
		keepsScript, keepsAddress bool
	}{
		"they work":          {1, `{}`, true, true},
		"none is ready":      {0, `{}`, false, false},
		"another image":      {1, `{tailscaleContainer: {image: "tailscale:2"}}`, false, false},
		"another init image": {1, `{tailscaleInitContainer: {image: "ubi:9"}}`, false, true},
	} {
		set := withClass(t, workload.Kernel, `{}`)
		current := set.StatefulSet(workload.Rollout{})
		running := &current.Spec.Template.Spec
		running.InitContainers[0].Args, running.Containers[0].Env = []string{script}, append(running.Containers[0].Env, address)
		current.Status.ReadyReplicas = test.ready

		set = withClass(t, workload.Kernel, test.class)
		set.Class.Metrics.Enable = true
		pod := set.StatefulSet(workload.Rollout{Current: current}).Spec.Template.Spec
		hasFlag := slices.ContainsFunc(pod.Containers[0].Env, func(e corev1.EnvVar) bool { return strings.HasPrefix(e.Value, "--debug=") })
		if args := pod.InitContainers[0].Args; (args[0] == script) != test.keepsScript {
			t.Errorf("%s: the script is %q", name, args)
		}
		if env := pod.Containers[0].Env; slices.Contains(env, address) != test.keepsAddress || hasFlag == test.keepsAddress {
			t.Errorf("%s: the variables are %v", name, env)
		}
	}
}
