package recorder

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const authKeyFile = "authkey"

// authSecretOf returns the observed Secret with a replica's key, or nil.
func authSecretOf(set proxyset.Set, ordinal int) *corev1.Secret {
	return set.Children.Secrets.Get(set.Namespace, set.ConfigSecretName(ordinal))
}

// secretsAndAccess returns the Secrets of each replica, and the right to write its state. Keys are read from volumes.
func secretsAndAccess(spec tailscale.RecorderSpec, set proxyset.Set, identities identity.Outcome) []metav1.Object {
	var objects []metav1.Object
	var usable []string
	for _, r := range set.Present(identities.Identities) {
		objects = append(objects, newSecret(set, r.Name), authSecret(set, r.Ordinal, identities.Keys[r.Ordinal]))
		if set.Foreign("Secret", r.Name) == nil {
			usable = append(usable, r.Name)
		}
	}

	account := set.ServiceAccount()
	account.Name, account.Annotations = set.ServiceAccountName(), spec.StatefulSet.Pod.ServiceAccount.Annotations
	binding := set.RoleBinding(nil)
	binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account.Name, Namespace: set.Namespace}}
	return append(objects, proxyset.WithPullSecrets(account, set.Children.ServiceAccounts, set.PullSecrets), role(set, usable), binding)
}

// newSecret has no data and no type, which in a state Secret are the recorder's.
func newSecret(set proxyset.Set, name string) *corev1.Secret {
	return &corev1.Secret{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"), ObjectMeta: objectMeta(set, name)}
}

// authSecret keeps a spent key: a Pod cannot start while its volume lacks the file.
func authSecret(set proxyset.Set, ordinal int, key identity.Key) *corev1.Secret {
	secret := newSecret(set, set.ConfigSecretName(ordinal))
	secret.Labels[names.LabelSecretType] = kubetypes.LabelSecretTypeConfig
	secret.Annotations, secret.Data = key.Annotations(), map[string][]byte{authKeyFile: []byte(key.Secret)}
	if observed := authSecretOf(set, ordinal); key.Secret == "" && observed != nil && observed.Data[authKeyFile] != nil {
		secret.Data[authKeyFile] = observed.Data[authKeyFile]
	}
	return secret
}

func role(set proxyset.Set, secrets []string) *rbacv1.Role {
	core := []string{corev1.GroupName}
	role := &rbacv1.Role{TypeMeta: webhook.TypeMeta(rbacv1.SchemeGroupVersion, "Role"), ObjectMeta: objectMeta(set, set.Name)}
	// With no names, the rule would cover every Secret.
	if len(secrets) > 0 {
		role.Rules = []rbacv1.PolicyRule{{APIGroups: core, Resources: []string{"secrets"}, Verbs: []string{"get", "patch", "update"}, ResourceNames: secrets}}
	}
	role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: core, Resources: []string{"events"}, Verbs: []string{"get", "create", "patch"}})
	return role
}

func objectMeta(set proxyset.Set, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: set.Namespace, Labels: maps.Clone(set.Labels)}
}
