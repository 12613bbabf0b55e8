package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
