package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// ServiceAccount returns the set's own ServiceAccount.
func (s Shape) ServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "ServiceAccount"), ObjectMeta: s.Meta(s.Name)}
}

// RecorderRole lets tsrecorder write some state Secrets. It reads its auth key from a volume.
func (s Shape) RecorderRole(states []string) *rbacv1.Role {
	return s.role(append(namedSecrets(states, "get", "patch", "update"), coreRule("events", "get", "create", "patch")))
}

func (s Shape) role(rules []rbacv1.PolicyRule) *rbacv1.Role {
	return &rbacv1.Role{TypeMeta: webhook.TypeMeta(rbacv1.SchemeGroupVersion, "Role"), ObjectMeta: s.Meta(s.Name), Rules: rules}
}

// Role lets the proxies write the state Secrets of some replicas, and some TLS Secrets.
// It allows listing Secrets only if the wanted image, or that of a Pod that still runs, needs to.
func (s Shape) Role(ordinals []int, certificates []string, pods []*corev1.Pod) *rbacv1.Role {
	var configs, states []string
	for _, ordinal := range ordinals {
		configs = append(configs, s.ConfigSecretName(ordinal))
		states = append(states, replica.Name(s.Name, ordinal))
	}
	var search []rbacv1.PolicyRule
	if len(certificates) > 0 && (ReleasesOf(s.ProxyImage()).ListsSecrets() || slices.ContainsFunc(pods, listsSecrets)) {
		// Older replicas pick up a renewed certificate by listing its label, which no rule can narrow.
		search = append(search, coreRule("secrets", "list"))
	}
	if s.Mode != APIServer {
		configs = nil // containerboot reads its config from a volume.
	}
	return s.role(slices.Concat(
		search,
		[]rbacv1.PolicyRule{coreRule("events", "create", "get", "patch")},
		namedSecrets(configs, "get", "watch"),
		namedSecrets(slices.Concat(states, certificates, s.sharedAccount()), "get", "patch", "update"),
	))
}

// listsSecrets passes over a sidecar that an admission webhook has added.
func listsSecrets(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return container.Name == proxyContainerName && ReleasesOf(container.Image).ListsSecrets()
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
func (s Shape) RoleBinding(pods []*corev1.Pod) *rbacv1.RoleBinding {
	binding := &rbacv1.RoleBinding{
		TypeMeta:   webhook.TypeMeta(rbacv1.SchemeGroupVersion, "RoleBinding"),
		ObjectMeta: s.Meta(s.Name),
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

// StateSecret returns the Secret in which a replica keeps its identity. It has
// no data and no type, because those are the proxy's.
func (s Shape) StateSecret(ordinal int) *corev1.Secret {
	return s.secret(replica.Name(s.Name, ordinal), kubetypes.LabelSecretTypeState)
}

// ConfigSecret returns the Secret from which a replica reads its config.
func (s Shape) ConfigSecret(ordinal int, files map[string][]byte, annotations map[string]string) *corev1.Secret {
	secret := s.secret(s.ConfigSecretName(ordinal), kubetypes.LabelSecretTypeConfig)
	secret.Data, secret.Annotations = files, annotations
	return secret
}

func (s Shape) secret(name, secretType string) *corev1.Secret {
	secret := &corev1.Secret{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"), ObjectMeta: s.Meta(name)}
	secret.Labels[names.LabelSecretType] = secretType
	return secret
}

// ConfigMap returns the ConfigMap that the replicas share.
func (s Shape) ConfigMap(files map[string][]byte) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "ConfigMap"),
		ObjectMeta: s.Meta(s.SharedConfig),
		BinaryData: files,
	}
}
