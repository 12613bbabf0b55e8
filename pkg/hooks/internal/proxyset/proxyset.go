// Package proxyset is the core of every controller that runs proxies: their Pods,
// Secrets, RBAC and class, their keys and devices, and their clean-up. A
// controller adds only what its proxies carry, and what it reports.
//
// A sync is steps that take and return values:
//
//  1. [Observe] the set, which takes in what an earlier parent of its name left.
//  2. [Set.Frozen], [Set.ChooseClass], and look for a [Set.Collision]. If
//     there is no way on, answer with [Set.KeepAll].
//  3. Reconcile [Set.Identities], which is the only I/O.
//  4. Plan the traffic, and ask for [Set.Objects].
//  5. Turn the parts into an [Set.Answer].
package proxyset

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// Spec is what a parent asks for.
type Spec struct {
	workload.Set
	Parent Parent
	// Tags are those that the devices should have, sorted.
	Tags []string
	// Hostname returns the name that a replica asks for on the tailnet.
	Hostname func(ordinal int) string
	// TakingOver leaves the Pods and their devices exactly as they were found.
	TakingOver bool
	// Silent says that the program may never ask for a key, and KeepsPods that a restart would erase its data.
	Silent, KeepsPods bool

	// misplaced says that Namespace is not the one that the syncer was given.
	misplaced *v1alpha1.Problem
}

// Parent is the object that a set belongs to, and the words for it.
type Parent struct {
	conditions.Subject
	// Conditions, Identities and Logins are those in its status.
	Conditions []metav1.Condition
	Identities []tailscale.Identity
	Logins     []tailscale.Login
	// Noun is what messages call it, and Description says which sort it is.
	Noun, Description string
	// Creating, Invalid and Deleting are its kind's reasons for those states.
	Creating, Invalid, Deleting string
	// NoEndpoints is its reason for a lack of static endpoints. A kind without one does not have them.
	NoEndpoints string
}

// Set is a set of proxies as one request shows it.
type Set struct {
	Spec
	Children Children
	Related  Related
	// Known are the replicas that the set has, should have, or has yet to clean
	// up after, by ordinal.
	Known []Replica
	Now   time.Time

	// adopted are the children that are not yet the parent's in the cluster.
	adopted Children
	// copies are the answers that give users their copies back.
	copies []metav1.Object
	// defaultApply says that Metacontroller does not use server-side apply, or did not until now.
	defaultApply bool
	// passedOver is the image that the set would have, if it did not keep the stock operator's.
	passedOver string
}

// Observe returns a set that has no class yet.
func Observe(spec Spec, children Children, related Related, now time.Time) Set {
	set := Set{Spec: spec.inItsNamespace(children), Related: related, Now: now}
	set.Children, set.copies = set.withoutCopies(children)
	set.Children, set.adopted = set.withOrphans()
	if set.defaultApply = set.appliedByDefault(); set.defaultApply {
		set.Replicas = set.withoutGrowth()
	}
	set.Known = set.observeReplicas()
	return set
}

// Running returns the StatefulSet that exists, or nil.
func (s Set) Running() *appsv1.StatefulSet { return s.Children.StatefulSets.Get(s.Namespace, s.Name) }

// Size returns how many replicas the set should have now.
func (s Set) Size() int {
	if s.Parent.GetDeletionTimestamp() != nil {
		return 0
	}
	return min(s.Replicas, workload.MaxReplicas)
}

// Identities returns what the tailnet is to be brought in line with.
func (s Set) Identities() identity.Set {
	set := identity.Set{
		Name:        s.Parent.GetName(),
		UID:         s.Parent.GetUID(),
		Hostname:    s.Hostname,
		Recorded:    s.Parent.Identities,
		Logins:      s.Parent.Logins,
		Tags:        s.Tags,
		KeepDevices: s.TakingOver && s.Parent.GetDeletionTimestamp() == nil,
		NoKeys:      !s.MayGrow(),
		Silent:      s.Silent,
		Told:        s.Parent.Conditions,
	}
	for _, proxy := range s.Known {
		set.Replicas = append(set.Replicas, proxy.Replica)
	}
	return set
}
