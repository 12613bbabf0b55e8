// Package vipservice keeps one name on the tailnet: it claims the Tailscale
// Service, holds the TLS Secret, and sums up the name's state. Its finalize hook
// is the only place where a Tailscale Service is released.
package vipservice

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

type children struct {
	Secrets webhook.Set[corev1.Secret]      `json:"Secret.v1"`
	Watches webhook.Set[v1alpha1.NameWatch] `json:"NameWatch.tailsyncer.dev/v1alpha1"`
}

type related struct {
	Binders webhook.Set[v1alpha1.Binder] `json:"Binder.tailsyncer.dev/v1alpha1"`
	// Secrets has the credentials of a further Tailnet.
	Secrets webhook.Set[corev1.Secret] `json:"Secret.v1"`
	// Namespaces are only in a request that was written by hand.
	Namespaces webhook.Set[metav1.PartialObjectMetadata] `json:"Namespace.v1"`
}

type request = webhook.Request[v1alpha1.VIPService, children, related]

type controller struct {
	settings  settings.Settings
	now       func() time.Time
	tailnets  *tailnets.Directory
	registrar *registrar
}

// New returns the vipservice controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{settings, now, directory, newRegistrar(settings.DriftInterval, now, log)}
	return webhook.Hooks[v1alpha1.VIPService, children, related]{
		Name:      "vipservice",
		Style:     webhook.Composite,
		Parent:    v1alpha1.GroupVersion.WithKind("VIPService"),
		Needs:     v1alpha1.NameWatches,
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

// customize leaves all else to the NameWatch. A Tailnet's credentials cannot pass through that, since it is no Secret.
func (c controller) customize(service *v1alpha1.VIPService) []webhook.Rule {
	rules := []webhook.Rule{webhook.All(v1alpha1.Binders)}
	if service.Spec.Tailnet != "" {
		rules = append(rules, c.tailnets.Rule(service.Spec.Tailnet))
	}
	return rules
}

// homeOf returns nil while there is no Binder that has reported.
//
// Our manifest lists NameWatches, and our rules select Binders. A request that shows neither was written by hand, and
// no Binder or NameWatch will follow it. It may show kube-system and the default tailnet's record in their place.
func (c controller) homeOf(request *request) *v1alpha1.Home {
	related := &request.Related
	if binder := related.Binders.Get("", v1alpha1.BinderName); binder != nil {
		return binder.Status.Home
	}
	if related.Binders != nil || request.Manages(v1alpha1.NameWatches) {
		return nil
	}
	cluster := cmp.Or(related.Namespaces.Get("", metav1.NamespaceSystem), &metav1.PartialObjectMetadata{})
	return tailnets.HomeOf(c.settings.Namespace, related.Secrets, cluster.UID)
}

func (c controller) api(request *request, home *v1alpha1.Home) tailnet.API {
	if name := request.Parent.Spec.Tailnet; name != "" {
		return c.tailnets.Find(name, request.Related.Secrets).API
	}
	return c.tailnets.DefaultAPI(home)
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	var response webhook.Response
	service, home := request.Parent, c.homeOf(request)
	request.Children.Secrets, response.Children = c.withoutCopies(service, request.Children.Secrets)
	asked := question{
		Holder: service.Spec.Phase != v1alpha1.PhaseBound && service.Spec.KeepSeconds > 0,
		Secret: c.mayHaveNamesake(request, home),
	}
	watch, found := ask(request, asked)
	status := watchedStatus(service, found)

	if service.Spec.Phase == v1alpha1.PhaseBound && service.Spec.FQDN != "" {
		if home != nil {
			backendsChanged := status.NoEndpoints != service.Status.NoEndpoints || !maps.Equal(status.Lookups, service.Status.Lookups)
			var nextCheck time.Duration
			status.Registration, nextCheck = c.registrar.register(ctx, c.api(request, home), service, c.owner(service, home), backendsChanged)
			response.ResyncWithin(nextCheck)
		}
		status.Warnings = warnings(service, status.Registration)
	}

	secrets := c.planSecrets(request, asked.Secret, found, &status)
	response.Children = slices.Concat(response.Children, watch, secrets.objects)
	for _, wait := range secrets.waits {
		if wait > 0 {
			response.ResyncWithin(wait)
		}
	}
	ready := conditions.Unless(whyNotReady(service, &status, secrets.problem, c.now()), v1alpha1.ConditionReady, reasons.Serving, "")
	status.Conditions = conditions.Replace(service.Status.Conditions, service.Generation, c.now(), conditions.Summarize(ready)...)
	response.Status = status
	return response
}

// watchedStatus starts the next status with the NameWatch's findings. Without any, it keeps the last ones.
func watchedStatus(service *v1alpha1.VIPService, found *findings) v1alpha1.VIPServiceStatus {
	last := &service.Status
	// A draining name is served to the end, and may yet be claimed again.
	status := v1alpha1.VIPServiceStatus{
		Owner: service.Spec.Holder.String(), Registration: last.Registration, NoEndpoints: last.NoEndpoints, Lookups: last.Lookups,
	}
	bound := service.Spec.Phase == v1alpha1.PhaseBound
	switch {
	case found == nil && bound && len(watchedServices(&service.Spec.Offer)) > 0:
		status.Unwatched, status.NoEndpoints = true, last.NoEndpoints || len(last.Addresses) == 0
	case found == nil && bound:
		status.NoEndpoints, status.Lookups = (&question{Spec: service.Spec}).observeBackends(nil).NoEndpoints, nil
	case found == nil:
		status.Unwatched, status.ChangedBackends = true, last.ChangedBackends
	case bound:
		status.NoEndpoints, status.Lookups = found.NoEndpoints, found.Lookups
	default:
		status.ChangedBackends = found.ChangedBackends
		status.HolderLeft, status.HolderYields = found.Wish == claim.Left, found.Wish == claim.Yields
	}
	return status
}

// secrets are a name's TLS Secret and the holder's copy.
type secrets struct {
	objects []metav1.Object
	problem *v1alpha1.Problem
	// waits are the times until something about them changes by itself.
	waits []time.Duration
}

// planSecrets also completes the status with the state of the certificate and of its copy.
func (c controller) planSecrets(request *request, looks bool, found *findings, status *v1alpha1.VIPServiceStatus) (plan secrets) {
	service, now := request.Parent, c.now()
	restoreEnds := c.restoreEnds(service)
	secret, certificate, problem := c.certificate(request, looks, found, restoreEnds)
	certificate, remembered := untilForgotten(withStaleBefore(certificate, service.Status.Certificate, now), now)
	status.Certificate = c.withIssuedAt(certificate, request)
	status.CertificateWantedSince = certificateWantedSince(service, status, now)
	plan.waits = []time.Duration{restoreEnds.Sub(now), remembered, certificateDeadline(status).Sub(now)}
	if secret != nil {
		plan.objects = append(plan.objects, secret)
	}

	copied, copyProblem := c.holderCopy(request, found)
	if copied != nil {
		plan.objects = append(plan.objects, copied)
		status.CopyWantedSince = copyWantedSince(request, copied, now)
	}
	plan.problem = cmp.Or(
		problem, c.awaitSecret(request, secret, status.CertificateWantedSince),
		copyProblem, c.awaitSecret(request, copied, status.CopyWantedSince))
	if plan.problem != nil && plan.problem.Reason == reasons.SecretNotWritten {
		plan.waits = append(plan.waits, unapplied.Patience) // Metacontroller's own retries grow many minutes apart.
	}
	return plan
}

// awaitSecret reports a Secret that has been asked for since a time, and is still
// not there as asked. Metacontroller never tells a hook that a child was refused. It does
// call again, so the first wait needs no timer.
func (c controller) awaitSecret(request *request, wanted *corev1.Secret, since *metav1.Time) *v1alpha1.Problem {
	if wanted == nil || since == nil || c.now().Sub(since.Time) < unapplied.Patience || isWritten(request, wanted) {
		return nil
	}
	return v1alpha1.Problemf(reasons.SecretNotWritten,
		"Secret %s/%s has not been written; a quota or an admission policy may be refusing it, "+
			"as the SyncError Events of VIPService %s would say",
		wanted.Namespace, wanted.Name, request.Parent.Name)
}

func isWritten(request *request, wanted *corev1.Secret) bool {
	observed := request.Children.Secrets.Get(wanted.Namespace, wanted.Name)
	return observed != nil && (wanted.Data == nil || bytes.Equal(observed.Data[corev1.TLSCertKey], wanted.Data[corev1.TLSCertKey]))
}
