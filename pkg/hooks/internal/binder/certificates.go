package binder

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// keepCertificates returns the TLS Secrets that are to stay, of those that have
// lost their VIPService. Certificates are rationed, so each goes this way:
//  1. Its anchor saves it from the garbage collector, and Metacontroller has the Binder adopt it.
//  2. The binder marks it with the time until which it is kept.
//  3. If its namespace has the hostname again by then, the binder hands it to the new
//     VIPService. If another namespace needs the Secret's name, if its namespace
//     has been made anew, or if time is up, it is deleted.
func (p *planner) keepCertificates() []metav1.Object {
	var kept []metav1.Object
	for _, secret := range p.observed.Secrets.Sorted() {
		namespace, uid := secret.Labels[names.LabelParentNamespace], p.namespaceOf(secret)
		switch user := p.userOf(secret); {
		case p.namespaces.replaced(namespace, uid):
		case user != nil && user.Spec.Holder.Namespace == namespace && (uid == "" || uid == user.Spec.Holder.NamespaceUID):
			kept = append(kept, p.handOver(secret, user))
		case user != nil && user.Spec.Holder.Namespace != namespace && user.Spec.Offer.NeedsCertificate():
		case len(secret.Data[corev1.TLSCertKey]) == 0:
		default:
			if until := p.keptUntil(secret, p.settings.CertificateRetention); p.waitUntil(until) {
				kept = append(kept, p.tlsSecret(secret, until.Format(time.RFC3339)))
			}
		}
	}
	return kept
}

// namespaceOf returns the UID of the namespace that a certificate is kept for, if that is known.
func (p *planner) namespaceOf(secret *corev1.Secret) types.UID {
	recorded, labelled := secret.Labels[names.LabelNamespaceUID]
	uid := p.namespaces.identify(secret.Labels[names.LabelParentNamespace], types.UID(recorded), p.owner.restored(secret))
	// During an upgrade, Metacontroller may still go by an earlier release's rules, and send only kube-system.
	allInView := p.namespaces.uid(metav1.NamespaceDefault) != ""
	if uid == "" && allInView && !labelled && !p.owner.restored(secret) {
		return "deleted" // It was stored without the UID, and its namespace has gone since.
	}
	return uid
}

// userOf returns the VIPService whose certificate has the Secret's name, or nil.
func (p *planner) userOf(secret *corev1.Secret) *v1alpha1.VIPService {
	hostname, _, _ := strings.Cut(secret.Name, ".")
	service := p.observed.VIPServices[hostname]
	if service == nil || service.DeletionTimestamp != nil || service.Spec.FQDN != secret.Name {
		return nil
	}
	return service
}

// keptUntil returns the time that an object is marked with, or else a period from now.
func (p *planner) keptUntil(object metav1.Object, period time.Duration) time.Time {
	if until, err := time.Parse(time.RFC3339, object.GetAnnotations()[names.AnnotationKeptUntil]); err == nil {
		return until
	}
	return p.now.Add(period).UTC().Truncate(time.Second)
}

// tlsSecret repeats the Secret's labels, which an apply would otherwise remove.
func (p *planner) tlsSecret(observed *corev1.Secret, keptUntil string) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       observed.Namespace,
			Name:            observed.Name,
			Labels:          labels.Merge(observed.Labels, labels.Set{names.LabelNamespaceUID: string(p.namespaceOf(observed))}),
			Annotations:     map[string]string{names.AnnotationKeptUntil: keptUntil},
			OwnerReferences: slices.Clone(p.owner.references),
		},
	}
}

// handOver makes a VIPService the Secret's controller. The Binder's reference and
// its mark are overwritten, not left out: an apply removes only what it once set,
// and an adoption or a restore may have set these.
func (p *planner) handOver(observed *corev1.Secret, to *v1alpha1.VIPService) *corev1.Secret {
	secret := p.tlsSecret(observed, "")
	metav1.GetControllerOfNoCopy(secret).Controller = new(false)
	secret.OwnerReferences = append(secret.OwnerReferences, to.ControllerReference())
	metav1.SetMetaDataLabel(&secret.ObjectMeta, names.LabelControllerUID, string(to.UID))
	return secret
}
