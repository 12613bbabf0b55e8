package binder

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
)

// keepCertificates returns the TLS Secrets that are to stay, of those that have
// lost their VIPService. Certificates are rationed, so each goes this way:
//  1. Its anchor saves it from the garbage collector, and Metacontroller has the Binder adopt it.
//  2. The binder marks it with the time until which it is kept.
//  3. If its namespace has the hostname again by then, the binder hands it to the new
//     VIPService. If another namespace needs the Secret's name, if its namespace
//     has been made anew, or if time is up, it is deleted.
func (f *facts) keepCertificates(secrets webhook.Set[corev1.Secret], later *followUp) []metav1.Object {
	var kept []metav1.Object
	for _, secret := range secrets.Sorted() {
		namespace, uid := secret.Labels[names.LabelParentNamespace], f.namespaceOf(secret)
		switch user := f.userOf(secret); {
		case f.namespaces.replaced(namespace, uid):
		case user != nil && user.Spec.Holder.Namespace == namespace && (uid == "" || uid == user.Spec.Holder.NamespaceUID):
			kept = append(kept, f.handOver(secret, user))
		case user != nil && user.Spec.Holder.Namespace != namespace && user.Spec.Offer.NeedsCertificate():
		case len(secret.Data[corev1.TLSCertKey]) == 0:
		default:
			if until := f.keptUntil(secret, f.settings.CertificateRetention); later.waitUntil(until) {
				kept = append(kept, f.tlsSecret(secret, until.Format(time.RFC3339)))
			}
		}
	}
	return kept
}

// namespaceOf returns the UID of the namespace that a certificate is kept for, if that is known.
func (f *facts) namespaceOf(secret *corev1.Secret) types.UID {
	recorded, labelled := secret.Labels[names.LabelNamespaceUID]
	uid := f.namespaces.identify(secret.Labels[names.LabelParentNamespace], types.UID(recorded), f.owner.restored(secret))
	if uid == "" && !labelled && !f.owner.restored(secret) {
		return "deleted" // It was stored without the UID, and its namespace has gone since.
	}
	return uid
}

// userOf returns the VIPService whose certificate has the Secret's name, or nil.
func (f *facts) userOf(secret *corev1.Secret) *v1alpha1.VIPService {
	hostname, _, _ := strings.Cut(secret.Name, ".")
	service := f.records.VIPServices[hostname]
	if service == nil || service.DeletionTimestamp != nil || service.Spec.FQDN != secret.Name {
		return nil
	}
	return service
}

// keptUntil returns the time that an object is marked with, or else a period from now.
func (f *facts) keptUntil(object metav1.Object, period time.Duration) time.Time {
	if until, err := time.Parse(time.RFC3339, object.GetAnnotations()[names.AnnotationKeptUntil]); err == nil {
		return until
	}
	return f.now.Add(period).UTC().Truncate(time.Second)
}

// tlsSecret repeats the Secret's labels, which an apply would otherwise remove.
func (f *facts) tlsSecret(observed *corev1.Secret, keptUntil string) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       observed.Namespace,
			Name:            observed.Name,
			Labels:          labels.Merge(observed.Labels, labels.Set{names.LabelNamespaceUID: string(f.namespaceOf(observed))}),
			Annotations:     map[string]string{names.AnnotationKeptUntil: keptUntil},
			OwnerReferences: v1alpha1.Owners(f.owner.clusterID, f.owner.reference),
		},
	}
}

// handOver makes a VIPService the Secret's controller. The Binder's reference and
// its mark are overwritten, not left out: an apply removes only what it once set,
// and an adoption or a restore may have set these.
func (f *facts) handOver(observed *corev1.Secret, to *v1alpha1.VIPService) *corev1.Secret {
	secret := f.tlsSecret(observed, "")
	metav1.GetControllerOfNoCopy(secret).Controller = new(false)
	secret.OwnerReferences = append(secret.OwnerReferences, to.ControllerReference())
	metav1.SetMetaDataLabel(&secret.ObjectMeta, names.LabelControllerUID, string(to.UID))
	return secret
}

// withoutStrays takes out the Secrets and ConfigMaps that the binder did not make
// in the proxies' namespace, and returns the answers that keep them from being deleted.
func withoutStrays(
	secrets webhook.Set[corev1.Secret], configMaps webhook.Set[corev1.ConfigMap], namespace string,
) (webhook.Set[corev1.Secret], webhook.Set[corev1.ConfigMap], []metav1.Object) {
	// What we made is anchored. It is in another namespace only while --operator-namespace is wrong.
	made := func(object metav1.Object, named bool) bool {
		return named && (object.GetNamespace() == namespace || v1alpha1.AnchorOf(object) != "")
	}
	secrets, answers := giveback.Others(secrets, func(secret *corev1.Secret) bool { return made(secret, names.IsCertificate(secret)) })
	configMaps, marked := giveback.Others(configMaps, func(configMap *corev1.ConfigMap) bool {
		return made(configMap, names.IsBinderRecord(configMap))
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
			same := &corev1.ConfigMap{TypeMeta: configMap.TypeMeta, ObjectMeta: webhook.SameMeta(configMap), Data: configMap.Data}
			answers = append(answers, same)
		}
	}
	return secrets, configMaps, answers
}
