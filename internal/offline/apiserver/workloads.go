package apiserver

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func admitDeployment(w *write, deployment *appsv1.Deployment) {
	deployment.Spec.Replicas = cmp.Or(deployment.Spec.Replicas, new(int32(1)))
	admitSelector(w, deployment.Spec.Selector, deployment.Spec.Template.Labels)
}

// admitSelector checks a workload's selector, which cannot change, against its Pods' labels.
func admitSelector(w *write, written *metav1.LabelSelector, podLabels map[string]string) {
	path := field.NewPath("spec")
	w.refuse(metavalidation.ValidateLabels(podLabels, path.Child("template", "metadata", "labels"))...)
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil || selector.Empty() || !selector.Matches(labels.Set(podLabels)) {
		w.refuse(field.Invalid(path.Child("selector"), written, "must match the template's labels"))
		return
	}
	w.keep(Encode(written), "spec", "selector")
}

// PodReady reports whether a Pod, which may be nil, is ready and staying.
func (o *Object) PodReady() bool {
	if o == nil || o.Terminating() {
		return false
	}
	conditions, _ := o.Field("status", "conditions").([]any)
	return slices.ContainsFunc(conditions, func(item any) bool {
		condition, _ := item.(Fields)
		return condition["type"] == string(corev1.PodReady) && condition["status"] == string(corev1.ConditionTrue)
	})
}
