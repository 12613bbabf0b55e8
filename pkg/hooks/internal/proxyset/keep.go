package proxyset

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// KeepAll returns every child as it was observed, since one left out is deleted.
func (s Set) KeepAll() []metav1.Object {
	return slices.Concat(
		s.keepSupport(),
		Keep(s.Namespace, s.Children.StatefulSets.Sorted()...),
		Keep(s.Namespace, s.Children.Services.Sorted()...),
		Keep(s.Namespace, s.Children.DisruptionBudgets.Sorted()...),
		Keep(s.Namespace, s.Children.ServiceMonitors.Sorted()...),
		s.keepSecrets(s.Children.Secrets.Sorted()...),
	)
}

// keepSupport keeps what a Pod needs, besides its Secrets, to run and to stop cleanly.
func (s Set) keepSupport() []metav1.Object {
	return slices.Concat(
		Keep(s.Namespace, s.Children.ConfigMaps.Sorted()...),
		Keep(s.Namespace, s.Children.ServiceAccounts.Sorted()...),
		Keep(s.Namespace, s.Children.Roles.Sorted()...),
		Keep(s.Namespace, s.Children.RoleBindings.Sorted()...),
		Keep(s.Namespace, s.Children.NetworkPolicies.Sorted()...),
	)
}

// keepSecrets never claims what a proxy wrote. It skips nil.
func (s Set) keepSecrets(secrets ...*corev1.Secret) []metav1.Object {
	var kept []*corev1.Secret
	for _, secret := range secrets {
		if secret == nil {
			continue
		}
		ours := &corev1.Secret{TypeMeta: secret.TypeMeta, ObjectMeta: secret.ObjectMeta}
		if secret.Labels[names.LabelSecretType] == kubetypes.LabelSecretTypeConfig {
			ours.Data = secret.Data
		}
		kept = append(kept, ours)
	}
	return Keep(s.Namespace, kept...)
}

// Keep returns copies of observed children, less what the API server and others
// put in their metadata. A child in another namespace is none of ours.
func Keep[T any, P object[T]](namespace string, observed ...P) []metav1.Object {
	var kept []metav1.Object
	for _, child := range observed {
		if child.GetNamespace() != namespace {
			continue
		}
		copied := P(new(*child))
		metadata := any(copied).(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
		*metadata = metav1.ObjectMeta{Name: metadata.Name, Namespace: namespace, Labels: metadata.Labels, Annotations: maps.Clone(metadata.Annotations)}
		delete(metadata.Annotations, names.AnnotationLastApplied)
		delete(metadata.Annotations, annotationAdopted)
		kept = append(kept, copied)
	}
	return kept
}
