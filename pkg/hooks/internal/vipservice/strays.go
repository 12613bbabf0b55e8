package vipservice

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
)

// withoutCopies takes out the Secrets that users have copied from ours, labels and
// all, and returns the answers that give them back.
func (c controller) withoutCopies(service *v1alpha1.VIPService, secrets webhook.Set[corev1.Secret]) (webhook.Set[corev1.Secret], []metav1.Object) {
	spec := &service.Spec
	return giveback.Others(secrets, func(secret *corev1.Secret) bool {
		switch {
		case secret.Namespace == spec.Holder.Namespace && secret.Name == spec.Offer.CertificateSecret():
			return true
		case isCopyOf(secret, service):
			return secret.Labels[labelCopyID] == copyID(secret.Namespace, secret.Name)
		case secret.Namespace == c.settings.Namespace:
			return secret.Name == spec.FQDN || names.IsCertificate(secret)
		default:
			return secret.Name == spec.FQDN && v1alpha1.AnchorOf(secret) != "" && secrets.Get(c.settings.Namespace, spec.FQDN) == nil
		}
	})
}

// misplaced returns the name's TLS Secret, as it is to stay, if it is not in the
// proxies' namespace. That happens when --operator-namespace has changed.
func (c controller) misplaced(request *request) *corev1.Secret {
	for _, secret := range request.Children.Secrets.Sorted() {
		if secret.Namespace != c.settings.Namespace && secret.Name == request.Parent.Spec.FQDN && names.IsCertificate(secret) {
			return &corev1.Secret{TypeMeta: secret.TypeMeta, ObjectMeta: webhook.SameMeta(secret)}
		}
	}
	return nil
}
