package workload

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// AnnotationTemplate holds a digest of the Pod template that was last asked of a StatefulSet.
const AnnotationTemplate = "tailsyncer.dev/pod-template"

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
	// WireGuardPort is where NodePort Services send traffic, if there are any.
	WireGuardPort int32
	// BootConfig is a digest of what the proxies cannot reload, if anything.
	BootConfig string
}

// StatefulSet returns the set's StatefulSet. Its immutable fields are those of the one that runs.
func (s Shape) StatefulSet(rollout Rollout) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		TypeMeta:   webhook.TypeMeta(appsv1.SchemeGroupVersion, "StatefulSet"),
		ObjectMeta: s.Meta(s.Name),
		Spec: appsv1.StatefulSetSpec{
			Replicas:            new(int32(rollout.Replicas)), //nolint:gosec // It comes from an int32.
			Selector:            s.selector(),
			ServiceName:         s.ServiceName,
			PodManagementPolicy: s.podManagement(rollout.Current),
			MinReadySeconds:     minReadySeconds,
			Template:            s.podTemplate(rollout),
		},
	}
	set.Labels = s.Class.StatefulSet.Labels.With(set.Labels)
	delete(set.Labels, names.LabelControllerUID)
	set.Annotations = maps.Clone(s.Class.StatefulSet.Annotations)
	class, _ := json.Marshal(s.Class) // It was decoded from JSON.
	mak.Set(&set.Annotations, annotationClass, string(class))
	return set
}

// podManagement is Parallel where it can be, so that a Pod that is stuck on a lost Node
// does not keep the other replicas from being made again.
func (s Shape) podManagement(current *appsv1.StatefulSet) appsv1.PodManagementPolicyType {
	switch {
	case current != nil:
		return cmp.Or(current.Spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	case s.Single:
		return appsv1.OrderedReadyPodManagement
	default:
		return appsv1.ParallelPodManagement
	}
}

// Hold keeps an OrderedReady StatefulSet from replacing its next Pod, for a time.
func Hold(set *appsv1.StatefulSet) { set.Spec.MinReadySeconds = heldReadySeconds }

// NoteTemplate records a StatefulSet's Pod template in an annotation, and reports whether the
// current one, which may be nil, was asked for another. Defaults and policies change the template itself.
func NoteTemplate(set, current *appsv1.StatefulSet) (changes bool) {
	template, _ := json.Marshal(set.Spec.Template) // A Kubernetes type always marshals.
	digest := names.Digest(12, string(template))
	mak.Set(&set.Annotations, AnnotationTemplate, digest)
	return current == nil || current.Annotations[AnnotationTemplate] != digest
}

// Partition returns the first ordinal whose Pod a StatefulSet may replace.
func Partition(set *appsv1.StatefulSet) int {
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil {
		return int(ptr.Deref(update.Partition, 0))
	}
	return 0
}

// SetPartition is the reverse of [Partition].
func SetPartition(set *appsv1.StatefulSet, ordinal int) {
	set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{
		Type:          appsv1.RollingUpdateStatefulSetStrategyType,
		RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(ordinal))}, //nolint:gosec // At most MaxReplicas.
	}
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
func (s Shape) configSlots(rollout Rollout) int {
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

// DisruptionBudget lets node drains take one replica at a time, even the only one, besides some
// that are broken. With onlyServing, a Pod counts as available only if it has [names.LabelServing].
func (s Shape) DisruptionBudget(onlyServing bool, broken int) *policyv1.PodDisruptionBudget {
	selector := s.selector()
	if onlyServing {
		selector.MatchLabels = labels.Merge(selector.MatchLabels, labels.Set{names.LabelServing: "true"})
	}
	return &policyv1.PodDisruptionBudget{
		TypeMeta:   webhook.TypeMeta(policyv1.SchemeGroupVersion, "PodDisruptionBudget"),
		ObjectMeta: s.Meta(s.Name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   selector,
			MaxUnavailable:             new(intstr.FromInt(1 + broken)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}

func (s Shape) spread() []corev1.TopologySpreadConstraint {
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

// affinity adds a preference for separate zones, unless the class places the replicas itself. A second
// spread constraint would not do: the scheduler ignores both on a Node that has no zone.
//
// The preference alone is not worth a rollout, so Pods without it get it with their next image.
func (s Shape) affinity(current *appsv1.StatefulSet) *corev1.Affinity {
	class := s.Class.StatefulSet.Pod
	if s.Single || len(class.TopologySpreadConstraints) > 0 || hasAntiAffinity(class.Affinity) {
		return class.Affinity
	}
	if s.keepsImage(current) && !hasAntiAffinity(current.Spec.Template.Spec.Affinity) {
		return class.Affinity
	}
	affinity := cmp.Or(class.Affinity.DeepCopy(), &corev1.Affinity{})
	affinity.PodAntiAffinity = &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
		Weight:          100,
		PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelTopologyZone, LabelSelector: s.selector()},
	}}}
	return affinity
}

func hasAntiAffinity(affinity *corev1.Affinity) bool {
	return affinity != nil && affinity.PodAntiAffinity != nil
}
