package proxyset

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// isOrphan reports whether an object was the child of an earlier parent of this
// name: one that was deleted with --cascade=orphan, or that a backup has.
// The stock operator's objects have no controller's label, and wait for a takeover.
// A TLS Secret may have the set's labels, but is the binder's to hand on.
func (s Set) isOrphan(object metav1.Object) bool {
	has := labels.Set(object.GetLabels())
	if former := has[names.LabelControllerUID]; former == "" || former == string(s.Parent.GetUID()) || has.Has(names.LabelBinder) ||
		metav1.GetControllerOfNoCopy(object) != nil || object.GetDeletionTimestamp() != nil {
		return false
	}
	// These two kinds of Service have other labels than the rest.
	isRoute := s.Labels[names.LabelParentType] == names.ParentTypeGroup && has[names.LabelProxyGroup] == s.Name
	return labels.SelectorFromValidatedSet(s.Labels).Matches(has) || isRoute || object.GetName() == s.MetricsName()
}

// adopts reports whether returning an object will make it a child.
func (s Set) adopts(object metav1.Object) bool {
	return s.Parent.GetDeletionTimestamp() == nil && s.isOrphan(object)
}

// withOrphans returns the children with those that are to be adopted, and those alone.
func (s Set) withOrphans() (all, adopted Children) {
	all = s.Children
	all.StatefulSets, adopted.StatefulSets = adopt(s, all.StatefulSets, s.Related.StatefulSets)
	all.Secrets, adopted.Secrets = adopt(s, all.Secrets, s.Related.Secrets)
	all.ConfigMaps, adopted.ConfigMaps = adopt(s, all.ConfigMaps, s.Related.ConfigMaps)
	all.ServiceAccounts, adopted.ServiceAccounts = adopt(s, all.ServiceAccounts, s.Related.ServiceAccounts)
	all.Roles, adopted.Roles = adopt(s, all.Roles, s.Related.Roles)
	all.RoleBindings, adopted.RoleBindings = adopt(s, all.RoleBindings, s.Related.RoleBindings)
	all.Services, adopted.Services = adopt(s, all.Services, s.Related.Services)
	all.DisruptionBudgets, adopted.DisruptionBudgets = adopt(s, all.DisruptionBudgets, s.Related.DisruptionBudgets)
	all.NetworkPolicies, adopted.NetworkPolicies = adopt(s, all.NetworkPolicies, s.Related.NetworkPolicies)
	return all, adopted
}

func adopt[T any, P object[T]](s Set, children, related webhook.Set[T]) (all, adopted webhook.Set[T]) {
	for key, candidate := range related {
		if s.adopts(P(candidate)) {
			copied := P(new(*candidate))
			copied.SetLabels(labels.Merge(copied.GetLabels(), labels.Set{names.LabelControllerUID: string(s.Parent.GetUID())}))
			mak.Set(&adopted, key, (*T)(copied))
		}
	}
	if adopted == nil {
		return children, nil
	}
	all = maps.Clone(adopted)
	maps.Copy(all, children)
	return all, adopted
}

// unwantedOrphans returns the orphans that an answer lacks. Metacontroller
// deletes only children, so they are adopted first, and left out next time.
func (s Set) unwantedOrphans(answer []metav1.Object) []metav1.Object {
	s.Children = s.adopted
	return slices.DeleteFunc(s.KeepAll(), func(orphan metav1.Object) bool {
		return slices.ContainsFunc(answer, func(child metav1.Object) bool {
			return child.GetName() == orphan.GetName() && kindOf(child) == kindOf(orphan)
		})
	})
}

// Frozen says why going on would lose the devices, or returns nil. They may be in another
// namespace than the syncer's. Or the parent was restored before its state Secrets, and a restore skips what exists.
func (s Set) Frozen() *v1alpha1.Problem {
	if s.misplaced != nil || s.restoreEnds().IsZero() {
		return s.misplaced
	}
	for _, r := range s.Wanted() {
		if r.stateSecret == nil {
			return v1alpha1.Problemf(reasons.AwaitingRestore, "waiting for Secret %s/%s to be restored; without it, the replica becomes a new device at %s",
				s.Namespace, r.Name, s.restoreEnds().UTC().Format(time.RFC3339))
		}
	}
	return nil
}

func (s Set) restoreEnds() time.Time { return v1alpha1.RestoreEnds(s.Parent, s.Now) }
