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

func newGroup(groupType tailscale.GroupType, env ...tailscale.Env) workload.Group {
	group := workload.Group{ProxyGroup: &tailscale.ProxyGroup{}, Settings: settings.Default()}
	group.Name, group.Spec.Type, group.Annotations = "edge", groupType, map[string]string{}
	group.Class.StatefulSet.Pod.TailscaleContainer = &tailscale.Container{Env: env}
	return group
}

func TestScalingChangesTheTemplateOnlyPastItsSpareSlots(t *testing.T) {
	var current *appsv1.StatefulSet
	for _, step := range []struct {
		replicas int32
		changes  bool
	}{{2, true}, {8, false}, {0, false}, {9, true}, {16, false}, {1, false}} {
		group := newGroup(tailscale.TypeIngress)
		group.Spec.Replicas = &step.replicas
		next := group.StatefulSet(workload.Rollout{Current: current, Replicas: int(step.replicas)})
		if changes := current == nil || !reflect.DeepEqual(next.Spec.Template, current.Spec.Template); changes != step.changes {
			t.Errorf("scaling to %d: changes is %t", step.replicas, changes)
		}
		current = next
	}
}

func TestTheClassOverridesAVariableWithoutRepeatingIt(t *testing.T) {
	group := newGroup(tailscale.TypeIngress, tailscale.Env{Name: "TS_USERSPACE", Value: "first"}, tailscale.Env{Name: "TS_USERSPACE", Value: "last"})
	env := group.StatefulSet(workload.Rollout{}).Spec.Template.Spec.Containers[0].Env
	env = slices.DeleteFunc(env, func(e corev1.EnvVar) bool { return e.Name != "TS_USERSPACE" })
	if len(env) != 1 || env[0].Value != "last" {
		t.Errorf("got %v", env)
	}
}

func TestTheClassCannotDisownTheStatefulSet(t *testing.T) {
	group := newGroup(tailscale.TypeIngress)
	group.Class.StatefulSet.Labels = tailscale.Labels{names.LabelControllerUID: "other"}
	if labels := group.StatefulSet(workload.Rollout{}).Labels; !reflect.DeepEqual(labels, group.Labels()) {
		t.Errorf("got %v", labels)
	}
}

func TestAUserspaceClassAddsToTheRestrictions(t *testing.T) {
	group := newGroup(tailscale.TypeIngress)
	group.Annotations[names.AnnotationUserspace] = " True\n"
	group.Class.StatefulSet.Pod.SecurityContext = &corev1.PodSecurityContext{RunAsUser: new(int64(1000))}
	context := group.StatefulSet(workload.Rollout{}).Spec.Template.Spec.SecurityContext
	if *context.RunAsUser != 1000 || !*context.RunAsNonRoot || context.SeccompProfile == nil {
		t.Errorf("got %v", context)
	}
	if group.Class.StatefulSet.Pod.SecurityContext.RunAsNonRoot != nil {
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
		if got := newGroup(tailscale.TypeEgress, variable).HealthPort(); got != want {
			t.Errorf("%v: got %d, want %d", variable, got, want)
		}
		if got := newGroup(tailscale.TypeKubeAPIServer, variable).HealthPort(); got != 9002 {
			t.Errorf("%v: k8s-proxy reads no such variable, but got %d", variable, got)
		}
	}
}

func TestChecks(t *testing.T) {
	image := func(groupType tailscale.GroupType, image string) func(*workload.Group) {
		return func(g *workload.Group) {
			g.Spec.Type, g.Class.StatefulSet.Pod.TailscaleContainer.Image = groupType, image
		}
	}
	for _, test := range []struct {
		want string
		edit func(*workload.Group)
	}{
		{"", func(g *workload.Group) { g.Name = strings.Repeat("a", 52) }},
		{"has 53 characters", func(g *workload.Group) { g.Name = strings.Repeat("a", 53) }},
		{"no dots", func(g *workload.Group) { g.Name = "a.b" }},
		{"impersonate", func(g *workload.Group) { g.Name = workload.AuthProxyServiceAccount }},
		{"at most 256", func(g *workload.Group) { g.Spec.Replicas = new(int32(257)) }},
		{"shorter prefix", func(g *workload.Group) { g.Spec.HostnamePrefix = strings.Repeat("a", 62) }},
		{"", func(g *workload.Group) { g.Annotations[names.AnnotationUserspace] = "FALSE " }},
		{"use true or false", func(g *workload.Group) { g.Annotations[names.AnnotationUserspace] = "yes" }},
		{"egress group", func(g *workload.Group) {
			g.Spec.Type, g.Annotations[names.AnnotationUserspace] = tailscale.TypeEgress, "true"
		}},
		{"", func(g *workload.Group) { g.Name = "1st" }},
		{"1st-metrics", func(g *workload.Group) { g.Name, g.Class.Metrics.Enable = "1st", true }},
		{"", image(tailscale.TypeIngress, "k8s-proxy:5000/tailscale")},
		{"runs the tailscale image", image(tailscale.TypePeerRelay, "host:5000/k8s-proxy:v1@sha256:00")},
		{"runs the k8s-proxy image", image(tailscale.TypeKubeAPIServer, "tailscale/tailscale")},
		{"sets TS_EXTRA_ARGS", func(g *workload.Group) {
			g.Class.StatefulSet.Pod.TailscaleContainer.Env = []tailscale.Env{{Name: "TS_EXTRA_ARGS", Value: "--ssh"}}
		}},
		{"no init container", func(g *workload.Group) {
			g.Spec.Type, g.Class.StatefulSet.Pod.TailscaleInitContainer = tailscale.TypePeerRelay, &tailscale.Container{}
		}},
	} {
		group := newGroup(tailscale.TypeIngress)
		test.edit(&group)
		err := errors.Join(group.CheckSpec(), group.CheckClass())
		if (err == nil) != (test.want == "") || (err != nil && !strings.Contains(err.Error(), test.want)) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
