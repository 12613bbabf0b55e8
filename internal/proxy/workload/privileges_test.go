package workload_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// withClass returns a set whose class has these fields under statefulSet.pod.
func withClass(t *testing.T, mode workload.Mode, pod string) workload.Shape {
	t.Helper()
	set := newSet(mode)
	set.Image = "tailscale:1"
	if err := yaml.UnmarshalStrict([]byte(pod), &set.Class.StatefulSet.Pod); err != nil {
		t.Fatal(err)
	}
	return set
}

func TestWhatAClassNeedsOfAUserspaceProxy(t *testing.T) {
	const root, restricted, lowPorts = "root", "restricted", "restricted, with low ports"
	for container, want := range map[string]string{
		`securityContext: {privileged: true}`:                                                          restricted,
		`env: [{name: TS_USERSPACE, value: "true"}]`:                                                   restricted,
		`env: [{name: TS_USERSPACE, value: "no"}]`:                                                     restricted,
		`env: [{name: TS_USERSPACE, value: "false"}], securityContext: {privileged: true}`:             root,
		`env: [{name: TS_USERSPACE, value: "0"}], securityContext: {capabilities: {add: [NET_ADMIN]}}`: root,

		`env: [{name: TS_TAILSCALED_EXTRA_ARGS, value: "--tun ts0"}], securityContext: {privileged: true}`: root,
		`env: [{name: TS_TAILSCALED_EXTRA_ARGS, value: "--tun=userspace-networking"}]`:                     restricted,
		`env: [{name: TS_TAILSCALED_EXTRA_ARGS, value: "--no-logs-no-support --statedir=/var/lib/ts"}]`:    root,

		`env: [{name: TS_SOCKET, value: /var/run/tailscale/tailscaled.sock}]`:        root,
		`env: [{name: TS_STATE_DIR, value: /tmpfiles}]`:                              root,
		`env: [{name: TS_STATE_DIR, value: /tmp}, {name: TS_SOCKET, value: /tmp/s}]`: restricted,
		`securityContext: {runAsUser: 0}`:                                            root,
		`securityContext: {runAsUser: 1000}`:                                         restricted,
		`env: [{name: TS_LOCAL_ADDR_PORT, value: "[::]:80"}]`:                        lowPorts,
		`env: [{name: PORT, value: "443"}]`:                                          lowPorts,
		`env: [{name: PORT, value: "0"}, {name: TS_SOCKS5_SERVER, value: ":1080"}]`:  restricted,
	} {
		set := withClass(t, workload.Userspace, "tailscaleContainer: {"+container+"}")
		got := root
		if context := set.StatefulSet(workload.Rollout{}).Spec.Template.Spec.SecurityContext; context != nil && *context.RunAsNonRoot {
			if got = restricted; len(context.Sysctls) > 0 {
				got = lowPorts
			}
		}
		if err := set.CheckClass("this set"); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", container, got, err, want)
		}
	}
}

func TestAClassWithWhichTheProxyCouldNotUseItsNetworking(t *testing.T) {
	const optimize = "TS_EXPERIMENTAL_ENABLE_FORWARDING_OPTIMIZATIONS"
	const kernel, userspace = `env: [{name: TS_USERSPACE, value: "false"}]`, `env: [{name: TS_USERSPACE, value: "true"}]`
	for _, test := range []struct {
		mode           workload.Mode
		own, pod, want string
	}{
		{workload.Userspace, "", `{tailscaleContainer: {` + kernel + `}}`, "NET_ADMIN"},
		{workload.Userspace, "", `{tailscaleContainer: {` + kernel + `, securityContext: {privileged: true, runAsUser: 7}}}`, "only root"},
		{workload.Userspace, "", `{tailscaleContainer: {env: [{name: ` + optimize + `, value: "true"}]}}`, optimize},
		{workload.Userspace, "", `{tailscaleContainer: {env: [{name: ` + optimize + `, value: "false"}]}}`, ""},
		{workload.Kernel, "", `{tailscaleContainer: {securityContext: {allowPrivilegeEscalation: false}}}`, "NET_ADMIN"},
		{workload.Kernel, "", `{securityContext: {runAsNonRoot: true}}`, "only root"},
		{workload.Kernel, "", `{securityContext: {runAsUser: 7}, tailscaleContainer: {image: "own/tailscale:1"}}`, ""},
		{workload.Kernel, "", `{securityContext: {runAsUser: 7}, tailscaleContainer: {securityContext: {privileged: true, runAsUser: 0}}}`, ""},
		{workload.Kernel, "", `{tailscaleContainer: {` + userspace + `, securityContext: {runAsUser: 7}}}`, ""},
		{workload.Kernel, "TS_DEST_IP", `{tailscaleContainer: {` + userspace + `}}`, "TS_DEST_IP"},
		{workload.APIServer, "", `{tailscaleContainer: {` + kernel + `}}`, ""},
	} {
		set := withClass(t, test.mode, test.pod)
		set.Env = []corev1.EnvVar{{Name: test.own, Value: "10.0.0.1"}}
		if err := set.CheckClass("this set"); (err == nil) != (test.want == "") || (err != nil && !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
