// Package gateway serves Gateway API. Only a Gateway makes claims:
//
//  1. The Gateway's hook tells its routes, in a GatewayNotice, what its listeners take.
//  2. A route's hook resolves its backends, writes its own status, and returns its rules in a RoutePart.
//  3. The Gateway's hook attaches the parts to its listeners, puts their rules in order, and offers them to the binder.
package gateway

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// Kind returns the row of Gateways in the table of sources.
func Kind(config settings.Settings, now func() time.Time) claim.Kind {
	read := func(gateway *gatewayapi.Gateway, _ settings.Settings) claim.Object { return &object{Gateway: gateway} }
	row := claim.NewKind(kinds.Gateway, config, now, read, func(gateway *gatewayapi.Gateway) []webhook.Rule {
		var secrets []gatewayapi.Reference
		for _, l := range gateway.Spec.Listeners {
			secrets = append(secrets, l.TLS.CertificateRefs...)
		}
		return append(grantRules(gateway.Namespace, secrets),
			webhook.Named(gatewayapi.GatewayClasses, gateway.Spec.GatewayClassName),
			webhook.WithLabel(v1alpha1.RouteParts, names.GatewayLabel(gateway.Namespace, gateway.Name)),
			webhook.All(v1alpha1.ExposurePolicies),
		)
	})
	row.ClassRules = []webhook.Rule{webhook.All(gatewayapi.GatewayClasses)}
	row.HolderRules = func(holder v1alpha1.Source) []webhook.Rule {
		if holder.Tenant == "" {
			return nil
		}
		return []webhook.Rule{webhook.WithLabel(v1alpha1.RouteParts, names.GatewayLabel(holder.Namespace, holder.Name)).In(holder.Tenant)}
	}
	return row
}

// object is a Gateway in one call of a hook.
type object struct {
	*gatewayapi.Gateway
	source *claim.Source
	// read is what [object.plan] has returned.
	read *plan
}

// plan is what a Gateway and its routes ask for.
type plan struct {
	claim.Desired
	perHostname bool
	listeners   []*listener
	parts       []*part
	attachments []attachment
	outcomes    outcomes
}

func (o *object) ReadWith(source *claim.Source) { o.source = source }

func (o *object) class() *gatewayapi.GatewayClass {
	return o.source.GatewayClasses[o.Spec.GatewayClassName]
}

// Asks stays true while the class of a Gateway that we have is missing, which may be an accident or a slip of the pen.
func (o *object) Asks() bool {
	return o.class().IsOurs() || o.class() == nil && slices.ContainsFunc(o.Finalizers, kinds.Gateway.IsOurFinalizer)
}

func (o *object) NeedsDevice() bool { return false }
func (o *object) Digest() string    { return asks.GatewayDigest(o.Gateway) }

func (o *object) ClassGroup() string {
	if class := o.class(); class.IsOurs() && class.Spec.ParametersRef != nil {
		return class.Spec.ParametersRef.Name
	}
	return ""
}

func (o *object) Read(*claim.Source, bool) claim.Desired { return o.plan().Desired }

func (o *object) plan() *plan {
	if o.read != nil {
		return o.read
	}
	p := &plan{listeners: readListeners(o.Gateway, o.source.Grants), parts: readParts(o.source.Parts), outcomes: outcomes{}}
	p.attachments = attach(&o.ObjectMeta, p.listeners, p.parts)

	values := maps.Clone(o.Annotations)
	delete(values, names.AnnotationFailover) // A Gateway does not fail over, so that must not share its name either.
	annotations := claim.ReadAnnotations(values)
	offer, hostname := annotations.Offer(o.source.Settings), o.hostname(annotations)
	// A value that cannot be read leaves the Gateway as it is.
	unreadable := annotations.Get(names.AnnotationServicePerHostname) != "" && !o.source.Has(hostname)
	if p.perHostname = annotations.Bool(names.AnnotationServicePerHostname, unreadable); p.perHostname {
		p.Offers = splitter{o.source, offer, p.listeners, p.outcomes}.offers(p.attachments)
	} else if err := claim.CheckHostname(hostname); err != nil {
		annotations.Reject(names.AnnotationHostname, "is no name for a Tailscale Service: %v", err)
	} else {
		offer.Hostname, offer.Routed = hostname, p.outcomes.routed(p.listeners, p.attachments)
		p.Offers = []v1alpha1.Offer{offer}
	}

	p.Refused = cmp.Or(o.checkClientCertificates(), ignored.ProtectionOf(&o.ObjectMeta, nil).Refusal)
	p.Invalid = cmp.Or(o.checkClass(), annotations.Problem(reasons.InvalidGateway), o.checkSpec(p.listeners))
	for _, l := range p.listeners {
		p.Warnings = append(p.Warnings, l.refusal, l.unresolved)
	}
	p.Warnings = append(p.Warnings, ignored.InGateway(o.Gateway, p.perHostname)...)
	o.read = p
	return p
}

// hostname returns the name of the Gateway's one Tailscale Service. A default that is too long is cut, and ends in a digest.
func (o *object) hostname(annotations *claim.Annotations) string {
	const digits = 8
	config, base := o.source.Settings, o.Namespace+"-"+strings.ReplaceAll(o.Name, ".", "-")+"-gateway"
	if excess := len(config.DefaultHostname(base)) - validation.DNS1123LabelMaxLength; excess > 0 {
		base = base[:max(len(base)-excess-digits-1, 1)] + "-" + names.Digest(digits, o.Namespace, o.Name)
	}
	return cmp.Or(annotations.Get(names.AnnotationHostname), config.DefaultHostname(base))
}

func (o *object) checkClass() *v1alpha1.Problem {
	wrong := "does not exist; correct spec.gatewayClassName, or ask an administrator to make it"
	if class := o.class(); class != nil {
		problem := checkParameters(class, o.source.Settings)
		if problem == nil {
			return nil
		}
		wrong = fmt.Sprintf("is not accepted, so ask an administrator to correct it: %s", problem.Message)
	}
	return v1alpha1.Problemf(reasons.InvalidGatewayClass, "GatewayClass %q %s", o.Spec.GatewayClassName, wrong)
}

func (o *object) checkSpec(listeners []*listener) *v1alpha1.Problem {
	switch {
	case o.Spec.Infrastructure.ParametersRef != nil:
		return v1alpha1.Problemf(reasons.InvalidParameters,
			"spec.infrastructure.parametersRef is not supported; remove it, and name a ProxyGroup in the annotation %s", names.AnnotationProxyGroup)
	case slices.ContainsFunc(o.Spec.Addresses, isChosen):
		return v1alpha1.Problemf(reasons.UnsupportedAddress, "the tailnet chooses a Gateway's addresses; remove spec.addresses")
	case !slices.ContainsFunc(listeners, func(l *listener) bool { return l.refusal == nil }):
		return v1alpha1.Problemf(reasons.ListenersNotValid, "none of spec.listeners can be served; status.listeners says why")
	default:
		return nil
	}
}

// isChosen is false for an entry that only asks for some IP address.
func isChosen(address gatewayapi.Address) bool {
	return address.Value != "" || cmp.Or(address.Type, "IPAddress") != "IPAddress"
}

func (o *object) checkClientCertificates() *v1alpha1.Problem {
	if o.Spec.TLS.Frontend == nil {
		return nil
	}
	return v1alpha1.Problemf(reasons.UnsupportedProtection,
		"not served, because spec.tls.frontend asks for client certificates, which the router cannot check; remove it if the tailnet's "+
			"own identity is protection enough")
}

// WishFor takes anything that may be a mistake for a wish to keep the name. A route gives its hostname up only by not naming it.
func (o *object) WishFor(name *v1alpha1.VIPServiceSpec) claim.Wish {
	p, hostname := o.plan(), name.Offer.Hostname
	named := func(written string) bool { return firstLabel(written) == hostname }
	switch {
	case o.DeletionTimestamp != nil, o.class() != nil && !o.class().IsOurs():
		return claim.Left
	case p.Refused != nil, p.Invalid != nil:
		return claim.Wants
	case p.perHostname != (name.Holder.Tenant != ""):
		return claim.Left
	case !p.perHostname && p.Offers[0].Hostname == hostname, p.perHostname && name.Restored,
		slices.ContainsFunc(p.parts, func(route *part) bool { return slices.ContainsFunc(route.Hostnames, named) }),
		slices.ContainsFunc(p.attachments, func(a attachment) bool { return named(a.hostname) }):
		return claim.Wants
	default:
		return claim.Left
	}
}
