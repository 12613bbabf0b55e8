package vipservice

import (
	"crypto/x509"
	"encoding/pem"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/quota"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

func wantsCertificate(spec *v1alpha1.VIPServiceSpec) bool {
	return spec.Phase == v1alpha1.PhaseBound && spec.FQDN != "" && spec.Offer.NeedsCertificate()
}

// mayHaveNamesake reports whether the name's TLS Secret is wanted, is no child, and may exist all the same.
// A name that the cluster has never had is spared the look.
func (c controller) mayHaveNamesake(request *request, home *v1alpha1.Home) bool {
	service := request.Parent
	return wantsCertificate(&service.Spec) && request.Children.Secrets.Get(c.settings.Namespace, service.Spec.FQDN) == nil &&
		(service.Status.Certificate != nil || service.Spec.Inherited || service.Report().Namesake ||
			home == nil || home.ClusterID != v1alpha1.AnchorOf(service))
}

// certificate returns the name's TLS Secret and its state, or why there is none.
// A Secret is kept for as long as the name is, needed or not: certificates are rationed.
func (c controller) certificate(
	request *request, looks bool, found *findings, restoreEnds time.Time,
) (*corev1.Secret, *v1alpha1.Certificate, *v1alpha1.Problem) {
	service, spec := request.Parent, &request.Parent.Spec
	if elsewhere := c.misplaced(request); elsewhere != nil {
		return elsewhere, service.Status.Certificate, v1alpha1.Problemf(reasons.WrongNamespace,
			"the certificate is in namespace %s, and the syncer has --operator-namespace=%s; ask an administrator to set that back",
			elsewhere.Namespace, c.settings.Namespace)
	}
	observed := request.Children.Secrets.Get(c.settings.Namespace, spec.FQDN)
	switch {
	case observed == nil && !wantsCertificate(spec):
		return nil, nil, nil
	case !spec.Offer.NeedsCertificate():
		return c.secret(service), nil, nil
	case observed != nil:
		return c.secret(service), certificateState(service, contentsOf(observed)), nil
	case looks && found == nil:
		return nil, service.Status.Certificate, v1alpha1.Problemf(reasons.Pending, "looking for Secret %s/%s", c.settings.Namespace, spec.FQDN)
	}

	var namesake *foundSecret
	if looks {
		namesake = found.Secret
	}
	switch {
	case namesake != nil && namesake.Kept && !namesake.ForHolder:
		return nil, nil, v1alpha1.Problemf(reasons.Pending, "the certificate of the name's last holder has not been deleted yet")
	case namesake != nil && namesake.Kept:
		return nil, certificateState(service, namesake), nil // The Binder hands it over.
	case namesake != nil && !namesake.MayTake:
		return nil, nil, v1alpha1.Problemf(reasons.SecretTaken,
			"Secret %s/%s, which the proxies need for the certificate, belongs to something else; "+
				"ask an administrator to remove it, or choose another hostname", c.settings.Namespace, spec.FQDN)
	case namesake == nil && !restoreEnds.IsZero():
		return nil, nil, v1alpha1.Problemf(reasons.AwaitingRestore,
			"waiting for Secret %s/%s to be restored; without it, a new certificate is ordered at %s",
			c.settings.Namespace, spec.FQDN, restoreEnds.UTC().Format(time.RFC3339))
	case namesake == nil && service.CertificateState() == v1alpha1.CertificatePending:
		// It may have been filled and deleted since we last looked. Record that before
		// making another, or a call with the new Secret and the old status would miss it.
		return nil, &v1alpha1.Certificate{State: v1alpha1.CertificateRestarting}, nil
	}
	return c.secret(service), certificateState(service, namesake), nil
}

// restoreEnds is zero unless the name's TLS Secret may be yet to come from a backup.
func (c controller) restoreEnds(service *v1alpha1.VIPService) time.Time {
	if service.CertificateState() != "" {
		return time.Time{}
	}
	if ends := service.Report().RestoreEnds; ends.After(c.now()) {
		return ends
	}
	return v1alpha1.RestoreEnds(service, c.now())
}

// secret has no data and no type. The proxies own the data, and a TLS Secret
// cannot be made without it. By its anchor and the binder's label, it passes to
// the Binder when the VIPService goes.
func (c controller) secret(service *v1alpha1.VIPService) *corev1.Secret {
	spec := &service.Spec
	return &corev1.Secret{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       c.settings.Namespace,
			Name:            spec.FQDN,
			OwnerReferences: v1alpha1.Owners(v1alpha1.AnchorOf(service), service.ControllerReference()),
			Labels: map[string]string{
				names.LabelBinder:          v1alpha1.BinderName,
				names.LabelManaged:         "true",
				names.LabelSecretType:      kubetypes.LabelSecretTypeCerts,
				names.LabelProxyGroup:      names.LabelValue(spec.ProxyGroup),
				names.LabelDomain:          names.LabelValue(spec.FQDN),
				names.LabelParentType:      strings.ToLower(spec.Holder.Kind),
				names.LabelParent:          names.LabelValue(spec.Holder.Name),
				names.LabelParentNamespace: spec.Holder.Namespace,
				names.LabelNamespaceUID:    string(spec.Holder.NamespaceUID),
			},
		},
	}
}

// replicaMemory is how long a stock proxy that does not order certificates serves one without reading its Secret again.
const replicaMemory = 24 * time.Hour

// withStaleBefore notes in a certificate's next state when its last one stopped being fit to serve. A routine renewal leaves
// that as it was.
func withStaleBefore(next, last *v1alpha1.Certificate, now time.Time) *v1alpha1.Certificate {
	if next == nil || last == nil {
		return next
	}
	noted := *next
	noted.StaleBefore = last.StaleBefore
	late := last.NotAfter != nil && !last.NotAfter.Equal(next.NotAfter) && last.NotAfter.Sub(now) < replicaMemory
	if last.State == v1alpha1.CertificateIssued && (next.State != v1alpha1.CertificateIssued || late) {
		noted.StaleBefore = new(metav1.NewTime(now.Truncate(time.Second)))
	}
	return &noted
}

// withIssuedAt notes in a certificate's next state when it was ordered, for the binder to count.
func (c controller) withIssuedAt(next *v1alpha1.Certificate, request *request) *v1alpha1.Certificate {
	secret := request.Children.Secrets.Get(c.settings.Namespace, request.Parent.Spec.FQDN)
	if !isIssued(next) || secret == nil {
		return next
	}
	noted := *next
	noted.IssuedAt = quota.IssuedAt(request.Parent.Status.Certificate, secret.Data[corev1.TLSCertKey], c.now())
	return &noted
}

// issuerMemory is the 30 seconds for which a v1.106.5 issuer trusts its last reading of a certificate, and a margin.
const issuerMemory = 35 * time.Second

// untilForgotten keeps a name whose certificate was lost out of the serve config, and returns for how much longer. An
// issuer that got the name back sooner would find the lost certificate in its memory, and sleep for a day.
func untilForgotten(certificate *v1alpha1.Certificate, now time.Time) (*v1alpha1.Certificate, time.Duration) {
	if certificate == nil || certificate.State == v1alpha1.CertificateIssued || certificate.StaleBefore == nil {
		return certificate, 0
	}
	left := certificate.StaleBefore.Add(issuerMemory).Sub(now)
	if left <= 0 {
		return certificate, 0
	}
	return &v1alpha1.Certificate{State: v1alpha1.CertificateRestarting, StaleBefore: certificate.StaleBefore}, left
}

func certificateState(service *v1alpha1.VIPService, secret *foundSecret) *v1alpha1.Certificate {
	if secret != nil && secret.Filled {
		return &v1alpha1.Certificate{State: v1alpha1.CertificateIssued, NotAfter: secret.NotAfter}
	}

	// An issuer that has had a certificate for the name sleeps for a day.
	restart := false
	switch issuer := service.Report().Issuer; service.CertificateState() {
	case "":
		restart = issuer == v1alpha1.IssuerBusy
	case v1alpha1.CertificateIssued:
		restart = true
	case v1alpha1.CertificateRestarting:
		restart = issuer != v1alpha1.IssuerIdle || secret == nil
	}
	if restart {
		return &v1alpha1.Certificate{State: v1alpha1.CertificateRestarting}
	}
	return &v1alpha1.Certificate{State: v1alpha1.CertificatePending}
}

func hasCertificate(secret *corev1.Secret) bool {
	return secret != nil && len(secret.Data[corev1.TLSCertKey]) > 0 && len(secret.Data[corev1.TLSPrivateKeyKey]) > 0
}

func contentsOf(secret *corev1.Secret) *foundSecret {
	found := &foundSecret{Filled: hasCertificate(secret)}
	if block, _ := pem.Decode(secret.Data[corev1.TLSCertKey]); block != nil {
		if leaf, err := x509.ParseCertificate(block.Bytes); err == nil {
			found.NotAfter = new(metav1.NewTime(leaf.NotAfter))
		}
	}
	return found
}
