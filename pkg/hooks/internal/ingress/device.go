package ingress

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// needsDevice reports whether an Ingress asks for what no group can do.
func needsDevice(ingress *networkingv1.Ingress) bool {
	funnel, _ := readFunnel(ingress)
	return funnel || names.Normalize(ingress.Annotations[names.AnnotationForwardVia]) == "true"
}

// readFunnel reports whether an Ingress is to be on the internet, or why not if it
// seems to ask for that. Like the stock operator, it takes only the exact text.
func readFunnel(ingress *networkingv1.Ingress) (bool, *v1alpha1.Problem) {
	value := ingress.Annotations[names.AnnotationFunnel]
	if normal := names.Normalize(value); normal == "" || normal == "false" {
		return false, nil
	}
	if value != "true" {
		return false, v1alpha1.Problemf(reasons.FunnelRefused,
			`annotation %s: %.100q does not open the name to the internet; to do that, write exactly "true"`, names.AnnotationFunnel, value)
	}
	if waived := ignored.ProtectionOf(&ingress.ObjectMeta, nil).Waived; len(waived) > 0 {
		return false, v1alpha1.Problemf(reasons.FunnelRefused,
			"the name is on the tailnet only, because the tailnet's policy cannot replace %.400s on the internet; remove that, or %s",
			strings.Join(waived, ", "), names.AnnotationFunnel)
	}
	return true, nil
}

// readDevice returns the dedicated proxy that an Ingress asks for.
func readDevice(ingress *networkingv1.Ingress, services webhook.Set[corev1.Service], source *claim.Source) claim.Desired {
	config := source.Settings
	annotations := claim.ReadAnnotations(ingress.Annotations)
	device := annotations.Device(ingress.Labels, config)
	switches := &switches{annotations: annotations}
	funnel, funnelProblem := readFunnel(ingress)
	device.Funnel, switches.warnings = funnel, []*v1alpha1.Problem{funnelProblem}
	device.ForwardClusterTraffic = switches.on(names.AnnotationForwardVia, "true", "false")
	device.Web, device.TLSOptional = readDevicePorts(ingress, switches, funnel || funnelProblem != nil)
	desired := claim.Desired{Device: device, Invalid: annotations.Problem(reasons.InvalidIngress)}

	given, others := deviceMentions(ingress, device.Web, config)
	hosts, hostProblems := readHosts([]mention{given})
	if len(hosts) == 0 {
		desired.Invalid = hostProblems[0]
		return desired
	}
	backends := resolver{ingress: ingress, services: services, settings: config, noLookups: true}
	rules, ruleProblems := readRules(ingress, hosts, collisions(ingress, hosts), backends)
	served, tableProblems := tableFor(hosts[0], rules)
	device.Hostname, device.Web.Routes = hosts[0].name, served.routes()
	desired.Warnings = slices.Concat(furtherHosts(hosts[0], others), ruleProblems, tableProblems, switches.warnings,
		ignored.InDedicatedIngress(ingress), unusedSecrets(ingress, hosts))
	return desired
}

// readDevicePorts returns what ports 80 and 443 do, and whether port 80 may stand in for 443 on a tailnet without
// certificates. Funnel and the redirect mean TLS, so they outweigh an annotation that asks for plain HTTP.
func readDevicePorts(ingress *networkingv1.Ingress, switches *switches, funnel bool) (web *v1alpha1.Web, tlsOptional bool) {
	web = &v1alpha1.Web{HTTPS: true}
	if switches.on(names.AnnotationHTTPRedirect, "true", "false") {
		web.HTTP = v1alpha1.HTTPRedirect
	}
	needsTLS := funnel || web.HTTP == v1alpha1.HTTPRedirect

	var plain []string
	if switches.on(names.AnnotationHTTPEndpoint, "enabled", "disabled", "false") {
		plain = append(plain, names.AnnotationHTTPEndpoint)
	}
	httpOnly := switches.annotations.Bool(names.AnnotationHTTPOnly, false)
	if httpOnly {
		plain = append(plain, names.AnnotationHTTPOnly)
	}
	if len(plain) > 0 && needsTLS {
		switches.warnings = append(switches.warnings, v1alpha1.Problemf(reasons.UnsupportedAnnotation,
			"annotation %s has no effect on a dedicated proxy that has %s or %s, since those ask for TLS",
			strings.Join(plain, " or "), names.AnnotationFunnel, names.AnnotationHTTPRedirect))
	} else if len(plain) > 0 {
		web.HTTPS, web.HTTP = !httpOnly, v1alpha1.HTTPServe
	}
	return web, !needsTLS && len(ingress.Spec.TLS) == 0 && !tellsOthersToUseTLS(ingress.Annotations)
}

// tlsSwitches has the names, less their prefixes, and the values of the annotations by which other controllers are asked for TLS.
var tlsSwitches = map[string]string{
	"ssl-redirect": "true", "force-ssl-redirect": "true", "router.tls": "true", "tls-acme": "true", "force-https": "enabled",
	"ingress.allow-http": "false",
}

func tellsOthersToUseTLS(annotations map[string]string) bool {
	for key, value := range annotations {
		if want, found := tlsSwitches[path.Base(key)]; found && names.Normalize(value) == want {
			return true
		}
	}
	return false
}

// deviceMentions returns the one host that a device has, which is the stock operator's choice, and the others
// that the Ingress gives. One that is HTTP only needs no spec.tls for that: its rules name it, as with a group.
func deviceMentions(ingress *networkingv1.Ingress, web *v1alpha1.Web, config settings.Settings) (given mention, others []mention) {
	if !web.HTTPS {
		all := mentions(ingress, defaultName{hostname: defaultHostname(ingress, config)})
		return all[0], all[1:]
	}
	all := tlsMentions(ingress)
	if len(all) == 0 || len(ingress.Spec.TLS[0].Hosts) == 0 {
		return defaultMention(defaultHostname(ingress, config)), all
	}
	return all[0], all[1:]
}

func furtherHosts(served host, others []mention) []*v1alpha1.Problem {
	var problems []*v1alpha1.Problem
	for _, other := range others {
		if !served.is(other.value) {
			problems = append(problems, v1alpha1.Problemf(reasons.FieldIgnored,
				"%s is ignored: a dedicated proxy has one name, %q; give %.100q an Ingress of its own, "+
					"or name a ProxyGroup", other.field, served.name, other.value))
		}
	}
	return problems
}
