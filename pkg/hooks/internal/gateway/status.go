package gateway

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// unless returns a condition that holds, with its type for a reason, unless there is a problem.
func unless(problem *v1alpha1.Problem, conditionType, message string) metav1.Condition {
	if problem != nil {
		return conditions.False(conditionType, problem.WithFixer())
	}
	return conditions.True(conditionType, conditionType, message)
}

func pending(conditionType, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionUnknown, Reason: reasons.Pending, Message: message}
}

func (o *object) Report(source *claim.Source, result *claim.Result) webhook.Response {
	p, faults := o.plan(), certificateFaults(result.Claims)
	for _, l := range p.listeners {
		if fault, found := faults[l.Name]; found {
			result.Warn(&fault.Problem)
		}
	}
	response := result.Response()
	response.Children = append(response.Children, o.notices(result.Claims)...)
	if p.perHostname && source.Manages(gatewayapi.DNSEndpoints) {
		response.Children = append(response.Children, o.dnsEndpoint(result.Claims)...)
	}

	status := gatewayapi.GatewayStatus{}
	accepted, programmed := o.accepted(result.Invalid), programmed(p.perHostname, result)
	var only *claim.Status
	if !p.perHostname && len(result.Claims) == 1 {
		only = result.Claims[0]
	}
	// An Answer that is missing is no news, so what the last one said stands.
	silent := only != nil && only.Unknown() && result.Invalid == nil && o.wroteStatus()
	if silent {
		status.Addresses, programmed = o.Status.Addresses, standing(o.Status.Conditions, programmed)
	} else if only != nil && only.Name != nil {
		for _, address := range only.Name.Addresses {
			status.Addresses = append(status.Addresses, gatewayapi.Address{Type: "IPAddress", Value: address})
		}
	}
	status.Conditions = conditions.Merge(o.Status.Conditions, o.Generation, source.Now, accepted, programmed)
	for _, written := range o.Spec.Listeners {
		l := p.listeners[slices.IndexFunc(p.listeners, func(l *listener) bool { return l.Name == written.Name })]
		next, before := o.listenerStatus(l), o.earlierConditions(l.Name)
		resolved, serving := resolvedRefs(l, faults[l.Name], only), listenerProgrammed(l, faults[l.Name], only, programmed)
		if silent && l.servable() && l.unresolved == nil {
			resolved, serving = standing(before, resolved), standing(before, serving)
		}
		next.Conditions = conditions.Replace(before, o.Generation, source.Now,
			unless(l.refusal, gatewayapi.ConditionAccepted, "the listener is valid"), resolved, serving, conflicted(l))
		status.Listeners = append(status.Listeners, next)
	}
	response.Status = status
	return response
}

// standing returns the earlier condition of a type, if there is one.
func standing(earlier []metav1.Condition, next metav1.Condition) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(earlier, next.Type), &next)
}

// accepted names our controller in its message. That is how [object.wroteStatus] tells our status from the next controller's.
func (o *object) accepted(invalid *v1alpha1.Problem) metav1.Condition {
	condition := unless(invalid, gatewayapi.ConditionAccepted, "accepted by "+gatewayapi.Controller)
	if invalid != nil {
		condition.Message = "refused by " + gatewayapi.Controller + ": " + condition.Message
	} else if slices.ContainsFunc(o.plan().listeners, func(l *listener) bool { return l.refusal != nil }) {
		condition.Reason = reasons.ListenersNotValid
		condition.Message += ", but for the listeners whose status says otherwise" + reasons.FixerNote(condition.Reason)
	}
	return condition
}

func (o *object) wroteStatus() bool {
	return strings.Contains(standing(o.Status.Conditions, pending(gatewayapi.ConditionAccepted, "")).Message, gatewayapi.Controller)
}

// programmed holds once some name is served. A Gateway with a Tailscale Service for each hostname may need none.
func programmed(perHostname bool, result *claim.Result) metav1.Condition {
	problem := result.Invalid
	switch {
	case problem != nil, perHostname && len(result.Claims) == 0:
	case slices.ContainsFunc(result.Claims, func(s *claim.Status) bool { return s.Served() && len(s.Name.Ports) > 0 }):
	case len(result.Claims) > 0:
		problem = cmp.Or(result.Claims[0].Problem, v1alpha1.Pending)
	default:
		problem = v1alpha1.Pending
	}
	message := "each route's hostname has a Tailscale Service of its own"
	if problem == nil && !perHostname {
		message = "served as " + result.Claims[0].Name.FQDN
	}
	return unless(problem, gatewayapi.ConditionProgrammed, message)
}

// certificateFaults returns, by listener, the first problem that a router has with its certificates.
func certificateFaults(claims []*claim.Status) map[string]v1alpha1.ListenerProblem {
	faults := map[string]v1alpha1.ListenerProblem{}
	for _, status := range slices.Backward(claims) {
		for _, fault := range cmp.Or(status.Name, &v1alpha1.NameState{}).Certificates {
			faults[fault.Listener] = fault
		}
	}
	return faults
}

func (o *object) listenerStatus(l *listener) gatewayapi.ListenerStatus {
	status, p := gatewayapi.ListenerStatus{Name: l.Name, SupportedKinds: []gatewayapi.Reference{}}, o.plan()
	for _, kind := range l.Kinds {
		status.SupportedKinds = append(status.SupportedKinds, gatewayapi.Reference{Group: new(gatewayapi.Group), Kind: kind})
	}
	var last *part
	for _, a := range p.attachments {
		if a.listener == l && a.route != last && !a.route.Refused && !p.outcomes[a.route].refused() {
			status.AttachedRoutes, last = status.AttachedRoutes+1, a.route
		}
	}
	return status
}

func (o outcome) refused() bool { return o.problem != nil && !o.served }

func (o *object) earlierConditions(listener string) []metav1.Condition {
	for _, status := range o.Status.Listeners {
		if status.Name == listener {
			return status.Conditions
		}
	}
	return nil
}

// resolvedRefs is unknown until a router has looked at the Secrets. The claim is nil unless the Gateway has just one.
func resolvedRefs(l *listener, fault v1alpha1.ListenerProblem, only *claim.Status) metav1.Condition {
	problem := l.unresolved
	switch reason := fault.Reason; {
	case problem != nil:
	case reason == reasons.CertificateNotFound || reason == reasons.CertificateInvalid:
		problem = &v1alpha1.Problem{Reason: reasons.InvalidCertificateRef, Message: fault.Message}
	case fault.Unusable:
		problem = &fault.Problem
	case reason == "" && len(l.certificates) > 0 && only != nil && !only.Served():
		return pending(gatewayapi.ConditionResolvedRefs,
			"the certificates are read once the Gateway has an address"+reasons.FixerNote(reasons.Pending))
	}
	return unless(problem, gatewayapi.ConditionResolvedRefs, "all references are valid")
}

func listenerProgrammed(l *listener, fault v1alpha1.ListenerProblem, only *claim.Status, gateway metav1.Condition) metav1.Condition {
	var problem *v1alpha1.Problem
	switch {
	case !l.servable():
		problem = cmp.Or(l.refusal, l.unresolved)
	case fault.Unusable:
		problem = &fault.Problem
	case gateway.Status != metav1.ConditionTrue:
		return gateway
	case only != nil && (only.Name == nil || !slices.Contains(only.Name.Ports, l.Port)):
		problem = cmp.Or(only.Problem, v1alpha1.Pending)
	}
	return unless(problem, gatewayapi.ConditionProgrammed, "the listener is served")
}

func conflicted(l *listener) metav1.Condition {
	if l.refusal != nil && l.refusal.Reason == reasons.ProtocolConflict {
		return conditions.True(gatewayapi.ConditionConflicted, l.refusal.Reason, l.refusal.WithFixer().Message)
	}
	return conditions.False(gatewayapi.ConditionConflicted, v1alpha1.Problemf(reasons.NoConflicts, "no listener is in its way"))
}

// notices returns the notice for all routes, and one for each route that has a problem which only the Gateway knows of.
func (o *object) notices(claims []*claim.Status) []metav1.Object {
	p, failing := o.plan(), map[string]*claim.Status{}
	general := notice{PerHostname: p.perHostname}
	for _, l := range p.listeners {
		general.Listeners = append(general.Listeners, l.terms)
	}
	for _, status := range claims {
		if status.Problem != nil && !reasons.IsProgress(status.Problem.Reason) {
			failing[status.Exposure.Spec.Subject()] = status
		}
	}
	all := []metav1.Object{general.object(&o.ObjectMeta, names.Addressee(kinds.Gateway.Name, o.Namespace, o.Name))}
	for _, route := range p.parts {
		got := p.outcomes[route]
		personal := notice{Problem: got.problem, Refused: got.refused()}
		for _, hostname := range got.hostnames {
			if status := failing[hostname]; status != nil {
				personal.Problem = cmp.Or(personal.Problem, status.Problem)
			}
		}
		if personal.Problem != nil {
			all = append(all, personal.object(&o.ObjectMeta, names.Addressee(route.Kind, route.Namespace, route.Name)))
		}
	}
	return all
}

// Withdrawn puts back the status of a Gateway that no controller has seen, unless another has written its own by now.
func (o *object) Withdrawn(source *claim.Source) any {
	if !o.wroteStatus() {
		return nil
	}
	const message = "Waiting for controller"
	return gatewayapi.GatewayStatus{Conditions: conditions.Replace(nil, 0, source.Now,
		pending(gatewayapi.ConditionAccepted, message), pending(gatewayapi.ConditionProgrammed, message))}
}
