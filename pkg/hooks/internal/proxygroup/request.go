package proxygroup

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

type request = webhook.Request[tailscale.ProxyGroup, children, related]

type children struct {
	StatefulSets      webhook.Set[appsv1.StatefulSet]           `json:"StatefulSet.apps/v1"`
	Secrets           webhook.Set[corev1.Secret]                `json:"Secret.v1"`
	ConfigMaps        webhook.Set[corev1.ConfigMap]             `json:"ConfigMap.v1"`
	ServiceAccounts   webhook.Set[corev1.ServiceAccount]        `json:"ServiceAccount.v1"`
	Roles             webhook.Set[rbacv1.Role]                  `json:"Role.rbac.authorization.k8s.io/v1"`
	RoleBindings      webhook.Set[rbacv1.RoleBinding]           `json:"RoleBinding.rbac.authorization.k8s.io/v1"`
	Services          webhook.Set[corev1.Service]               `json:"Service.v1"`
	EndpointSlices    webhook.Set[discoveryv1.EndpointSlice]    `json:"EndpointSlice.discovery.k8s.io/v1"`
	DisruptionBudgets webhook.Set[policyv1.PodDisruptionBudget] `json:"PodDisruptionBudget.policy/v1"`
	ServiceMonitors   webhook.Set[workload.ServiceMonitor]      `json:"ServiceMonitor.monitoring.coreos.com/v1"`
	Exposures         webhook.Set[v1alpha1.Exposure]            `json:"Exposure.tailsyncer.dev/v1alpha1"`
}

type related struct {
	Pods              webhook.Set[corev1.Pod]                   `json:"Pod.v1"`
	StockClasses      webhook.Set[tailscale.ProxyClass]         `json:"ProxyClass.tailscale.com/v1alpha1"`
	OwnClasses        webhook.Set[tailscale.ProxyClass]         `json:"ProxyClass.tailsyncer.dev/v1alpha1"`
	VIPServices       webhook.Set[v1alpha1.VIPService]          `json:"VIPService.tailsyncer.dev/v1alpha1"`
	EgressRoutes      webhook.Set[v1alpha1.EgressRoute]         `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
	Services          webhook.Set[corev1.Service]               `json:"Service.v1"`
	DisruptionBudgets webhook.Set[policyv1.PodDisruptionBudget] `json:"PodDisruptionBudget.policy/v1"`

	// These may have names that the group needs.
	StatefulSets    webhook.Set[namesake] `json:"StatefulSet.apps/v1"`
	Secrets         webhook.Set[namesake] `json:"Secret.v1"`
	ConfigMaps      webhook.Set[namesake] `json:"ConfigMap.v1"`
	ServiceAccounts webhook.Set[namesake] `json:"ServiceAccount.v1"`
	Roles           webhook.Set[namesake] `json:"Role.rbac.authorization.k8s.io/v1"`
	RoleBindings    webhook.Set[namesake] `json:"RoleBinding.rbac.authorization.k8s.io/v1"`
}

// namesake is an object of which only the owner matters.
type namesake = metav1.PartialObjectMetadata

func (c *controller) customize(parent *tailscale.ProxyGroup) []webhook.Rule {
	g := workload.Group{ProxyGroup: parent, Settings: c.settings}
	namespace := c.settings.Namespace
	rules := []webhook.Rule{
		webhook.Labelled(corev1.SchemeGroupVersion.WithResource("pods"), g.Labels()).In(namespace),
		webhook.All(policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")).In(namespace),
	}
	for _, rule := range namesakeRules(g) {
		rules = append(rules, rule.In(namespace))
	}
	if class := className(g); class != "" {
		// Other groups' NodePort Services show which ports are taken.
		rules = append(rules,
			webhook.Named(tailscale.ProxyClasses(c.settings.APIGroup), class),
			webhook.Labelled(services, map[string]string{names.LabelParentType: names.ParentTypeGroup}).In(namespace))
	}
	return append(rules, trafficRules(g)...)
}

var services = corev1.SchemeGroupVersion.WithResource("services")

// namesakeRules find the objects that have, or may have, names that the group needs.
func namesakeRules(g workload.Group) []webhook.Rule {
	serviceNames := []string{g.MetricsName()}
	for ordinal := range min(g.Replicas(), workload.MaxReplicas) {
		serviceNames = append(serviceNames, g.NodePortName(ordinal))
	}
	rules := []webhook.Rule{
		webhook.Named(appsv1.SchemeGroupVersion.WithResource("statefulsets"), g.Name),
		webhook.Named(rbacv1.SchemeGroupVersion.WithResource("rolebindings"), g.Name),
		webhook.Named(corev1.SchemeGroupVersion.WithResource("serviceaccounts"), g.Name, workload.AuthProxyServiceAccount),
		webhook.Named(services, serviceNames...),
	}

	// These grow with the hostnames, and a rule by name would send the group its
	// own a second time. So it asks for a namesake group's, and for those that no
	// proxy has to do with, less Helm's large records of releases.
	for _, resource := range []schema.GroupVersionResource{
		corev1.SchemeGroupVersion.WithResource("secrets"),
		corev1.SchemeGroupVersion.WithResource("configmaps"),
		rbacv1.SchemeGroupVersion.WithResource("roles"),
	} {
		rules = append(rules,
			notOwn(g, webhook.Labelled(resource, g.Labels())),
			notOwn(g, webhook.All(resource),
				metav1.LabelSelectorRequirement{Key: names.LabelManaged, Operator: metav1.LabelSelectorOpDoesNotExist},
				notIn("owner", "helm")))
	}
	return rules
}

// notOwn narrows a rule to the objects that are not the group's children, and by further requirements.
func notOwn(g workload.Group, rule webhook.Rule, requirements ...metav1.LabelSelectorRequirement) webhook.Rule {
	rule.Selector = cmp.Or(rule.Selector, &metav1.LabelSelector{})
	rule.Selector.MatchExpressions = append([]metav1.LabelSelectorRequirement{notIn(names.LabelControllerUID, string(g.UID))}, requirements...)
	return rule
}

func notIn(key, value string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: []string{value}}
}

func trafficRules(g workload.Group) []webhook.Rule {
	switch g.Spec.Type {
	case tailscale.TypeIngress:
		return []webhook.Rule{webhook.WithLabel(v1alpha1.VIPServices, names.GroupLabel(g.Name))}
	case tailscale.TypeKubeAPIServer:
		return []webhook.Rule{webhook.WithLabel(v1alpha1.VIPServices, names.SourceLabel(g.UID)), webhook.WithLabel(v1alpha1.VIPServices, names.GroupLabel(g.Name))}
	case tailscale.TypeEgress:
		// A route's Service may still be another group's, and its name cannot be known here.
		others := notOwn(g, webhook.All(services)).In(g.Settings.Namespace)
		return []webhook.Rule{webhook.WithLabel(v1alpha1.EgressRoutes, names.GroupLabel(g.Name)), others}
	default:
		return nil
	}
}
