package workload

import (
	"encoding/json"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// annotationClass holds the class that a StatefulSet was built from, so that
	// the set outlives the class.
	annotationClass = "tailsyncer.dev/applied-class"
	// annotationBootConfig changes the Pod template with the config that a
	// proxy reads only when it starts.
	annotationBootConfig = "tailsyncer.dev/boot-config"

	minReadySeconds = 5
	// heldReadySeconds outlasts the kubelet's slowest refresh of a volume, and
	// still lets a rollout get past a replica that never catches up.
	heldReadySeconds = 300

	minConfigSlots = 8
)

// Rollout is the part of a StatefulSet that depends on what is running.
type Rollout struct {
	// Current is the StatefulSet that exists, if any.
	Current  *appsv1.StatefulSet
	Replicas int
	// Hold keeps the next Pod from being replaced.
	Hold bool
	// WireGuardPort is where NodePort Services send traffic, if there are any.
	WireGuardPort int32
	// BootConfig is a digest of what the proxies cannot reload, if anything.
	BootConfig string
}

// StatefulSet returns the set's StatefulSet. Its immutable fields have the
// stock operator's values.
func (s Set) StatefulSet(rollout Rollout) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		TypeMeta:   webhook.TypeMeta(appsv1.SchemeGroupVersion, "StatefulSet"),
		ObjectMeta: s.meta(s.Name),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(int32(rollout.Replicas)), //nolint:gosec // It comes from an int32.
			Selector:    s.selector(),
			ServiceName: s.ServiceName,
			// Only this policy stops a rollout while another replica is down.
			PodManagementPolicy: appsv1.OrderedReadyPodManagement,
			MinReadySeconds:     minReadySeconds,
			Template:            s.podTemplate(rollout),
		},
	}
	if rollout.Hold {
		set.Spec.MinReadySeconds = heldReadySeconds
	}
	set.Labels = s.Class.StatefulSet.Labels.With(set.Labels)
	delete(set.Labels, names.LabelControllerUID)
	set.Annotations = maps.Clone(s.Class.StatefulSet.Annotations)
	class, _ := json.Marshal(s.Class) // It was decoded from JSON.
	mak.Set(&set.Annotations, annotationClass, string(class))
	return set
}

// AppliedClass returns the class that a StatefulSet was built from, if it was
// built by this package.
func AppliedClass(set *appsv1.StatefulSet) (class tailscale.ProxyClassSpec, found bool) {
	found = set != nil && json.Unmarshal([]byte(set.Annotations[annotationClass]), &class) == nil
	return class, found
}

// configSlots returns how many replicas' config Secrets each Pod mounts.
//
// A template cannot name a Secret by ordinal, and the proxy reloads only from
// the root of a volume, so every Pod mounts them all. Spare slots, which are
// never given back, let the set scale without a change of template.
func (s Set) configSlots(rollout Rollout) int {
	if s.Single {
		return 1
	}
	needed := rollout.Replicas
	if rollout.Current != nil {
		mounted := 0
		for _, volume := range rollout.Current.Spec.Template.Spec.Volumes {
			if strings.HasPrefix(volume.Name, configVolumePrefix) {
				mounted++
			}
		}
		needed = max(needed, mounted)
	}
	slots := minConfigSlots
	for slots < max(needed, s.Replicas) {
		slots *= 2
	}
	return slots
}

// DisruptionBudget lets node drains take one replica at a time, even the only one.
func (s Set) DisruptionBudget() *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		TypeMeta:   webhook.TypeMeta(policyv1.SchemeGroupVersion, "PodDisruptionBudget"),
		ObjectMeta: s.meta(s.Name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   s.selector(),
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}

func (s Set) spread() []corev1.TopologySpreadConstraint {
	if own := s.Class.StatefulSet.Pod.TopologySpreadConstraints; len(own) > 0 || s.Single {
		return own
	}
	return []corev1.TopologySpreadConstraint{{
		MaxSkew:           1,
		TopologyKey:       corev1.LabelHostname,
		WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector:     s.selector(),
	}}
}
