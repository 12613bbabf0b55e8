package v1alpha1

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// anchor returns an owner reference to kube-system, which is never deleted.
// The garbage collector spares an object while any of its owners is left, so one
// with this anchor outlives its controller, and can be adopted by the next.
//
// A restore drops the anchor or leaves it stale, which is how a restored object is known.
func anchor(clusterID types.UID) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: metav1.NamespaceSystem, UID: clusterID}
}

// AnchorOf returns the cluster that an object is anchored to, or "".
func AnchorOf(object metav1.Object) types.UID {
	owners := object.GetOwnerReferences()
	i := slices.IndexFunc(owners, func(owner metav1.OwnerReference) bool {
		return owner.Kind == "Namespace" && owner.Name == metav1.NamespaceSystem
	})
	if i < 0 {
		return ""
	}
	return owners[i].UID
}

// Owners returns the anchor, if the cluster is known, and then the other references.
func Owners(clusterID types.UID, others ...metav1.OwnerReference) []metav1.OwnerReference {
	if clusterID == "" {
		return others
	}
	return append([]metav1.OwnerReference{anchor(clusterID)}, others...)
}

// ControllerReference returns the reference by which the VIPService owns its TLS Secret.
func (v *VIPService) ControllerReference() metav1.OwnerReference {
	return *metav1.NewControllerRef(v, GroupVersion.WithKind("VIPService"))
}

const (
	// labelRestored is on every object that Velero restores.
	labelRestored = "velero.io/restore-name"
	// restorePatience is how long after an object its Secrets may still be restored.
	restorePatience = 5 * time.Minute
)

// RestoreEnds is zero unless the restore that made an object may still be under way.
// A restore skips what exists, so until then no Secret that it may bring is made.
func RestoreEnds(object metav1.Object, now time.Time) time.Time {
	end := object.GetCreationTimestamp().Add(restorePatience)
	if object.GetLabels()[labelRestored] == "" || !now.Before(end) {
		return time.Time{}
	}
	return end
}
