package vipservice

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// whyNotReady returns the first thing that keeps a name from being served as
// its holder asked, given the status that is about to be written.
func whyNotReady(
	service *v1alpha1.VIPService, status *v1alpha1.VIPServiceStatus, secretProblem *v1alpha1.Problem, now time.Time,
) *v1alpha1.Problem {
	spec, report := &service.Spec, service.Report()
	certificate := certificateProblem(service, status, now)
	switch {
	case spec.Phase != v1alpha1.PhaseBound:
		return whyNotBound(spec, report)
	case report.Problem != nil:
		return report.Problem
	case status.Failure != nil:
		return status.Failure
	case secretProblem != nil:
		return secretProblem
	case len(status.Addresses) == 0:
		return v1alpha1.Problemf(reasons.Pending, "the Tailscale Service has not been made yet")
	case certificate != nil && spec.Offer.CertificateSecret() != "":
		return certificate // The backend's Pods may be waiting for it.
	case status.NoEndpoints && status.Unwatched:
		return v1alpha1.Problemf(reasons.Pending, "looking for the backends' endpoints")
	case status.NoEndpoints:
		return noEndpoints(spec)
	case certificate != nil:
		return certificate
	case report.Router != nil && len(report.Router.Ports) == 0 && len(report.Router.Certificates) > 0:
		return &report.Router.Certificates[0].Problem
	case !slices.Contains(report.ServedBy, spec.ProxyGroup):
		return v1alpha1.Problemf(reasons.WaitingForProxies,
			"waiting for a replica of %s to advertise the name", spec.ProxyGroup)
	default:
		return hostsProblem(service, status)
	}
}

func whyNotBound(spec *v1alpha1.VIPServiceSpec, report v1alpha1.Report) *v1alpha1.Problem {
	switch {
	case spec.Phase == v1alpha1.PhaseDraining:
		return v1alpha1.Problemf(reasons.Draining, "the claim is gone; waiting for the proxies to stop advertising the name")
	case spec.Phase == v1alpha1.PhaseRetained:
		return v1alpha1.Problemf(reasons.Retained,
			"kept for %s until %s; delete this VIPService to release it sooner", spec.KeptFor(), spec.RetainedUntilText())
	case len(report.Refused) > 0:
		return new(report.Refused[slices.Min(slices.Collect(maps.Keys(report.Refused)))])
	default:
		return v1alpha1.Problemf(reasons.Unbound, "no claim has the name")
	}
}

func noEndpoints(spec *v1alpha1.VIPServiceSpec) *v1alpha1.Problem {
	services := watchedServices(&spec.Offer)
	if len(services) == 0 && spec.Offer.Routed != nil {
		return v1alpha1.Problemf(reasons.NoUsableRoute,
			"hostname %q has no valid listener, so it is not advertised; correct the listeners", spec.Offer.Hostname)
	}
	if len(services) == 0 {
		return v1alpha1.Problemf(reasons.NoUsableRoute,
			"no path of hostname %q has a usable backend, so it is not advertised; "+
				"give it a rule or a default backend whose Service exists", spec.Offer.Hostname)
	}
	return v1alpha1.Problemf(reasons.NoReadyEndpoints,
		"Service %s has no ready endpoint, so the name is not advertised; check its selector and its Pods", strings.Join(services, ", "))
}
