package apiserver

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// emptyingFinalizer stands for the spec.finalizers that keep a Namespace until it is empty.
const emptyingFinalizer = "kubernetes"

// Delete removes an object, or marks it as terminating if it has to wait.
func (s *Server) Delete(key Key, options metav1.DeleteOptions) error {
	old := s.Get(key)
	if old == nil {
		return notFound(key)
	}
	if wanted := options.Preconditions; wanted != nil &&
		(*cmp.Or(wanted.UID, &old.UID) != old.UID || *cmp.Or(wanted.ResourceVersion, &old.ResourceVersion) != old.ResourceVersion) {
		return conflict(key)
	}

	draft := old.Draft()
	draft.Finalizers = finalizersFor(old, options.PropagationPolicy)
	grace := gracePeriod(old, options)
	if old.Terminating() {
		grace = min(grace, *old.DeletionGracePeriodSeconds)
	} else {
		draft.DeletionTimestamp = &metav1.Time{Time: s.timestamp().Add(time.Duration(grace) * time.Second)}
		if draft.Generation > 0 {
			draft.Generation++
		}
	}
	draft.DeletionGracePeriodSeconds = &grace
	s.replace(old, draft)
	return nil
}

func finalizersFor(object *Object, policy *metav1.DeletionPropagation) []string {
	finalizers := slices.Clone(object.Finalizers)
	if object.Resource == Namespaces && !object.Terminating() {
		finalizers = append(finalizers, emptyingFinalizer)
	}
	if policy == nil {
		return finalizers
	}
	finalizers = slices.DeleteFunc(finalizers, func(name string) bool {
		return name == metav1.FinalizerDeleteDependents || name == metav1.FinalizerOrphanDependents
	})
	switch *policy {
	case metav1.DeletePropagationForeground:
		return append(finalizers, metav1.FinalizerDeleteDependents)
	case metav1.DeletePropagationOrphan:
		return append(finalizers, metav1.FinalizerOrphanDependents)
	default:
		return finalizers
	}
}

// gracePeriod is zero but for a Pod on a node, which stays until its kubelet deletes it again.
func gracePeriod(object *Object, options metav1.DeleteOptions) int64 {
	if object.Resource != Pods || object.Field("spec", "nodeName") == nil {
		return 0
	}
	seconds, set := object.Field("spec", "terminationGracePeriodSeconds").(int64)
	if !set {
		seconds = corev1.DefaultTerminationGracePeriodSeconds
	}
	return *cmp.Or(options.GracePeriodSeconds, &seconds)
}
