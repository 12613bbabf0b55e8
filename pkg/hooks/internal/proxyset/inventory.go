package proxyset

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
)

// Inventory holds the objects of one request, sorted by whose they are.
type Inventory struct {
	// Children are the parent's children and the orphans that it is to adopt, without the copies that users have made.
	Children Children
	Related  Related

	parent          conditions.Subject
	namespace, name string
	// adopts reports whether returning an object will make it a child.
	adopts func(metav1.Object) bool
	// orphans are those of the Children that are not yet the parent's in the cluster.
	orphans Children
	// copies are the answers that give users their copies back.
	copies []metav1.Object
}

func takeInventory(spec Spec, children Children, related Related) Inventory {
	in := Inventory{Related: related, parent: spec.Parent, namespace: spec.Namespace, name: spec.Name}
	in.adopts = func(object metav1.Object) bool {
		return spec.Parent.GetDeletionTimestamp() == nil && isOrphan(spec, object)
	}
	all, orphans := &in.Children, &in.orphans
	*all, in.copies = withoutCopies(spec.Shape, children)
	all.StatefulSets, orphans.StatefulSets = adopt(in, all.StatefulSets, related.StatefulSets)
	all.Secrets, orphans.Secrets = adopt(in, all.Secrets, related.Secrets)
	all.ConfigMaps, orphans.ConfigMaps = adopt(in, all.ConfigMaps, related.ConfigMaps)
	all.ServiceAccounts, orphans.ServiceAccounts = adopt(in, all.ServiceAccounts, related.ServiceAccounts)
	all.Roles, orphans.Roles = adopt(in, all.Roles, related.Roles)
	all.RoleBindings, orphans.RoleBindings = adopt(in, all.RoleBindings, related.RoleBindings)
	all.Services, orphans.Services = adopt(in, all.Services, related.Services)
	all.DisruptionBudgets, orphans.DisruptionBudgets = adopt(in, all.DisruptionBudgets, related.DisruptionBudgets)
	all.NetworkPolicies, orphans.NetworkPolicies = adopt(in, all.NetworkPolicies, related.NetworkPolicies)
	return in
}

// adopt returns the children plus the adoptable orphans among the related objects, and the orphans alone.
func adopt[T any, P object[T]](in Inventory, children, related webhook.Set[T]) (all, adopted webhook.Set[T]) {
	for key, candidate := range related {
		if in.adopts(P(candidate)) {
			copied := P(new(*candidate))
			copied.SetLabels(labels.Merge(copied.GetLabels(), labels.Set{names.LabelControllerUID: string(in.parent.GetUID())}))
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

// isOrphan reports whether an object was the child of an earlier parent of this
// name: one that was deleted with --cascade=orphan, or that a backup has.
// The stock operator's objects have no controller's label, and wait for a takeover.
// A TLS Secret may have the set's labels, but is the binder's to hand on.
func isOrphan(s Spec, object metav1.Object) bool {
	has := labels.Set(object.GetLabels())
	if former := has[names.LabelControllerUID]; former == "" || former == string(s.Parent.GetUID()) || has.Has(names.LabelBinder) ||
		metav1.GetControllerOfNoCopy(object) != nil || object.GetDeletionTimestamp() != nil {
		return false
	}
	// The Service of an egress route, and that of the metrics, have other labels than the rest.
	isRoute := s.Labels[names.LabelParentType] == names.ParentTypeGroup && has[names.LabelProxyGroup] == s.Name
	return labels.SelectorFromValidatedSet(s.Labels).Matches(has) || isRoute || object.GetName() == s.MetricsName()
}

// replicaSuffix ends the name of each Secret of a replica.
var replicaSuffix = regexp.MustCompile(`-\d+(-config)?$`)

// withoutCopies takes out the Secrets and ConfigMaps that users have copied from
// the set's, labels and all, and returns the answers that give them back.
func withoutCopies(s workload.Shape, children Children) (Children, []metav1.Object) {
	var copiedSecrets, copiedConfigMaps []metav1.Object
	children.Secrets, copiedSecrets = giveback.Others(children.Secrets, func(secret *corev1.Secret) bool {
		// A standalone set may have had another name before it found its adopted one.
		named := strings.HasPrefix(secret.Name, s.Name+"-") || strings.HasPrefix(secret.Name, names.StandalonePrefix)
		return secret.Namespace == s.Namespace && named && replicaSuffix.MatchString(secret.Name)
	})
	children.ConfigMaps, copiedConfigMaps = giveback.Others(children.ConfigMaps, func(configMap *corev1.ConfigMap) bool {
		return configMap.Namespace == s.Namespace && configMap.Name == s.SharedConfig
	})
	return children, append(copiedSecrets, copiedConfigMaps...)
}

// namespaceInUse returns the namespace that a set's children are in. After a change of
// --operator-namespace that is not the spec's, and the problem says so.
func namespaceInUse(spec Spec, children Children) (string, *v1alpha1.Problem) {
	core := children.core()
	if len(core) == 0 || slices.ContainsFunc(core, func(child metav1.Object) bool { return child.GetNamespace() == spec.Namespace }) {
		return spec.Namespace, nil
	}
	// The last is a StatefulSet if there is one. The first may be someone's copy of a Secret.
	namespace := core[len(core)-1].GetNamespace()
	return namespace, v1alpha1.Problemf(reasons.WrongNamespace,
		"the proxies are in namespace %s, and the syncer has --operator-namespace=%s, so they are left as they are; "+
			"set that back, or delete this %s and apply it again to get new devices there", namespace, spec.Namespace, spec.Kind.Noun)
}

// core returns the children of the kinds of which every set has at least one from its first sync on.
func (c Children) core() []metav1.Object {
	return slices.Concat(objectsOf(c.Secrets), objectsOf(c.ServiceAccounts), objectsOf(c.Roles), objectsOf(c.StatefulSets))
}

// Running returns the StatefulSet that exists, or nil.
func (in Inventory) Running() *appsv1.StatefulSet {
	return in.Children.StatefulSets.Get(in.namespace, in.name)
}

// scale returns how many Pods the StatefulSet is told to have.
func (in Inventory) scale() int {
	if running := in.Running(); running != nil {
		return int(max(ptr.Deref(running.Spec.Replicas, 0), 0))
	}
	return 0
}

// Writable names the Secrets that the observed Role lets the proxies write.
func (in Inventory) Writable() sets.Set[string] {
	writable := sets.New[string]()
	if role := in.Children.Roles.Get(in.namespace, in.name); role != nil {
		for _, rule := range role.Rules {
			if slices.Contains(rule.Verbs, "patch") {
				writable.Insert(rule.ResourceNames...)
			}
		}
	}
	return writable
}

// KeepAll returns every child as it was observed, since one left out is deleted.
func (in Inventory) KeepAll() []metav1.Object { return in.Children.keepAll(in.namespace) }

// Foreign returns the object that has a name in the set's namespace, unless it is the set's own.
func (in Inventory) Foreign(kind, name string) metav1.Object {
	if other := in.Related.Find(kind, in.namespace, name); other != nil && !in.owns(other) {
		return other
	}
	return nil
}

func (in Inventory) owns(object metav1.Object) bool {
	// The owner reference alone proves nothing: the stock operator's objects have it too.
	owner, uid := metav1.GetControllerOfNoCopy(object), in.parent.GetUID()
	return object.GetLabels()[names.LabelControllerUID] == string(uid) && (owner == nil || owner.UID == uid) || in.adopts(object)
}

// childrenFor returns the children with which to ask for some objects.
func (in Inventory) childrenFor(wanted []metav1.Object) []metav1.Object {
	// Server-side apply would take over an object of someone else.
	children := slices.DeleteFunc(wanted, func(child metav1.Object) bool { return in.Foreign(kindOf(child), child.GetName()) != nil })
	// Metacontroller deletes only children, so an unwanted orphan is adopted first, and left out next time.
	for _, orphan := range in.orphans.keepAll(in.namespace) {
		if !slices.ContainsFunc(children, func(child metav1.Object) bool { return sameObject(child, orphan) }) {
			children = append(children, orphan)
		}
	}
	markAdopted(children, in.orphans)
	return append(children, in.copies...)
}

// firstCollision reports the first name that a set needs and someone else has.
func firstCollision(spec Spec, in Inventory) *v1alpha1.Problem {
	noun, uid := spec.Kind.Noun, spec.Parent.GetUID()
	for _, needed := range neededNames(spec) {
		other := in.Foreign(needed.kind, needed.name)
		if other == nil {
			continue
		}
		remedy := fmt.Sprintf("delete it, label it %s=%s to hand it over, or give the %s another name", names.LabelControllerUID, uid, noun)
		if owner := metav1.GetControllerOfNoCopy(other); owner != nil && owner.UID != uid {
			remedy = fmt.Sprintf("it belongs to another %s called %s, so give the %s another name", owner.Kind, owner.Name, noun)
		}
		return v1alpha1.Problemf(reasons.NameCollision,
			"%s %s/%s exists and is not this %s's; %s", needed.kind, spec.Namespace, needed.name, noun, remedy)
	}
	return nil
}

type childName struct{ kind, name string }

func neededNames(s Spec) []childName {
	needed := []childName{
		{"StatefulSet", s.Name}, {"ServiceAccount", s.Name}, {"Role", s.Name}, {"RoleBinding", s.Name}, {"ConfigMap", s.SharedConfig},
		{"NetworkPolicy", s.NetworkPolicyName()},
	}
	if s.Standalone {
		needed = append(needed, childName{"Service", s.Name})
	}
	if s.Class.Metrics.Enable {
		needed = append(needed, childName{"Service", s.MetricsName()})
	}
	for ordinal := range s.Size() {
		needed = append(needed, childName{"Secret", replica.Name(s.Name, ordinal)}, childName{"Secret", s.ConfigSecretName(ordinal)})
		if s.Class.StaticEndpoints != nil {
			needed = append(needed, childName{"Service", s.NodePortName(ordinal)})
		}
	}
	return needed
}
