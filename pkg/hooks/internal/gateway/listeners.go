package gateway

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// listener is one of a Gateway's, as far as it can be served.
type listener struct {
	terms
	tls bool
	// certificates are those that the Gateway may use.
	certificates []v1alpha1.SecretReference
	// refusal says why the listener is not accepted.
	refusal *v1alpha1.Problem
	// unresolved is about a certificate or a kind of route that it names.
	unresolved *v1alpha1.Problem
	// uncertified says that it names certificates, and may use none of them.
	uncertified bool
}

func (l *listener) servable() bool { return l.refusal == nil && !l.uncertified }

type grants = webhook.Set[gatewayapi.ReferenceGrant]

// readListeners returns the listeners by port, and then the most specific hostname first.
func readListeners(gateway *gatewayapi.Gateway, granted grants) (listeners []*listener) {
	for _, written := range gateway.Spec.Listeners {
		l := &listener{
			terms: terms{Name: written.Name, Port: written.Port, Hostname: written.Hostname, Namespaces: written.AllowedRoutes.Namespaces},
			tls:   written.Protocol == "HTTPS",
		}
		listeners = append(listeners, l)
		if l.refusal = checkProtocol(written); l.refusal != nil {
			continue
		}
		var badKind, badCertificate *v1alpha1.Problem
		l.Kinds, badKind = routeKinds(written)
		l.certificates, badCertificate = certificates(gateway.Namespace, written, granted)
		l.uncertified = badCertificate != nil && len(l.certificates) == 0
		l.refusal, l.unresolved = cmp.Or(checkPort(written, gateway.Spec.Listeners), checkSelector(written)), cmp.Or(badCertificate, badKind)
	}
	slices.SortStableFunc(listeners, func(a, b *listener) int {
		return cmp.Or(cmp.Compare(a.Port, b.Port), specificity(b.Hostname)-specificity(a.Hostname), strings.Compare(a.Hostname, b.Hostname))
	})
	return listeners
}

func checkProtocol(l gatewayapi.Listener) *v1alpha1.Problem {
	if l.Protocol == "HTTP" || l.Protocol == "HTTPS" && cmp.Or(l.TLS.Mode, "Terminate") == "Terminate" {
		return nil
	}
	return v1alpha1.Problemf(reasons.UnsupportedProtocol,
		"listener %s: only HTTP, and HTTPS that ends at the Gateway, are served; for other traffic, expose the Service itself", l.Name)
}

// checkPort finds a port that is to speak both HTTP and HTTPS. The specification lets neither listener win.
func checkPort(l gatewayapi.Listener, all []gatewayapi.Listener) *v1alpha1.Problem {
	for _, other := range all {
		if other.Port == l.Port && other.Protocol != l.Protocol && checkProtocol(other) == nil {
			return v1alpha1.Problemf(reasons.ProtocolConflict,
				"listener %s: port %d is also %s, for listener %s; move one of them to another port", l.Name, l.Port, other.Protocol, other.Name)
		}
	}
	return nil
}

func checkSelector(l gatewayapi.Listener) *v1alpha1.Problem {
	if _, err := metav1.LabelSelectorAsSelector(l.AllowedRoutes.Namespaces.Selector); err != nil {
		return v1alpha1.Problemf(reasons.UnsupportedValue, "listener %s: allowedRoutes.namespaces.selector: %v; correct it", l.Name, err)
	}
	return nil
}

func routeKinds(l gatewayapi.Listener) (allowed []string, problem *v1alpha1.Problem) {
	supported := []string{kinds.HTTPRoute.Name, kinds.GRPCRoute.Name}
	if len(l.AllowedRoutes.Kinds) == 0 {
		return supported, nil
	}
	for _, kind := range l.AllowedRoutes.Kinds {
		switch {
		case ptr.Deref(kind.Group, gatewayapi.Group) != gatewayapi.Group || !slices.Contains(supported, kind.Kind):
			problem = v1alpha1.Problemf(reasons.InvalidRouteKinds,
				"listener %s: allowedRoutes.kinds has %s, and only Gateway API's HTTPRoute and GRPCRoute are served; remove it", l.Name, kind.Kind)
		case !slices.Contains(allowed, kind.Kind):
			allowed = append(allowed, kind.Kind)
		}
	}
	return allowed, problem
}

// certificates returns the Secrets that a listener may use. Whether they exist and parse is for the group's router to tell.
func certificates(namespace string, l gatewayapi.Listener, granted grants) (usable []v1alpha1.SecretReference, problem *v1alpha1.Problem) {
	from := gatewayapi.Reference{Kind: kinds.Gateway.Name, Namespace: namespace}
	for _, written := range l.TLS.CertificateRefs {
		to := written.From(namespace)
		switch to.Kind = kinds.Secret.Name; {
		case !written.Is("", to.Kind):
			problem = cmp.Or(problem, v1alpha1.Problemf(reasons.InvalidCertificateRef,
				"listener %s: the certificate %s must be a Secret, with no group; correct its entry in tls.certificateRefs", l.Name, to))
		case !gatewayapi.Permitted(granted, from, to):
			problem = cmp.Or(problem, v1alpha1.Problemf(reasons.RefNotPermitted, "listener %s: %s", l.Name, noGrant(from, to)))
		default:
			usable = append(usable, v1alpha1.SecretReference{Namespace: to.Namespace, Name: to.Name})
		}
	}
	return usable, problem
}

func noGrant(from, to gatewayapi.Reference) string {
	return "there is no ReferenceGrant that lets a " + from.Kind + " of namespace " + from.Namespace + " use the " + to.Kind + " " +
		to.String() + "; ask that namespace's owner for one"
}

// grantRules select the ReferenceGrants that could bear on some references from a namespace.
func grantRules(namespace string, references []gatewayapi.Reference) (rules []webhook.Rule) {
	seen := map[string]bool{"": true, namespace: true}
	for _, reference := range references {
		if !seen[reference.Namespace] {
			seen[reference.Namespace] = true
			rules = append(rules, webhook.All(gatewayapi.ReferenceGrants).In(reference.Namespace))
		}
	}
	return rules
}
