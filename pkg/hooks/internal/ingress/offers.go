package ingress

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// readOffers returns an offer for each host of an Ingress.
func readOffers(ingress *networkingv1.Ingress, services webhook.Set[corev1.Service], source *claim.Source) claim.Desired {
	config := source.Settings
	annotations := claim.ReadAnnotations(ingress.Annotations)
	template := annotations.Offer(config)
	template.AsksFunnel, _ = readFunnel(ingress)
	web, portWarnings := readPorts(annotations)
	failover := annotations.Get(names.AnnotationFailover) == "true"
	desired := claim.Desired{
		Invalid:  annotations.Problem(reasons.InvalidIngress),
		Warnings: append(portWarnings, ignored.InIngress(ingress)...),
	}

	fallback := defaultHostname(ingress, config)
	hosts, hostProblems := readHosts(mentions(ingress, defaultName{fallback, source.Has(fallback)}))
	if len(hosts) == 0 {
		desired.Invalid = hostProblems[0]
		return desired
	}
	backends, collided := resolver{ingress: ingress, services: services, settings: config}, collisions(ingress, hosts)
	rules, ruleProblems := readRules(ingress, hosts, collided, backends)
	domainRules := rules
	if len(collided) > 0 {
		// A router tells the hosts apart that the name on the tailnet cannot.
		domainRules, _ = readRules(ingress, hosts, nil, backends)
		_, ruleProblems = readRules(ingress, hosts, stillCollided(collided, source), backends)
	}
	desired.Warnings = slices.Concat(hostProblems, ruleProblems, desired.Warnings, unusedSecrets(ingress, hosts))
	if source.Group() == "" && !source.Object.NeedsDevice() {
		_, problem := readFunnel(ingress)
		desired.Warnings = append(desired.Warnings, problem)
	}

	for _, host := range hosts {
		served, problems := tableFor(host, rules)
		offer := template
		offer.Hostname, offer.Web = host.name, new(web)
		offer.Web.Routes = served.routes()
		var domainBackends []string
		if offer.Domains, domainBackends = readDomains(ingress, host, domainRules, offer.Web); failover {
			offer.NeedsEndpoints = slices.Compact(slices.Sorted(slices.Values(append(served.services(), domainBackends...))))
		}
		desired.Offers, desired.Warnings = append(desired.Offers, offer), append(desired.Warnings, problems...)
	}
	return desired
}

// stillCollided leaves out the hosts that are served as domains of their own.
func stillCollided(collided map[string]*v1alpha1.Problem, source *claim.Source) map[string]*v1alpha1.Problem {
	rest := maps.Clone(collided)
	maps.DeleteFunc(rest, func(host string, _ *v1alpha1.Problem) bool { return source.ServesDomain(firstLabel(host), host) })
	return rest
}

// switches reads the stock operator's annotations that one value turns on.
type switches struct {
	annotations *claim.Annotations
	warnings    []*v1alpha1.Problem
}

// on takes any other value for off, as the stock operator does, and warns of an unusual one.
func (s *switches) on(key, value string, off ...string) bool {
	got := s.annotations.Get(key)
	if got != "" && got != value && !slices.Contains(off, got) {
		s.warnings = append(s.warnings, v1alpha1.Problemf(reasons.UnsupportedAnnotation,
			"annotation %s: %.100q has no effect; the value that turns it on is %q", key, got, value))
	}
	return got == value
}

// readPorts returns what ports 80 and 443 do.
func readPorts(annotations *claim.Annotations) (web v1alpha1.Web, warnings []*v1alpha1.Problem) {
	switches := &switches{annotations: annotations}
	serve, redirect := switches.on(names.AnnotationHTTPEndpoint, "enabled", "disabled", "false"),
		switches.on(names.AnnotationHTTPRedirect, "true", "false")
	warnings = switches.warnings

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
