package vipservice

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
)

// certificatePatience is well above the minute or two that a certificate takes.
const certificatePatience = 10 * time.Minute

// certificateWantedSince returns when the issuer could first have started on a
// certificate that is still missing.
func certificateWantedSince(service *v1alpha1.VIPService, status *v1alpha1.VIPServiceStatus, now time.Time) *metav1.Time {
	if !wantsCertificate(&service.Spec) || len(status.Addresses) == 0 || service.Report().Problem != nil || isIssued(status.Certificate) {
		return nil
	}
	return cmp.Or(service.Status.CertificateWantedSince, new(metav1.NewTime(now.Truncate(time.Second))))
}

func isIssued(certificate *v1alpha1.Certificate) bool {
	return certificate != nil && certificate.State == v1alpha1.CertificateIssued
}

// certificateDeadline returns when the certificate becomes overdue or expires, if ever.
func certificateDeadline(status *v1alpha1.VIPServiceStatus) time.Time {
	switch {
	case status.CertificateWantedSince != nil:
		return status.CertificateWantedSince.Add(certificatePatience)
	case isIssued(status.Certificate) && status.Certificate.NotAfter != nil:
		return status.Certificate.NotAfter.Time
	default:
		return time.Time{}
	}
}

// certificateProblem says why clients would get no valid certificate, or returns nil.
func certificateProblem(service *v1alpha1.VIPService, status *v1alpha1.VIPServiceStatus, now time.Time) *v1alpha1.Problem {
	spec, report, deadline := &service.Spec, service.Report(), certificateDeadline(status)
	late := !deadline.IsZero() && !now.Before(deadline)
	switch issued := isIssued(status.Certificate); {
	case !spec.Offer.NeedsCertificate(), issued && !late:
		return nil
	case issued:
		return v1alpha1.Problemf(reasons.CertificateExpired,
			"the certificate expired at %s, so clients refuse it; the log of Pod %s-0 says why it was not renewed",
			deadline.UTC().Format(time.RFC3339), spec.ProxyGroup)
	case report.Warning != nil && report.Warning.Reason == reasons.HTTPSNotEnabled:
		return report.Warning
	case report.CertificateLimit != nil:
		return report.CertificateLimit
	case late:
		return v1alpha1.Problemf(reasons.CertificateOverdue,
			"Pod %s-0 has no certificate after %.0f minutes. It gets none until the tailnet approves it as a host: %s. Otherwise its log says why",
			spec.ProxyGroup, certificatePatience.Minutes(), howToApprove(service))
	default:
		return v1alpha1.Problemf(reasons.WaitingForCertificate,
			"waiting for Pod %s-0 to get a certificate; if this takes over a few minutes, its log says why", spec.ProxyGroup)
	}
}

// hostsProblem says why the tailnet sends the proxies no traffic, or returns nil.
func hostsProblem(service *v1alpha1.VIPService, status *v1alpha1.VIPServiceStatus) *v1alpha1.Problem {
	switch {
	case len(status.MissingPorts) > 0:
		return status.Conflict
	case status.Approval == v1alpha1.ApprovalPending:
		return v1alpha1.Problemf(reasons.HostsNotApproved, "the tailnet has approved no host of the name: %s", howToApprove(service))
	default:
		return nil
	}
}

func howToApprove(service *v1alpha1.VIPService) string {
	return fmt.Sprintf("a tailnet administrator can approve the proxies of ProxyGroup %s as hosts of %s in the admin console, "+
		"or add this to the tailnet's policy: %s",
		service.Spec.ProxyGroup, names.TailscaleService(service.Name), tailnetpolicy.Hosts(service.Spec.Offer.Tags, service.Report().GroupTags))
}

func warnings(service *v1alpha1.VIPService, known v1alpha1.Registration) (found []v1alpha1.Problem) {
	if len(known.Duplicates) > 0 {
		found = append(found, *v1alpha1.Problemf(reasons.DuplicateOperatorID,
			"the cluster whose kube-system has the UID %s also serves the name, under this cluster's operator ID %s; "+
				"ask an administrator to give one of them another --operator-id",
			strings.Join(known.Duplicates, ", "), known.OperatorID))
	}
	if known.Approval == v1alpha1.ApprovalPartial {
		found = append(found, *v1alpha1.Problemf(reasons.SomeHostsNotApproved,
			"some hosts of the name await approval, and could not take over its traffic: %s", howToApprove(service)))
	}
	return found
}
