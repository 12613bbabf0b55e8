package workload_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func newSet(mode workload.Mode, env ...tailscale.Env) workload.Shape {
	set := workload.Shape{Name: "edge", Replicas: 2, Mode: mode, Labels: map[string]string{names.LabelParent: "edge"}}
	set.Class.StatefulSet.Pod.TailscaleContainer = &tailscale.Container{Env: env}
	return set
}

func TestAnAdoptedSetKeepsItsSelectorAndMayDoWithoutAProbe(t *testing.T) {
	set := newSet(workload.Kernel)
	set.Selector, set.ServiceName, set.NoProbe = map[string]string{"app": "parent-uid"}, "headless", true
	spec := set.StatefulSet(workload.Rollout{}).Spec
	if !reflect.DeepEqual(spec.Selector.MatchLabels, set.Selector) || spec.ServiceName != "headless" {
		t.Errorf("it selects %v, behind %q", spec.Selector, spec.ServiceName)
	}
	if want := map[string]string{"app": "parent-uid", names.LabelParent: "edge"}; !reflect.DeepEqual(spec.Template.Labels, want) {
		t.Errorf("its Pods have the labels %v", spec.Template.Labels)
	}
	if probe := spec.Template.Spec.Containers[0].ReadinessProbe; probe != nil {
		t.Errorf("its Pods have the probe %v", probe)
	}
}

func TestScalingChangesTheTemplateOnlyPastItsSpareSlots(t *testing.T) {
	var current *appsv1.StatefulSet
	for _, step := range []struct {
		replicas int
		changes  bool
	}{{2, true}, {8, false}, {0, false}, {9, true}, {16, false}, {1, false}} {
		set := newSet(workload.Kernel)
		set.Replicas = step.replicas
		next := set.StatefulSet(workload.Rollout{Current: current, Replicas: step.replicas})
		if changes := current == nil || !reflect.DeepEqual(next.Spec.Template, current.Spec.Template); changes != step.changes {
			t.Errorf("scaling to %d: changes is %t", step.replicas, changes)
		}
		current = next
	}
}

func TestTheClassOverridesAVariableWithoutRepeatingIt(t *testing.T) {
	set := newSet(workload.Kernel, tailscale.Env{Name: "TS_USERSPACE", Value: "first"}, tailscale.Env{Name: "TS_USERSPACE", Value: "last"})
	env := set.StatefulSet(workload.Rollout{}).Spec.Template.Spec.Containers[0].Env
	env = slices.DeleteFunc(env, func(e corev1.EnvVar) bool { return e.Name != "TS_USERSPACE" })
	if len(env) != 1 || env[0].Value != "last" {
		t.Errorf("got %v", env)
	}
}

func TestTheClassCannotDisownTheStatefulSet(t *testing.T) {
	set := newSet(workload.Kernel)
	set.Class.StatefulSet.Labels = tailscale.Labels{names.LabelControllerUID: "other"}
	if labels := set.StatefulSet(workload.Rollout{}).Labels; !reflect.DeepEqual(labels, set.Labels) {
		t.Errorf("got %v", labels)
	}
}

func TestAUserspaceClassAddsToTheRestrictions(t *testing.T) {
	set := newSet(workload.Userspace)
	set.Class.StatefulSet.Pod.SecurityContext = &corev1.PodSecurityContext{RunAsUser: new(int64(1000))}
	context := set.StatefulSet(workload.Rollout{}).Spec.Template.Spec.SecurityContext
	if *context.RunAsUser != 1000 || !*context.RunAsNonRoot || context.SeccompProfile == nil {
		t.Errorf("got %v", context)
	}
	if set.Class.StatefulSet.Pod.SecurityContext.RunAsNonRoot != nil {
		t.Error("the class was changed")
	}
}

func TestHealthPort(t *testing.T) {
	for variable, want := range map[tailscale.Env]int32{
		{Name: "LANG", Value: "C"}:                            9002,
		{Name: "TS_LOCAL_ADDR_PORT"}:                          9002,
		{Name: "TS_LOCAL_ADDR_PORT", Value: "$(POD_IP):9100"}: 9100,
		{Name: "TS_LOCAL_ADDR_PORT", Value: "0.0.0.0:9100"}:   9100,
		{Name: "TS_LOCAL_ADDR_PORT", Value: "[::1]:9100"}:     0,
		{Name: "TS_LOCAL_ADDR_PORT", Value: "[::]:$(OTHER)"}:  0,
		{Name: "TS_ENABLE_HEALTH_CHECK", Value: "true"}:       9002,
		{Name: "TS_ENABLE_HEALTH_CHECK", Value: "false"}:      0,
		{Name: "TS_HEALTHCHECK_ADDR_PORT", Value: "[::]:80"}:  0,
	} {
		if got := newSet(workload.Kernel, variable).HealthPort(); got != want {
			t.Errorf("%v: got %d, want %d", variable, got, want)
		}
		if got := newSet(workload.APIServer, variable).HealthPort(); got != 9002 {
			t.Errorf("%v: k8s-proxy reads no such variable, but got %d", variable, got)
		}
	}
}

func TestChecks(t *testing.T) {
	image := func(mode workload.Mode, image string) func(*workload.Shape) {
		return func(s *workload.Shape) { s.Mode, s.Class.StatefulSet.Pod.TailscaleContainer.Image = mode, image }
	}
	for _, test := range []struct {
		want string
		edit func(*workload.Shape)
	}{
		{"", func(s *workload.Shape) { s.Name = strings.Repeat("a", 52) }},
		{"has 53 characters", func(s *workload.Shape) { s.Name = strings.Repeat("a", 53) }},
		{"no dots", func(s *workload.Shape) { s.Name = "a.b" }},
		{"impersonate", func(s *workload.Shape) { s.Name = workload.AuthProxyServiceAccount }},
		{"at most 256", func(s *workload.Shape) { s.Replicas = 257 }},
		{"", func(s *workload.Shape) { s.Name = "1st" }},
		{"1st-metrics", func(s *workload.Shape) { s.Name, s.Class.Metrics.Enable = "1st", true }},
		{"", image(workload.Kernel, "k8s-proxy:5000/tailscale")},
		{"runs the tailscale image", image(workload.Userspace, "host:5000/k8s-proxy:v1@sha256:"+strings.Repeat("0", 64))},
		{"runs the k8s-proxy image", image(workload.APIServer, "tailscale/tailscale")},
		{"sets TS_EXTRA_ARGS", func(s *workload.Shape) {
			s.Class.StatefulSet.Pod.TailscaleContainer.Env = []tailscale.Env{{Name: "TS_EXTRA_ARGS", Value: "--ssh"}}
		}},
	} {
		set := newSet(workload.Kernel)
		test.edit(&set)
		err := errors.Join(set.Check(), set.CheckClass("this set"))
		if (err == nil) != (test.want == "") || (err != nil && !strings.Contains(err.Error(), test.want)) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestZonesArePreferredWithNoRolloutOfTheirOwn(t *testing.T) {
	set := newSet(workload.Kernel)
	set.Image = "tailscale:1"
	prefersZones := func(current *appsv1.StatefulSet) bool {
		affinity := set.StatefulSet(workload.Rollout{Current: current}).Spec.Template.Spec.Affinity
		return affinity != nil && affinity.PodAntiAffinity != nil &&
			affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0].PodAffinityTerm.TopologyKey == corev1.LabelTopologyZone
	}
	fresh := set.StatefulSet(workload.Rollout{})
	older := fresh.DeepCopy()
	older.Spec.Template.Spec.Affinity = nil
	if !prefersZones(nil) || !prefersZones(fresh) || prefersZones(older) {
		t.Errorf("a new set: %t, then %t; an older one: %t", prefersZones(nil), prefersZones(fresh), prefersZones(older))
	}
	if set.Image = "tailscale:2"; !prefersZones(older) {
		t.Error("an older set does not prefer zones with its next image")
	}
	if set.Class.StatefulSet.Pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{TopologyKey: "rack"}}; prefersZones(nil) {
		t.Error("a class that spreads the Pods itself is overruled")
	}
}

func TestOnlyAKnownImageDoesWithoutListing(t *testing.T) {
	for image, want := range map[string]bool{
		settings.Default().ProxyImage:                       false,
		settings.Default().K8sProxyImage:                    false,
		"mirror.test:5000/a/tailscale:v1.106.10@sha256:abc": false,
		"tailscale/tailscale:v1.108":                        false,
		"tailscale/tailscale:v1.106.4":                      true,
		"tailscale/tailscale:v1.106":                        true,
		"tailscale/tailscale:unstable-v1.107.20":            true,
		"tailscale/tailscale:v1.98.9":                       true,
		"tailscale/tailscale:stable":                        true,
		"tailscale/tailscale@sha256:abc":                    true,
		"example.com/not-tailscale:v1.200.0":                true,
	} {
		if got := workload.ReleasesOf(image).ListsSecrets(); got != want {
			t.Errorf("%s: got %v, want %v", image, got, want)
		}
	}
}

func TestAnImageIsNoOlderOnlyIfBothTagsSaySo(t *testing.T) {
	ours := workload.ReleasesOf("tailscale/tailscale:v1.106.5")
	for tag, want := range map[string]bool{
		"v1.106.5": true, "v1.106.4": true, "v1.98.10": true, "v1.104": true,
		"v1.106.10": false, "v1.106": false, "v1.108.0": false, "latest": false,
	} {
		if got := ours.NoOlderThan(workload.ReleasesOf("ghcr.io/tailscale/tailscale:" + tag)); got != want {
			t.Errorf("against %s: got %v, want %v", tag, got, want)
		}
	}
}
