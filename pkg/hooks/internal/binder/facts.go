package binder

import (
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

// records are what claims have been granted.
type records struct {
	VIPServices      webhook.Set[v1alpha1.VIPService]     `json:"VIPService.tailsyncer.dev/v1alpha1"`
	EgressRoutes     webhook.Set[v1alpha1.EgressRoute]    `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
	DedicatedProxies webhook.Set[v1alpha1.DedicatedProxy] `json:"DedicatedProxy.tailsyncer.dev/v1alpha1"`
}

// facts are what one sync of the Binder or of a Shard knows. No step changes them.
type facts struct {
	settings     settings.Settings
	now          time.Time
	owner        owner
	records      records
	groups       groups
	rules        policy.Rules
	namespaces   namespaces
	reservations reservations

	// classes are known only to the Binder.
	classes webhook.Set[kinds.Object]

	// The rest are known only to a Shard.
	view view
	// reserving are the reservations that it has asked the Binder for.
	reserving reservations
	// restoring lists the VIPServices that someone deleted, and remade stands in for those that have gone.
	restoring []v1alpha1.Restoration
	remade    webhook.Set[v1alpha1.VIPService]
}

// followUp gathers what the steps of a sync leave for later.
type followUp struct {
	now time.Time
	// wait is the time until the next deadline, or zero.
	wait time.Duration
	// reserve has the reservations that are to be stored.
	reserve reservations
}

func newFollowUp(now time.Time) *followUp { return &followUp{now: now, reserve: reservations{}} }

// waitUntil reports whether a deadline is still ahead, and asks for a sync at that time.
func (f *followUp) waitUntil(deadline time.Time) bool {
	left := deadline.Sub(f.now)
	if left > 0 && (f.wait == 0 || left < f.wait) {
		f.wait = max(left, time.Millisecond)
	}
	return left > 0
}

// owner is the Binder or a Shard, as its children refer to it.
type owner struct {
	// clusterID is the UID of kube-system, if that is in view.
	clusterID types.UID
	id        string
	reference metav1.OwnerReference
	labels    map[string]string
}

// newOwner's reference does not block the parent's deletion. A deleted record may
// be waiting for the next parent, which cannot come until this one has gone.
func newOwner(parent metav1.Object, kind *kinds.Kind, clusterID types.UID, selector map[string]string) owner {
	reference := metav1.NewControllerRef(parent, kind.GroupVersion.WithKind(kind.Name))
	reference.BlockOwnerDeletion = nil
	id := ownerID(parent)
	own := labels.Set{names.LabelBinder: v1alpha1.BinderName, names.LabelBinderID: id}
	return owner{clusterID, id, *reference, labels.Merge(selector, own)}
}

// ownerID is the value of names.LabelBinderID. A record with another is no child until the garbage collector has
// taken its earlier owner off it. Meanwhile it is sent as a related object, so that its hostname or its ports do not look free.
func ownerID(parent metav1.Object) string { return names.Digest(8, string(parent.GetUID())) }

// recordMeta labels a child for its parent's selector, and lets it outlive the parent.
func (o owner) recordMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: maps.Clone(o.labels), OwnerReferences: v1alpha1.Owners(o.clusterID, o.reference)}
}

// besides returns the owners of an object that this parent writes and another controls.
// Metacontroller would make the parent a second controller if it were not listed.
func (o owner) besides(controller metav1.OwnerReference) []metav1.OwnerReference {
	plain := o.reference
	plain.Controller = new(false)
	return []metav1.OwnerReference{controller, plain}
}

// restored reports whether a stored object came from a backup. That can be told only until it has been written.
func (o owner) restored(object metav1.Object) bool {
	return object.GetUID() != "" && o.clusterID != "" && v1alpha1.AnchorOf(object) != o.clusterID
}

// ours selects the objects that have the Binder's label.
func ours(resource schema.GroupVersionResource) webhook.Rule {
	return webhook.Labelled(resource, map[string]string{names.LabelBinder: v1alpha1.BinderName})
}

// withEarlier returns the children, and the objects that are yet to become children.
func withEarlier[T any](children, earlier webhook.Set[T]) webhook.Set[T] {
	if len(earlier) == 0 {
		return children
	}
	all := maps.Clone(earlier)
	maps.Copy(all, children)
	return all
}

func objects[T metav1.Object](typed []T) []metav1.Object {
	all := make([]metav1.Object, len(typed))
	for i, object := range typed {
		all[i] = object
	}
	return all
}

// namespaces tells a namespace from an earlier one of the same name, which may have been another tenant's.
type namespaces policy.Namespaces

// uid returns "" for a namespace that is not in view.
func (n namespaces) uid(name string) types.UID {
	if namespace := n[name]; namespace != nil {
		return namespace.UID
	}
	return ""
}

// identify returns the UID to record for a namespace. A restore gives every namespace
// a new one, so what comes from a backup belongs to the first that is seen.
func (n namespaces) identify(name string, recorded types.UID, restored bool) types.UID {
	if restored || recorded == "" {
		return n.uid(name)
	}
	return recorded
}

// replaced reports whether another namespace has taken the name of a recorded one.
func (n namespaces) replaced(name string, recorded types.UID) bool {
	return recorded != "" && n.uid(name) != "" && n.uid(name) != recorded
}

// holderOf returns the holder in a record's spec, with the UID of its namespace brought up to date.
func (f *facts) holderOf(record metav1.Object, holder v1alpha1.Source) v1alpha1.Source {
	holder.NamespaceUID = f.namespaces.identify(holder.Namespace, holder.NamespaceUID, f.owner.restored(record))
	return holder
}

// sameNamespace reports whether a claim comes from the very namespace of a holder.
func sameNamespace(holder, claimant v1alpha1.Source) bool {
	return holder.Namespace == claimant.Namespace && holder.Account() == claimant.Account() &&
		(holder.UID == claimant.UID || holder.NamespaceUID == "" || holder.NamespaceUID == claimant.NamespaceUID)
}

// objectName identifies an object, and any that replaces it under a new UID.
type objectName struct{ kind, namespace, name string }

func nameOf(source v1alpha1.Source) objectName {
	return objectName{source.Kind, source.Namespace, source.Name}
}

// sameObject takes an object that replaces a holder, in the same namespace, for the holder.
func sameObject(holder, claimant v1alpha1.Source) bool {
	return nameOf(holder) == nameOf(claimant) && sameNamespace(holder, claimant)
}
