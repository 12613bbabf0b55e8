package ingress

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// readOffers returns an offer for each host of an Ingress.
func readOffers(ingress *networkingv1.Ingress, services webhook.Set[corev1.Service], config settings.Settings) claim.Desired {
	annotations := claim.ReadAnnotations(ingress.Annotations)
	template := annotations.Offer(config)
	web, portWarnings := readPorts(annotations)
	failover := annotations.Bool(names.AnnotationFailover, false)
	desired := claim.Desired{
		Invalid:  annotations.Problem(reasons.InvalidIngress),
		Warnings: append(annotations.Unsupported(), portWarnings...),
	}

	hosts, hostProblems := readHosts(ingress, !web.HTTPS, config)
	if len(hosts) == 0 {
		desired.Invalid = hostProblems[0]
		return desired
	}
	router := router{ingress: ingress, services: services, settings: config}
	paths := router.paths(hosts)
	desired.Warnings = slices.Concat(desired.Warnings, hostProblems, router.warnings)

	for _, host := range hosts {
		offer := template
		offer.Hostname, offer.Web = host.name, new(web)
		var backends []string
		if offer.Web.Routes, backends = routesFor(host, paths); failover {
			offer.NeedsEndpoints = backends
		}
		desired.Offers = append(desired.Offers, offer)
	}
	return desired
}

// readPorts returns what ports 80 and 443 do.
func readPorts(annotations *claim.Annotations) (web v1alpha1.Web, warnings []*v1alpha1.Problem) {
	// The stock operator takes any other value for off, so it is no error.
	on := func(key, value string, off ...string) bool {
		got := annotations.Get(key)
		if got != "" && got != value && !slices.Contains(off, got) {
			warnings = append(warnings, v1alpha1.Problemf(reasons.UnsupportedAnnotation,
				"annotation %s: %.100q has no effect; the value that turns it on is %q", key, got, value))
		}
		return got == value
	}
	serve, redirect := on(names.AnnotationHTTPEndpoint, "enabled", "disabled", "false"), on(names.AnnotationHTTPRedirect, "true", "false")

	web.HTTPS = !annotations.Bool(names.AnnotationHTTPOnly, false)
	switch {
	case serve || !web.HTTPS:
		web.HTTP = v1alpha1.HTTPServe
		if redirect {
			warnings = append(warnings, v1alpha1.Problemf(reasons.UnsupportedAnnotation,
				"annotation %s has no effect, because port 80 serves the routes", names.AnnotationHTTPRedirect))
		}
	case redirect:
		web.HTTP = v1alpha1.HTTPRedirect
	}
	return web, warnings
}

func checkClass(class *networkingv1.IngressClass, name string) *v1alpha1.Problem {
	var wrong string
	switch {
	case class == nil:
		wrong = "does not exist"
	case class.Spec.Controller != names.IngressController:
		wrong = "must have spec.controller " + names.IngressController
	case names.Normalize(class.Annotations[networkingv1.AnnotationIsDefaultIngressClass]) == "true":
		wrong = "must not be the cluster's default class"
	default:
		return nil
	}
	return v1alpha1.Problemf(reasons.InvalidIngressClass, "IngressClass %q %s; ask an administrator to correct it", name, wrong)
}
