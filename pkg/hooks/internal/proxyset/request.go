package proxyset

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Children are the kinds that every set may have. A controller embeds them in its own.
type Children struct {
	StatefulSets      webhook.Set[appsv1.StatefulSet]           `json:"StatefulSet.apps/v1"`
	Secrets           webhook.Set[corev1.Secret]                `json:"Secret.v1"`
	ConfigMaps        webhook.Set[corev1.ConfigMap]             `json:"ConfigMap.v1"`
	ServiceAccounts   webhook.Set[corev1.ServiceAccount]        `json:"ServiceAccount.v1"`
	Roles             webhook.Set[rbacv1.Role]                  `json:"Role.rbac.authorization.k8s.io/v1"`
	RoleBindings      webhook.Set[rbacv1.RoleBinding]           `json:"RoleBinding.rbac.authorization.k8s.io/v1"`
	Services          webhook.Set[corev1.Service]               `json:"Service.v1"`
	DisruptionBudgets webhook.Set[policyv1.PodDisruptionBudget] `json:"PodDisruptionBudget.policy/v1"`
	NetworkPolicies   webhook.Set[networkingv1.NetworkPolicy]   `json:"NetworkPolicy.networking.k8s.io/v1"`
	ServiceMonitors   webhook.Set[workload.ServiceMonitor]      `json:"ServiceMonitor.monitoring.coreos.com/v1"`
}

// Related is what [Rules] selects.
type Related struct {
	Pods         webhook.Set[corev1.Pod]           `json:"Pod.v1"`
	StockClasses webhook.Set[tailscale.ProxyClass] `json:"ProxyClass.tailscale.com/v1alpha1"`
	OwnClasses   webhook.Set[tailscale.ProxyClass] `json:"ProxyClass.tailsyncer.dev/v1alpha1"`
	// Children has the objects that may have names that the set needs.
	Children
}

// Services is the resource of Kubernetes Services.
var Services = corev1.SchemeGroupVersion.WithResource("services")

var (
	pods              = corev1.SchemeGroupVersion.WithResource("pods")
	secrets           = corev1.SchemeGroupVersion.WithResource("secrets")
	configMaps        = corev1.SchemeGroupVersion.WithResource("configmaps")
	serviceAccounts   = corev1.SchemeGroupVersion.WithResource("serviceaccounts")
	statefulSets      = appsv1.SchemeGroupVersion.WithResource("statefulsets")
	roles             = rbacv1.SchemeGroupVersion.WithResource("roles")
	roleBindings      = rbacv1.SchemeGroupVersion.WithResource("rolebindings")
	disruptionBudgets = policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")
	networkPolicies   = networkingv1.SchemeGroupVersion.WithResource("networkpolicies")

	unmanaged = metav1.LabelSelectorRequirement{Key: names.LabelManaged, Operator: metav1.LabelSelectorOpDoesNotExist}
)

// Rules selects all that [Runner.Observe] needs, and then whatever the kind's own rules do.
func (r Runner) Rules(spec Spec, own ...webhook.Rule) []webhook.Rule {
	rules := append(Rules(spec), r.tailnets.Rule(spec.TailnetName))
	if spec.ClassName != "" {
		rules = append(rules, webhook.Named(tailscale.ProxyClasses(r.Settings.APIGroup), spec.ClassName))
		if spec.Kind.NoEndpoints != "" {
			rules = append(rules, spec.NodePortRule())
		}
	}
	return append(rules, own...)
}

// Rules selects a set's Pods, and whatever in its namespace may be in its way.
func Rules(spec Spec) []webhook.Rule {
	others := namesakeRules
	if spec.Standalone {
		others = standaloneRules
	}
	rules := append([]webhook.Rule{webhook.Labelled(pods, spec.Labels)}, others(spec)...)
	for i, rule := range rules {
		rules[i] = rule.In(spec.Namespace)
	}
	return rules
}

// namesakeRules find the objects that have, or may have, names that the set needs.
func namesakeRules(spec Spec) []webhook.Rule {
	rules := []webhook.Rule{
		webhook.All(disruptionBudgets),
		webhook.Named(statefulSets, spec.Name),
		webhook.Named(roleBindings, spec.Name),
		webhook.Named(serviceAccounts, spec.Name, workload.AuthProxyServiceAccount),
		webhook.Named(Services, spec.MetricsName()),
		spec.EachReplica(Services, spec.NodePortName),
	}
	// These grow with the hostnames, and a rule by name would send the set its own a second time. So it asks
	// for those of another set of its name, and for those that no set has, less Helm's large records of releases.
	for _, resource := range []schema.GroupVersionResource{secrets, configMaps, roles} {
		rules = append(rules,
			spec.NotOwn(webhook.Labelled(resource, spec.Labels)),
			spec.NotOwn(webhook.All(resource), unmanaged, notIn("owner", "helm")))
	}
	return rules
}

// standaloneRules go by labels, as the name of an adopted set cannot be told from its parent.
func standaloneRules(spec Spec) []webhook.Rule {
	rules := []webhook.Rule{webhook.Named(statefulSets, spec.Name), spec.NotOwn(webhook.Labelled(Services, spec.MetricsParentLabels()))}
	// What a group makes for an Ingress or a Service has the same labels, and one more.
	ungrouped := metav1.LabelSelectorRequirement{Key: names.LabelProxyGroup, Operator: metav1.LabelSelectorOpDoesNotExist}
	for _, resource := range []schema.GroupVersionResource{statefulSets, Services, serviceAccounts, roles, roleBindings} {
		rules = append(rules, spec.NotOwn(webhook.Labelled(resource, spec.Labels), ungrouped))
	}
	// The set's own Secrets come too, for withLateSecrets.
	allSecrets := webhook.Labelled(secrets, spec.Labels)
	allSecrets.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{ungrouped}
	rules = append(rules, allSecrets)
	if spec.OnlyFrom != "" {
		rules = append(rules, spec.NetworkPolicyRules()...)
	}
	if !spec.Single {
		rules = append(rules, webhook.All(disruptionBudgets))
	}
	return rules
}

// NetworkPolicyRules selects the policy that an earlier parent left, and those that
// the administrator wrote. Other sets' policies select other Pods.
func (s Spec) NetworkPolicyRules() []webhook.Rule {
	return []webhook.Rule{
		s.NotOwn(webhook.Labelled(networkPolicies, s.Labels)).In(s.Namespace),
		s.NotOwn(webhook.All(networkPolicies), unmanaged).In(s.Namespace),
	}
}

// NodePortRule selects the Services that show which node ports other sets have taken.
func (s Spec) NodePortRule() webhook.Rule {
	return webhook.WithLabelIn(Services, names.LabelParentType, names.ParentTypeGroup, kinds.Connector.ParentType).In(s.Namespace)
}

// EachReplica selects, for each replica, the object that a function names.
func (s Spec) EachReplica(resource schema.GroupVersionResource, name func(ordinal int) string) webhook.Rule {
	var all []string
	for ordinal := range min(s.Replicas, workload.MaxReplicas) {
		all = append(all, name(ordinal))
	}
	return webhook.Named(resource, all...).In(s.Namespace)
}

// NotOwn narrows a rule to the objects that are not the parent's children, and by further requirements.
func (s Spec) NotOwn(rule webhook.Rule, requirements ...metav1.LabelSelectorRequirement) webhook.Rule {
	notChild := notIn(names.LabelControllerUID, string(s.Parent.GetUID()))
	rule.Selector = cmp.Or(rule.Selector, &metav1.LabelSelector{})
	rule.Selector.MatchExpressions = append([]metav1.LabelSelectorRequirement{notChild}, requirements...)
	return rule
}

func notIn(key, value string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: []string{value}}
}
