package proxyset

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// object is a pointer to a Kubernetes type.
type object[T any] interface {
	*T
	metav1.Object
}

// namedKinds are the kinds of child that a set needs under a name of its choosing.
var namedKinds = []string{"StatefulSet", "Secret", "ConfigMap", "ServiceAccount", "Role", "RoleBinding", "Service", "NetworkPolicy"}

// Find returns an object of one of the namedKinds, or nil.
func (c Children) Find(kind, namespace, name string) metav1.Object {
	switch kind {
	case "StatefulSet":
		return orNil(c.StatefulSets.Get(namespace, name))
	case "Secret":
		return orNil(c.Secrets.Get(namespace, name))
	case "ConfigMap":
		return orNil(c.ConfigMaps.Get(namespace, name))
	case "ServiceAccount":
		return orNil(c.ServiceAccounts.Get(namespace, name))
	case "Role":
		return orNil(c.Roles.Get(namespace, name))
	case "RoleBinding":
		return orNil(c.RoleBindings.Get(namespace, name))
	case "Service":
		return orNil(c.Services.Get(namespace, name))
	case "NetworkPolicy":
		return orNil(c.NetworkPolicies.Get(namespace, name))
	default:
		return nil
	}
}

// orNil keeps a nil pointer from becoming an interface that is not nil.
func orNil[T any, P object[T]](pointer P) metav1.Object {
	if pointer == nil {
		return nil
	}
	return pointer
}

func kindOf(object metav1.Object) string { return object.(conditions.Subject).GroupVersionKind().Kind }

func sameObject(a, b metav1.Object) bool { return a.GetName() == b.GetName() && kindOf(a) == kindOf(b) }

func objectsOf[T any, P object[T]](set webhook.Set[T]) []metav1.Object {
	var objects []metav1.Object
	for _, item := range set.Sorted() {
		objects = append(objects, P(item))
	}
	return objects
}

// keepAll returns every child in a namespace as it was observed.
func (c Children) keepAll(namespace string) []metav1.Object {
	return slices.Concat(
		c.keepSupport(namespace),
		Keep(namespace, c.StatefulSets.Sorted()...),
		Keep(namespace, c.Services.Sorted()...),
		Keep(namespace, c.DisruptionBudgets.Sorted()...),
		Keep(namespace, c.ServiceMonitors.Sorted()...),
		keepSecrets(namespace, c.Secrets.Sorted()...),
	)
}

// keepSupport keeps what a Pod needs, besides its Secrets, to run and to stop cleanly.
func (c Children) keepSupport(namespace string) []metav1.Object {
	return slices.Concat(
		Keep(namespace, c.ConfigMaps.Sorted()...),
		Keep(namespace, c.ServiceAccounts.Sorted()...),
		Keep(namespace, c.Roles.Sorted()...),
		Keep(namespace, c.RoleBindings.Sorted()...),
		Keep(namespace, c.NetworkPolicies.Sorted()...),
	)
}

// keepSecrets leaves out the data of state Secrets, which is the proxies' own. It skips nil.
func keepSecrets(namespace string, secrets ...*corev1.Secret) []metav1.Object {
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
	return Keep(namespace, kept...)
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
		*metadata = metav1.ObjectMeta{
			Name: metadata.Name, Namespace: namespace, Labels: metadata.Labels, Annotations: maps.Clone(metadata.Annotations),
		}
		delete(metadata.Annotations, names.AnnotationLastApplied)
		delete(metadata.Annotations, annotationAdopted)
		kept = append(kept, copied)
	}
	return kept
}

// WithPullSecrets gives a ServiceAccount the named pull secrets. They go there, and not into the Pods, so that a change
// restarts nothing. Server-side apply replaces the whole list, so the observed entries stay: users and OpenShift add their own.
func WithPullSecrets(account *corev1.ServiceAccount, observed webhook.Set[corev1.ServiceAccount], pull []string) *corev1.ServiceAccount {
	if len(pull) == 0 {
		return account
	}
	if current := observed.Get(account.Namespace, account.Name); current != nil {
		account.ImagePullSecrets = slices.Clone(current.ImagePullSecrets)
	}
	for _, name := range pull {
		if reference := (corev1.LocalObjectReference{Name: name}); !slices.Contains(account.ImagePullSecrets, reference) {
			account.ImagePullSecrets = append(account.ImagePullSecrets, reference)
		}
	}
	return account
}
