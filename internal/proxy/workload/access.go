package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/tailsyncer/tailsyncer/internal/proxy/release"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// ServiceAccount returns the set's own ServiceAccount.
func (s Set) ServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "ServiceAccount"),
		ObjectMeta: s.meta(s.Name),
	}
}

// Role lets the proxies write the state of some replicas, and some TLS Secrets.
// It has no right to Secrets that their image does not use, nor the images of the Pods that still run.
func (s Set) Role(ordinals []int, certificates []string, pods []*corev1.Pod) *rbacv1.Role {
	var configs, states []string
	for _, ordinal := range ordinals {
		configs = append(configs, s.ConfigSecretName(ordinal))
		states = append(states, replica.Name(s.Name, ordinal))
	}
	var search []rbacv1.PolicyRule
	if len(certificates) > 0 && (release.Of(s.ProxyImage()).ListsSecrets() || slices.ContainsFunc(pods, listsSecrets)) {
		// Older replicas pick up a renewed certificate by listing its label, which no rule can narrow.
		search = append(search, coreRule("secrets", "list"))
	}
	if s.Mode != APIServer {
		configs = nil // containerboot reads its config from a volume.
	}
	return &rbacv1.Role{
		TypeMeta:   webhook.TypeMeta(rbacv1.SchemeGroupVersion, "Role"),
		ObjectMeta: s.meta(s.Name),
		Rules: slices.Concat(
			search,
			[]rbacv1.PolicyRule{coreRule("events", "create", "get", "patch")},
			namedSecrets(configs, "get", "watch"),
			namedSecrets(slices.Concat(states, certificates, s.sharedAccount()), "get", "patch", "update"),
		),
	}
}

// listsSecrets passes over a sidecar that an admission webhook has added.
func listsSecrets(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return container.Name == proxyContainerName && release.Of(container.Image).ListsSecrets()
	})
}

// namedSecrets returns no rule for no names, as that rule would cover every Secret.
func namedSecrets(secrets []string, verbs ...string) []rbacv1.PolicyRule {
	if len(secrets) == 0 {
		return nil
	}
	rule := coreRule("secrets", verbs...)
	rule.ResourceNames = secrets
	return []rbacv1.PolicyRule{rule}
}

func coreRule(resource string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{corev1.GroupName}, Resources: []string{resource}, Verbs: verbs}
}

// RoleBinding gives the Role to the set's Pods. While a change of API server
// mode rolls out, the old ones still run as the other ServiceAccount.
func (s Set) RoleBinding(pods []*corev1.Pod) *rbacv1.RoleBinding {
	binding := &rbacv1.RoleBinding{
		TypeMeta:   webhook.TypeMeta(rbacv1.SchemeGroupVersion, "RoleBinding"),
		ObjectMeta: s.meta(s.Name),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: s.Name},
	}
	for _, account := range slices.Compact([]string{s.Name, AuthProxyServiceAccount}) {
		runsAs := func(pod *corev1.Pod) bool { return pod.Spec.ServiceAccountName == account }
		if account == s.ServiceAccountName() || slices.ContainsFunc(pods, runsAs) {
			binding.Subjects = append(binding.Subjects,
				rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: account, Namespace: s.Namespace})
		}
	}
	return binding
}
