// Package vipservice keeps one name on the tailnet: it claims the Tailscale
// Service, holds the TLS Secret, and sums up the name's state. Its finalize hook
// is the only place where a Tailscale Service is released.
package vipservice

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

type children struct {
	Secrets webhook.Set[corev1.Secret] `json:"Secret.v1"`
}

type related struct {
	Secrets        webhook.Set[corev1.Secret]             `json:"Secret.v1"`
	EndpointSlices webhook.Set[discoveryv1.EndpointSlice] `json:"EndpointSlice.discovery.k8s.io/v1"`
	Namespaces     webhook.Set[corev1.Namespace]          `json:"Namespace.v1"`
	Holders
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
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

func (c controller) customize(service *v1alpha1.VIPService) []webhook.Rule {
	spec := &service.Spec
	if service.DeletionTimestamp != nil || spec.Phase != v1alpha1.PhaseBound {
		return append(c.holderRules(service), clusterRule, backendRule(spec), c.tailnets.Rule(spec.Tailnet))
	}

	slices := discoveryv1.SchemeGroupVersion.WithResource("endpointslices")
	rules := []webhook.Rule{
		clusterRule,
		c.tailnets.Rule(spec.Tailnet),
		webhook.WithLabelIn(slices, discoveryv1.LabelServiceName, watchedServices(&spec.Offer)...).In(spec.Holder.Namespace),
	}
	if wantsCertificate(spec) {
		// Someone else's Secret may have the name, and an apply would take it over.
		rules = append(rules, webhook.Named(corev1.SchemeGroupVersion.WithResource("secrets"), spec.FQDN).In(c.settings.Namespace), copyRule(spec))
	}
	return rules
}

func (c controller) api(request *request) tailnet.API {
	return c.tailnets.Find(request.Parent.Spec.Tailnet, request.Related.Secrets).API
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	var response webhook.Response
	service := request.Parent
	request.Children.Secrets, response.Children = c.withoutCopies(service, request.Children.Secrets)
	status := v1alpha1.VIPServiceStatus{Owner: service.Spec.Holder.String(), Registration: service.Status.Registration}
	status.ChangedBackends = changedBackends(&service.Spec, request.Related.Services)

	if service.Spec.Phase == v1alpha1.PhaseBound {
		status.NoEndpoints, status.Lookups = observeBackends(&service.Spec, request.Related.EndpointSlices)
		if service.Spec.FQDN != "" {
			backendsChanged := status.NoEndpoints != service.Status.NoEndpoints || !maps.Equal(status.Lookups, service.Status.Lookups)
			var nextCheck time.Duration
			status.Registration, nextCheck = c.registrar.register(ctx, c.api(request), service, c.owner(request), backendsChanged)
			status.Warnings = warnings(service, status.Registration)
			response.ResyncWithin(nextCheck)
		}
	} else {
		// A draining name is served to the end, and may yet be claimed again.
		status.NoEndpoints, status.Lookups = service.Status.NoEndpoints, service.Status.Lookups
		// Without even the Binder in view, the cached rules are ones that ask for no holder.
		if service.Spec.KeepSeconds > 0 && request.Related.Binders != nil {
			wish := c.holderWish(service, request.Related.Holders)
			status.HolderLeft, status.HolderYields = wish == claim.Left, wish == claim.Yields
		}
	}

	restoreEnds := c.restoreEnds(service)
	secret, certificate, secretProblem := c.certificate(request, restoreEnds)
	if secret != nil {
		response.Children = append(response.Children, secret)
	}
	if !restoreEnds.IsZero() {
		response.ResyncWithin(restoreEnds.Sub(c.now()))
	}
	certificate, remembered := untilForgotten(withStaleBefore(certificate, service.Status.Certificate, c.now()), c.now())
	if status.Certificate = certificate; remembered > 0 {
		response.ResyncWithin(remembered)
	}
	status.Certificate = c.withIssuedAt(status.Certificate, request)
	status.CertificateWantedSince = certificateWantedSince(service, &status, c.now())
	if deadline := certificateDeadline(&status); deadline.After(c.now()) {
		response.ResyncWithin(deadline.Sub(c.now()))
	}
	secretProblem = cmp.Or(secretProblem, c.awaitSecret(request, secret, status.CertificateWantedSince))

	copied, copyProblem := c.holderCopy(request)
	if copied != nil {
		response.Children = append(response.Children, copied)
		status.CopyWantedSince = copyWantedSince(request, copied, c.now())
	}
	secretProblem = cmp.Or(secretProblem, copyProblem, c.awaitSecret(request, copied, status.CopyWantedSince))
	if secretProblem != nil && secretProblem.Reason == reasons.SecretNotWritten {
		response.ResyncWithin(writeGrace) // Metacontroller's own retries grow many minutes apart.
	}

	ready := conditions.True(v1alpha1.ConditionReady, reasons.Serving, "")
	if problem := whyNotReady(service, &status, secretProblem, c.now()); problem != nil {
		ready = conditions.False(v1alpha1.ConditionReady, problem)
	}
	status.Conditions = conditions.Merge(service.Status.Conditions, service.Generation, c.now(), ready)
	response.Status = status
	return response
}
