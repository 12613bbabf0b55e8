package binder

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
)

// withoutStrays takes out the Secrets and ConfigMaps that the binder did not make
// in the proxies' namespace, and returns the answers that keep them from being deleted.
func withoutStrays(observed children, namespace string) (children, []metav1.Object) {
	// What we made is anchored. It is in another namespace only while --operator-namespace is wrong.
	ours := func(object metav1.Object, named bool) bool {
		return named && (object.GetNamespace() == namespace || v1alpha1.AnchorOf(object) != "")
	}
	secrets, answers := giveback.Others(observed.Secrets, func(secret *corev1.Secret) bool { return ours(secret, names.IsCertificate(secret)) })
	configMaps, marked := giveback.Others(observed.ConfigMaps, func(configMap *corev1.ConfigMap) bool {
		return ours(configMap, names.IsBinderRecord(configMap))
	})
	answers = append(answers, marked...)

	for _, secret := range secrets.Sorted() {
		if secret.Namespace != namespace {
			answers = append(answers, &corev1.Secret{TypeMeta: secret.TypeMeta, ObjectMeta: webhook.SameMeta(secret)})
			delete(secrets, secret.Namespace+"/"+secret.Name)
		}
	}
	for _, configMap := range configMaps.Sorted() {
		// A record is read where it is, and stays there until it has been written to the proxies' namespace.
		switch {
		case configMap.Namespace == namespace:
		case configMaps.Get(namespace, configMap.Name) != nil:
			delete(configMaps, configMap.Namespace+"/"+configMap.Name)
		default:
			answers = append(answers, &corev1.ConfigMap{TypeMeta: configMap.TypeMeta, ObjectMeta: webhook.SameMeta(configMap), Data: configMap.Data})
		}
	}
	observed.Secrets, observed.ConfigMaps = secrets, configMaps
	return observed, answers
}
