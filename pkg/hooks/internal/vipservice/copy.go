package vipservice

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
)

// holderCopy returns the Secret that gives the holder's backends the name's
// certificate, or why there can be none. It is made only once there is a
// certificate, so that a Pod which mounts it never starts without one.
func (c controller) holderCopy(request *request, found *findings) (*corev1.Secret, *v1alpha1.Problem) {
	service, spec := request.Parent, &request.Parent.Spec
	namespace, name := spec.Holder.Namespace, spec.Offer.CertificateSecret()
	if name == "" || !spec.InUse() {
		return nil, nil
	}

	if (namespace == c.settings.Namespace && name == spec.FQDN) || (found != nil && found.CopyTaken) {
		return nil, v1alpha1.Problemf(reasons.SecretTaken,
			"annotation %s: Secret %s/%s belongs to something else; delete it, or name another", names.AnnotationCertificate, namespace, name)
	}
	observed, source := request.Children.Secrets.Get(namespace, name), request.Children.Secrets.Get(c.settings.Namespace, spec.FQDN)
	if !hasCertificate(source) {
		source = observed // The last one serves while another is issued.
	}
	// A draining name's namespace may be on its way out, and would refuse a new Secret.
	if !hasCertificate(source) || (observed == nil && (spec.Phase != v1alpha1.PhaseBound || found == nil)) {
		return nil, nil
	}
	return &corev1.Secret{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name,
			Labels: map[string]string{labelCopyOf: service.Name, labelCopyID: copyID(namespace, name)},
		},
		Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{corev1.TLSCertKey: source.Data[corev1.TLSCertKey], corev1.TLSPrivateKeyKey: source.Data[corev1.TLSPrivateKeyKey]},
	}, nil
}

// labelCopyOf has the hostname whose certificate a Secret was given.
const labelCopyOf = "tailsyncer.dev/certificate-of"

// labelCopyID tells the Secret that we made from a user's copy of it.
const labelCopyID = "tailsyncer.dev/certificate-copy"

func copyID(namespace, name string) string { return names.Digest(10, namespace, name) }

// isCopyOf also knows a copy that came from a backup, or from an earlier VIPService.
func isCopyOf(secret *corev1.Secret, service *v1alpha1.VIPService) bool {
	return secret.Labels[labelCopyOf] == service.Name
}

// copyWantedSince returns since when the holder's copy has been missing or out of date.
func copyWantedSince(request *request, wanted *corev1.Secret, now time.Time) *metav1.Time {
	if isWritten(request, wanted) {
		return nil
	}
	return cmp.Or(request.Parent.Status.CopyWantedSince, new(metav1.NewTime(now.Truncate(time.Second))))
}

// withoutCopies takes out the Secrets that users have copied from ours, labels and
// all, and returns the answers that give them back.
func (c controller) withoutCopies(
	service *v1alpha1.VIPService, secrets webhook.Set[corev1.Secret],
) (webhook.Set[corev1.Secret], []metav1.Object) {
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
