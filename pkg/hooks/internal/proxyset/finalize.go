package proxyset

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// Abandoned reports whether the Pods will outlive their deleted parent, and so
// need their devices: they were orphaned on purpose, or never were its own.
func (s Set) Abandoned() bool {
	if slices.Contains(s.Parent.GetFinalizers(), metav1.FinalizerOrphanDependents) {
		return true
	}
	return s.Running() == nil && s.Related.StatefulSets.Get(s.Namespace, s.Name) != nil
}

// TearDown stops the Pods of a deleted parent. It is done, and has no problem,
// once their devices are deleted and the parent is waiting for nothing else.
//
// Until then it keeps what a stopping Pod needs. It creates nothing: foreground
// deletion may have removed it all already.
func (s Set) TearDown(identities identity.Outcome, waiting *v1alpha1.Problem) Part {
	part := Part{Problem: cmp.Or(identities.DeleteProblem, s.awaitPods(), waiting), Due: identities.Due}
	if part.Problem == nil {
		return part
	}
	part.Objects = s.keepSupport()
	for _, r := range s.Present(identities.Identities) {
		part.Objects = append(part.Objects, s.keepSecrets(r.stateSecret, r.configSecret)...)
	}
	return part
}

func (s Set) awaitPods() *v1alpha1.Problem {
	for _, r := range s.Known {
		if r.Stage != identity.Gone {
			return v1alpha1.Problemf(s.Parent.Deleting, "waiting for Pod %s/%s to stop", s.Namespace, r.Name)
		}
	}
	return nil
}
