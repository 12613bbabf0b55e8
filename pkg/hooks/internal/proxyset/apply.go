package proxyset

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Metacontroller's default apply copies each child into an annotation, which would show an auth
// key to all who may read metadata. That annotation is also the only sign of the strategy:
//
//  1. A new set gets its first children with no key in them.
//  2. It gets keys once it sees a child, and none has the annotation.
//
// Server-side apply removes the annotation from each child that it is asked to update.

// annotationAdopted is on an orphan for the one write that adopts it. That write leaves the
// default apply's annotation, and Metacontroller would skip a second one that was the same.
const annotationAdopted = "tailsyncer.dev/adopted"

// witnesses returns the children that show the strategy. Every set has one of them from its first sync on.
func (c Children) witnesses() []metav1.Object {
	return slices.Concat(objectsOf(c.Secrets), objectsOf(c.ServiceAccounts), objectsOf(c.Roles), objectsOf(c.StatefulSets))
}

// appliedByDefault includes the orphans, which the default apply never makes children.
func (s Set) appliedByDefault() bool {
	witnesses := s.Children.witnesses()
	if len(witnesses) == 0 && s.madeByBinder() {
		return webhook.AppliedByDefault(s.Parent)
	}
	return slices.ContainsFunc(witnesses, webhook.AppliedByDefault)
}

// madeByBinder reports whether the parent is itself a child, and so shows the strategy from its first sync on.
func (s Set) madeByBinder() bool {
	return s.Parent.GroupVersionKind().Kind == kinds.DedicatedProxy.Name
}

// MayGrow reports whether the set is known to be written by server-side apply, and so may be given auth keys.
func (s Set) MayGrow() bool {
	return !s.defaultApply && (s.madeByBinder() || len(s.Children.witnesses()) > len(s.adopted.witnesses()))
}

// withoutGrowth returns how many replicas the set may have under the default apply.
func (s Set) withoutGrowth() int {
	count := max(s.scale(), 1)
	for _, recorded := range s.Parent.Identities {
		count = max(count, recorded.Replica+1)
	}
	return min(s.Replicas, count)
}

// ApplyProblem tells a set under the default apply which flag to set.
func (s Set) ApplyProblem() *v1alpha1.Problem {
	if !s.defaultApply {
		return nil
	}
	return v1alpha1.Problemf(reasons.NeedsServerSideApply,
		"Metacontroller's default apply would copy auth keys into annotations, so this %s keeps the replicas that run, and no other can log in; "+
			"start Metacontroller with --apply-strategy=server-side-apply", s.Parent.Noun)
}

// markAdopted gives [annotationAdopted] to the orphans of an answer that the default apply wrote.
func (s Set) markAdopted(answer []metav1.Object) {
	for _, orphan := range s.adopted.witnesses() {
		for _, child := range answer {
			if webhook.AppliedByDefault(orphan) && child.GetName() == orphan.GetName() && kindOf(child) == kindOf(orphan) {
				child.SetAnnotations(labels.Merge(child.GetAnnotations(), labels.Set{annotationAdopted: "true"}))
			}
		}
	}
}
