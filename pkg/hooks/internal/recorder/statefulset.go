package recorder

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// annotationPodSpec has a digest of what the Recorder asked of its Pods when the
// StatefulSet was last written. One that the stock operator wrote has none.
const annotationPodSpec = "tailsyncer.dev/pod-spec"

// statefulSet returns a Recorder's StatefulSet, and says where it is not as the spec asks.
func statefulSet(spec tailscale.RecorderSpec, set proxyset.Prepared) (*appsv1.StatefulSet, []*v1alpha1.Problem) {
	running, selector, digest := set.Running(), set.Labels, podDigest(spec)
	if running != nil && running.Spec.Selector != nil {
		selector = running.Spec.Selector.MatchLabels
	}
	var inherited proxyset.Inheritance
	if running != nil && spec.StatefulSet.Pod.Container.Image == "" {
		inherited = proxyset.Inherit(set.Set, running.Annotations[annotationPodSpec] == "")
	}
	set.Image = cmp.Or(inherited.Image, set.Image)
	wanted := &appsv1.StatefulSet{
		TypeMeta: webhook.TypeMeta(appsv1.SchemeGroupVersion, "StatefulSet"),
		ObjectMeta: metav1.ObjectMeta{
			Name: set.Name, Namespace: set.Namespace,
			Labels:      labels.Merge(spec.StatefulSet.Labels, set.Labels),
			Annotations: labels.Merge(spec.StatefulSet.Annotations, labels.Set{annotationPodSpec: digest}),
		},
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(set.Startable(nil))), //nolint:gosec // It is at most workload.MaxReplicas.
			Selector: &metav1.LabelSelector{MatchLabels: selector},
			Template: podTemplate(spec, set.Spec, selector, set.Tailnet.LoginServer),
		},
	}
	delete(wanted.Labels, names.LabelControllerUID)
	warnings := append(fixedLabels(spec.StatefulSet.Pod.Labels, selector, set.Labels), inherited.Note(wanted)...)

	if spec.Storage.S3 != nil {
		return wanted, warnings
	}
	// Local recordings end with the Pod, so only the user's own edit may replace it.
	fresh, changes := wanted.Spec.Template, workload.NoteTemplate(wanted, running)
	if running == nil || !slices.Contains([]string{"", digest}, running.Annotations[annotationPodSpec]) {
		return wanted, warnings
	}
	delete(wanted.Annotations, workload.AnnotationTemplate)
	if asked, noted := running.Annotations[workload.AnnotationTemplate]; noted {
		wanted.Annotations[workload.AnnotationTemplate] = asked
	}
	if keepPod(&wanted.Spec, running); changes && !unapplied.Covers(&wanted.Spec.Template, &fresh) {
		warnings = append(warnings, v1alpha1.Problemf(reasons.RestartWithheld,
			"Pod %s/%s-0 is not as a new one would be, and a restart would erase its recordings; "+
				"to replace it, change anything under spec.statefulSet.pod", set.Namespace, set.Name))
	}
	return wanted, warnings
}

func podDigest(spec tailscale.RecorderSpec) string {
	spec.Tags, spec.StatefulSet.Labels, spec.StatefulSet.Annotations, spec.StatefulSet.Pod.ServiceAccount.Annotations = nil, nil, nil, nil
	text, _ := json.Marshal(spec) // It was decoded from JSON.
	return names.Digest(12, string(text))
}

// keepPod gives a StatefulSet the template of the one that runs. If that has a
// variable twice it cannot be applied as it is, so a partition spares the Pod.
func keepPod(wanted *appsv1.StatefulSetSpec, running *appsv1.StatefulSet) {
	wanted.Template = *running.Spec.Template.DeepCopy()
	partitioned := workload.Partition(running) > 0
	for i, container := range wanted.Template.Spec.Containers {
		env := lastOfEachName(container.Env)
		wanted.Template.Spec.Containers[i].Env, partitioned = env, partitioned || len(env) < len(container.Env)
	}
	if partitioned {
		wanted.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
	}
}

// fixedLabels warns of the Pod labels that the stock operator put in the selector, which cannot change.
func fixedLabels(wanted, selector, own map[string]string) (warnings []*v1alpha1.Problem) {
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if own[key] == "" && wanted[key] != selector[key] {
			warnings = append(warnings, v1alpha1.Problemf(reasons.FieldIgnored,
				"spec.statefulSet.pod.labels: %s stays %q, because the StatefulSet selects by it; to change it, delete the StatefulSet",
				key, selector[key]))
		}
	}
	return warnings
}
