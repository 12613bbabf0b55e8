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

// Rules selects a set's Pods, and whatever may be in its way. The controller adds
// a rule for the class.
func Rules(spec Spec) []webhook.Rule {
	rules := append([]webhook.Rule{
		webhook.Labelled(corev1.SchemeGroupVersion.WithResource("pods"), spec.Labels),
		webhook.All(policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")),
	}, namesakeRules(spec)...)
	for i, rule := range rules {
		rules[i] = rule.In(spec.Namespace)
	}
	return rules
}

// namesakeRules find the objects that have, or may have, names that the set needs.
func namesakeRules(spec Spec) []webhook.Rule {
	rules := []webhook.Rule{
		webhook.Named(appsv1.SchemeGroupVersion.WithResource("statefulsets"), spec.Name),
		webhook.Named(rbacv1.SchemeGroupVersion.WithResource("rolebindings"), spec.Name),
		webhook.Named(corev1.SchemeGroupVersion.WithResource("serviceaccounts"), spec.Name, workload.AuthProxyServiceAccount),
		webhook.Named(Services, append([]string{spec.MetricsName()}, spec.NodePortNames()...)...),
	}

	// These grow with the hostnames, and a rule by name would send the set its own
	// a second time. So it asks for a namesake set's, and for those that no proxy
	// has to do with, less Helm's large records of releases.
	for _, resource := range []schema.GroupVersionResource{
		corev1.SchemeGroupVersion.WithResource("secrets"),
		corev1.SchemeGroupVersion.WithResource("configmaps"),
		rbacv1.SchemeGroupVersion.WithResource("roles"),
	} {
		rules = append(rules,
			spec.NotOwn(webhook.Labelled(resource, spec.Labels)),
			spec.NotOwn(webhook.All(resource),
				metav1.LabelSelectorRequirement{Key: names.LabelManaged, Operator: metav1.LabelSelectorOpDoesNotExist},
				notIn("owner", "helm")))
	}
	return rules
}

// NodePortNames returns the names that the replicas' NodePort Services have, or would have.
func (s Spec) NodePortNames() (services []string) {
	for ordinal := range min(s.Replicas, workload.MaxReplicas) {
		services = append(services, s.NodePortName(ordinal))
	}
	return services
}

// NotOwn narrows a rule to the objects that are not the parent's children, and by further requirements.
func (s Spec) NotOwn(rule webhook.Rule, requirements ...metav1.LabelSelectorRequirement) webhook.Rule {
	rule.Selector = cmp.Or(rule.Selector, &metav1.LabelSelector{})
	rule.Selector.MatchExpressions = append([]metav1.LabelSelectorRequirement{notIn(names.LabelControllerUID, string(s.Parent.GetUID()))}, requirements...)
	return rule
}

func notIn(key, value string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: []string{value}}
}
