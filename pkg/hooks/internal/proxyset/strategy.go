package proxyset

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// applyStrategy is how Metacontroller writes a set's children.
//
// Its default apply copies each child into an annotation, which would show an auth key to all
// who may read metadata. That annotation is also the only sign of the strategy:
//
//  1. A new set gets its first children with no key in them.
//  2. It gets keys once it sees a child, and none has the annotation.
//
// Server-side apply removes the annotation from each child that it is asked to update.
type applyStrategy int

const (
	unknownApply applyStrategy = iota
	defaultApply
	serverSideApply
)

func strategyOf(in Inventory) applyStrategy {
	// A DedicatedProxy is itself a child, and so shows the strategy from its first sync on.
	core, isChild := in.Children.core(), in.parent.GroupVersionKind().Kind == kinds.DedicatedProxy.Name
	switch {
	case slices.ContainsFunc(core, webhook.AppliedByDefault), len(core) == 0 && isChild && webhook.AppliedByDefault(in.parent):
		return defaultApply
	case isChild, len(core) > len(in.orphans.core()): // An orphan may be from before a change of strategy.
		return serverSideApply
	default:
		return unknownApply
	}
}

// problem tells a set under the default apply which flag to set.
func (a applyStrategy) problem(noun string) *v1alpha1.Problem {
	if a != defaultApply {
		return nil
	}
	return v1alpha1.Problemf(reasons.NeedsServerSideApply,
		"Metacontroller's default apply would copy auth keys into annotations, so this %s keeps the replicas that run, "+
			"and no other can log in; start Metacontroller with --apply-strategy=server-side-apply", noun)
}

// replicasInUse returns how many replicas a set may have under the default apply: those that run or have a device, and at least one.
func replicasInUse(scale int, identities []tailscale.Identity) int {
	count := max(scale, 1)
	for _, recorded := range identities {
		count = max(count, recorded.Replica+1)
	}
	return count
}

// annotationAdopted is on an orphan for the one write that adopts it. That write leaves the
// default apply's annotation, and Metacontroller would skip a second one that was the same.
const annotationAdopted = "tailsyncer.dev/adopted"

// markAdopted gives [annotationAdopted] to the children that are orphans which the default apply wrote.
func markAdopted(children []metav1.Object, orphans Children) {
	for _, orphan := range orphans.core() {
		for _, child := range children {
			if webhook.AppliedByDefault(orphan) && sameObject(child, orphan) {
				child.SetAnnotations(labels.Merge(child.GetAnnotations(), labels.Set{annotationAdopted: "true"}))
			}
		}
	}
}
