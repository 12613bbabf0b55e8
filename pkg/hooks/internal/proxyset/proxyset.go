// Package proxyset is the one runner of every kind that runs proxies: their Pods, Secrets, RBAC and
// class, their keys and devices, and their clean-up. A kind's controller adds only what its proxies
// carry, and what it reports.
//
// Each step of a sync takes the value that the one before returned:
//
//  1. [Runner.Observe] gathers a [Set] from a [Spec] and the request.
//  2. [Runner.Prepare] chooses the class, and sees to the keys and devices, which is the only I/O.
//     If it returns a problem, the answer is [Set.Refuse].
//  3. The controller decides on a [Plan].
//  4. [Runner.Run] turns the plan into a [Result].
//
// A finalize hook passes the Set to [Runner.Finalize].
package proxyset

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

// Kind holds the words in which one kind of parent speaks of its set.
type Kind struct {
	// Noun is what messages call the parent, and Description says which sort it is.
	Noun, Description string
	// Condition, if set, is the kind's own condition that says the same as Ready.
	Condition string
	// Ready, Creating, Invalid and Deleting are its reasons for those states.
	Ready, Creating, Invalid, Deleting string
	// NoEndpoints is its reason for a lack of static endpoints. A kind without one ignores those of a class.
	NoEndpoints string
	// TakesProbes says that a class may set its proxies' probes.
	TakesProbes bool
}

// Spec is what a parent asks for.
type Spec struct {
	workload.Shape
	Kind   Kind
	Parent conditions.Subject
	// Status is what the parent's status records.
	Status tailscale.SetStatus
	// TailnetName is empty for the syncer's own tailnet, and ClassName for no ProxyClass.
	TailnetName, ClassName string
	// UnsuitedClass, if set, says why a valid class does not suit this parent.
	UnsuitedClass func(tailscale.ProxyClassSpec) error
	// Tags are those that the devices should have, sorted.
	Tags []string
	// Hostname returns the name that a replica asks for on the tailnet.
	Hostname func(ordinal int) string
	// ListsDevice is [identity.Observed.Lists].
	ListsDevice func(tailnet.Device) bool
	// TakingOver leaves the Pods and their devices exactly as they were found.
	TakingOver bool
	// LocalData says that a restart would erase the Pods' data.
	LocalData bool
}

// TagsOr returns a parent's tags or, if it has none, the defaults, as [Spec] wants them.
func TagsOr(tags, defaults []string) []string {
	if len(tags) == 0 {
		tags = defaults
	}
	return slices.Compact(slices.Sorted(slices.Values(tags)))
}

// Size returns how many replicas the set should have now.
func (s Spec) Size() int {
	if s.Parent.GetDeletionTimestamp() != nil {
		return 0
	}
	return min(s.Replicas, workload.MaxReplicas)
}

// CheckHostnames says why the tailnet could not give the devices their names.
func (s Spec) CheckHostnames() error {
	if last := s.Hostname(max(s.Replicas-1, 0)); len(last) > validation.DNS1123LabelMaxLength {
		return fmt.Errorf("the device name %s is longer than 63 characters; set a shorter spec.hostnamePrefix", last)
	}
	return nil
}

// Set is a set of proxies as one request shows it. No step changes the Set that it is given.
type Set struct {
	Spec
	Inventory
	// Known are the replicas that the set has, should have, or has yet to clean up after, by ordinal.
	Known   Replicas
	Tailnet tailnets.Tailnet
	Now     time.Time

	// misplaced says that Namespace is not the one that the syncer was given.
	misplaced *v1alpha1.Problem
	strategy  applyStrategy
	// manages reports whether the controller may return a kind of child.
	manages func(schema.GroupVersionResource) bool
}

// Wanted returns the replicas that are within the set's size.
func (s Set) Wanted() Replicas { return s.Known[:s.Size()] }

// States returns what the known replicas say about themselves, by ordinal.
func (s Set) States() []*replica.Replica { return s.Known.states() }

// MayGrow reports whether the set is known to be written by server-side apply, and so may be given auth keys.
func (s Set) MayGrow() bool { return s.strategy == serverSideApply }

// Refusal says why a parent cannot be acted on: the stock operator still has it, or its spec has one of some errors.
func (s Set) Refusal(errs ...error) *v1alpha1.Problem {
	problem := notTakenOver(s.Spec, s.Related.Children)
	if err := cmp.Or(errs...); problem == nil && err != nil {
		return v1alpha1.Problemf(s.Kind.Invalid, "%v", err)
	}
	return problem
}

// Frozen says why going on would lose the devices, or returns nil. They may be in another namespace than the
// syncer's. Or the parent was restored before its state Secrets, and a restore would skip the empty ones that we made.
func (s Set) Frozen() *v1alpha1.Problem {
	end := v1alpha1.RestoreEnds(s.Parent, s.Now)
	if s.misplaced != nil || end.IsZero() {
		return s.misplaced
	}
	for _, r := range s.Wanted() {
		if r.stateSecret == nil {
			return v1alpha1.Problemf(reasons.AwaitingRestore,
				"waiting for Secret %s/%s to be restored; without it, the replica becomes a new device at %s",
				s.Namespace, r.Name, end.UTC().Format(time.RFC3339))
		}
	}
	return nil
}

// Abandoned reports whether the Pods will outlive their deleted parent, and so
// need their devices: they were orphaned on purpose, or never were its own.
func (s Set) Abandoned() bool {
	if slices.Contains(s.Parent.GetFinalizers(), metav1.FinalizerOrphanDependents) {
		return true
	}
	return s.Running() == nil && s.Related.StatefulSets.Get(s.Namespace, s.Name) != nil
}

// identities returns what the tailnet is to be brought in line with.
func (s Set) identities() identity.Observed {
	observed := identity.Observed{
		Name: s.Parent.GetName(), UID: s.Parent.GetUID(),
		Recorded: s.Status.Identities, Logins: s.Status.Logins, Conditions: s.Status.Conditions,
		Hostname: s.Hostname, Tags: s.Tags, Lists: s.ListsDevice,
		TakingOver: s.TakingOver && s.Parent.GetDeletionTimestamp() == nil,
		NoKeys:     !s.MayGrow(),
		Silent:     s.Mode == workload.Recorder,
	}
	for _, r := range s.Known {
		observed.Replicas = append(observed.Replicas, r.Member)
	}
	return observed
}
