package proxyset

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// StandaloneRules is [Rules] for a set made by workload.Standalone. They go by
// labels, as the name of an adopted set cannot be told from its parent.
func StandaloneRules(spec Spec) []webhook.Rule {
	statefulSets := appsv1.SchemeGroupVersion.WithResource("statefulsets")
	rules := []webhook.Rule{
		webhook.Labelled(corev1.SchemeGroupVersion.WithResource("pods"), spec.Labels),
		webhook.Named(statefulSets, spec.Name),
		spec.NotOwn(webhook.Labelled(Services, spec.MetricsParentLabels())),
	}
	resources := []schema.GroupVersionResource{
		statefulSets,
		Services,
		corev1.SchemeGroupVersion.WithResource("serviceaccounts"),
		rbacv1.SchemeGroupVersion.WithResource("roles"),
		rbacv1.SchemeGroupVersion.WithResource("rolebindings"),
	}
	// What a group makes for an Ingress or a Service has the same labels, and one more.
	ungrouped := metav1.LabelSelectorRequirement{Key: names.LabelProxyGroup, Operator: metav1.LabelSelectorOpDoesNotExist}
	for _, resource := range resources {
		rules = append(rules, spec.NotOwn(webhook.Labelled(resource, spec.Labels), ungrouped))
	}
	// The set's own Secrets come too, for withLateSecrets.
	secrets := webhook.Labelled(corev1.SchemeGroupVersion.WithResource("secrets"), spec.Labels)
	secrets.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{ungrouped}
	rules = append(rules, secrets)
	if spec.OnlyFrom != "" {
		rules = append(rules, spec.NetworkPolicyRules()...)
	}
	if !spec.Single {
		rules = append(rules, webhook.All(policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")))
	}
	for i, rule := range rules {
		rules[i] = rule.In(spec.Namespace)
	}
	return rules
}

// ObserveStandalone is [Observe] for a set made by workload.Standalone.
//
// The stock operator gives such a set a random name and selects its Pods by a
// UID. Neither can change, so both are read from whatever is left of the set,
// whoever owns it. A status would not do: a restore drops it.
func ObserveStandalone(spec Spec, children Children, related Related, now time.Time) Set {
	spec = spec.inItsNamespace(children)
	// An adopted name outranks our own, in case a restore brought the parent back first.
	for _, object := range spec.traces(children, related) {
		if base := baseOf(object); base != spec.Name && strings.HasPrefix(base, names.StandalonePrefix) {
			spec.Name, spec.ServiceName = base, base
			break
		}
	}
	namespace, name := spec.Namespace, spec.Name
	if running := cmp.Or(children.StatefulSets.Get(namespace, name), related.StatefulSets.Get(namespace, name)); running != nil && running.Spec.Selector != nil {
		spec.Selector = running.Spec.Selector.MatchLabels
	} else if service := cmp.Or(children.Services.Get(namespace, name), related.Services.Get(namespace, name)); service != nil && len(service.Spec.Selector) > 0 {
		spec.Selector = service.Spec.Selector
	}
	return Observe(spec, spec.withLateSecrets(children, related), related, now)
}

// withLateSecrets adds the Secrets that a takeover handed over after Metacontroller
// had listed the children. A replica without its state would be given a new key.
func (s Spec) withLateSecrets(children Children, related Related) Children {
	children.Secrets = maps.Clone(children.Secrets)
	for key, secret := range related.Secrets {
		if children.Secrets[key] == nil && metav1.IsControlledBy(secret, s.Parent) && secret.Labels[names.LabelControllerUID] == string(s.Parent.GetUID()) {
			mak.Set(&children.Secrets, key, secret)
		}
	}
	return children
}

// traces returns the objects that have the set's labels, those that best prove its name first.
func (s Spec) traces(children Children, related Related) []metav1.Object {
	all := slices.Concat(
		objectsOf(children.StatefulSets), objectsOf(related.StatefulSets),
		objectsOf(children.Secrets), objectsOf(related.Secrets),
		objectsOf(children.Services), objectsOf(related.Services),
		objectsOf(related.Pods),
	)
	selector := labels.SelectorFromValidatedSet(s.Labels)
	return slices.DeleteFunc(all, func(object metav1.Object) bool {
		return object.GetNamespace() != s.Namespace || !selector.Matches(labels.Set(object.GetLabels())) || object.GetLabels()[names.LabelProxyGroup] != ""
	})
}

func objectsOf[T any, P object[T]](set webhook.Set[T]) []metav1.Object {
	var objects []metav1.Object
	for _, item := range set.Sorted() {
		objects = append(objects, P(item))
	}
	return objects
}

// baseOf returns the name of the set that an object would belong to, or "".
func baseOf(object metav1.Object) string {
	switch object := object.(type) {
	case *appsv1.StatefulSet:
		return object.Name
	case *corev1.Service:
		if object.Spec.ClusterIP == corev1.ClusterIPNone {
			return object.Name
		}
		return ""
	}
	// A Pod and its state Secret add an ordinal.
	name := object.GetName()
	dash := max(strings.LastIndexByte(name, '-'), 0)
	if _, err := strconv.ParseUint(name[dash+1:], 10, 16); err != nil {
		return ""
	}
	return name[:dash]
}

// NotTakenOver says that the stock operator still has the parent, or an object
// of its set. Going on would make a second device.
func (s Set) NotTakenOver() *v1alpha1.Problem {
	const remedy = "stop that operator and run `syncer takeover`"
	if slices.Contains(s.Parent.GetFinalizers(), names.StockFinalizer) {
		return v1alpha1.Problemf(reasons.NotTakenOver, "the stock operator made this %s; %s", s.Parent.Noun, remedy)
	}
	for _, object := range s.traces(Children{}, Related{Children: s.Related.Children}) {
		if baseOf(object) == s.Name && object.GetLabels()[names.LabelControllerUID] == "" {
			return v1alpha1.Problemf(reasons.NotTakenOver, "the stock operator made %s/%s for this %s; %s", s.Namespace, s.Name, s.Parent.Noun, remedy)
		}
	}
	return nil
}
