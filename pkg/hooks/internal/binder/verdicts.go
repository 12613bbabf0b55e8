package binder

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
)

// nameVerdicts judges by the stored VIPServices.
func (f *facts) nameVerdicts(bindings []binding) judge {
	byName := make(map[string]binding, len(bindings))
	for _, b := range bindings {
		byName[b.hostname] = b
	}
	return func(a asker) (v1alpha1.Verdict, bool) {
		b, found := byName[a.subject]
		switch {
		case !found:
			return v1alpha1.Verdict{Claim: leavingDigest(a)}, true
		case b.undecided:
			return v1alpha1.Verdict{}, false
		case b.current.DeletionTimestamp != nil:
		case b.next == nil && b.current.UID == "":
		case b.next == nil || v1alpha1.Pack(b.next.Spec) != v1alpha1.Pack(b.current.Spec) ||
			b.next.Annotations[v1alpha1.ReportAnnotation] != b.current.Annotations[v1alpha1.ReportAnnotation]:
			return v1alpha1.Verdict{}, false
		}
		return nameVerdict(b, a), true
	}
}

// leavingDigest answers a claim that is leaving and has been dropped, so that its source withdraws it.
func leavingDigest(a asker) string {
	if a.claim == nil || !a.claim.Leaving {
		return ""
	}
	return a.claim.exposure.Spec.Digest()
}

func nameVerdict(b binding, a asker) (verdict v1alpha1.Verdict) {
	service, uid := b.current, a.source.UID
	spec, status := &service.Spec, &service.Status
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	var stuck *v1alpha1.Problem
	if service.DeletionTimestamp != nil && ready != nil &&
		slices.Contains([]string{reasons.APIUnavailable, reasons.APIRefused, reasons.DuplicateOperatorID}, ready.Reason) {
		stuck = v1alpha1.Problemf(ready.Reason, "hostname %q cannot be released yet: %s", service.Name, ready.Message)
	}
	if spec.IsFor(uid) {
		verdict = v1alpha1.Verdict{Held: spec.InUse(), Kept: !spec.InUse() && spec.KeepSeconds > 0, Stuck: stuck}
	}
	if verdict.Held || verdict.Kept {
		verdict.Terms, verdict.Tenant = &spec.Offer.Terms, spec.Holder.Tenant
	}
	if a.claim == nil {
		return verdict
	}

	verdict.Claim, verdict.Move = a.claim.exposure.Spec.Digest(), b.moves[uid]
	verdict.Problem = cmp.Or(b.refused[uid], stuck, v1alpha1.Pending)
	if b.refused[uid] != nil || service.DeletionTimestamp != nil {
		return verdict
	}
	if !spec.IsFor(uid) || spec.Phase != v1alpha1.PhaseBound {
		verdict.Claim = leavingDigest(a)
		return verdict
	}

	report := service.Report()
	switch {
	case ready == nil || reasons.Of(ready.Reason).Unheld:
		// The condition is missing, or dates from before the hostname was bound, or repeats the refusal of a move.
		verdict.Problem = cmp.Or(report.Problem, v1alpha1.Pending)
	case ready.Status == metav1.ConditionTrue:
		verdict.Problem = nil
	default:
		verdict.Problem, verdict.Since = &v1alpha1.Problem{Reason: ready.Reason, Message: ready.Message}, ready.LastTransitionTime.UTC()
	}
	verdict.Granted, verdict.Name = hasAddress(service), nameState(service, report, verdict.Problem)
	verdict.Warnings = append([]*v1alpha1.Problem{report.Warning, report.Unmatched}, tailnetWarnings(service)...)
	if part := spec.PartOf(uid); part != nil {
		verdict.Warnings = append(verdict.Warnings, part.Problem)
	}
	return verdict
}

func nameState(service *v1alpha1.VIPService, report v1alpha1.Report, problem *v1alpha1.Problem) *v1alpha1.NameState {
	status, offer := &service.Status, &service.Spec.Offer
	state := &v1alpha1.NameState{
		FQDN: service.Spec.FQDN, Served: hasAddress(service) && len(report.ServedBy) > 0 && status.Approval != v1alpha1.ApprovalPending,
		LacksPorts: len(status.MissingPorts) > 0, Advertising: report.Advertising, Replicas: report.Replicas,
	}
	if offer.UsesRouter() {
		state.Addresses, state.Domains = status.Addresses, offer.Hosts()
	}
	switch {
	case report.Router != nil:
		if state.Certificates = report.Router.Certificates; state.Served {
			state.Ports = report.Router.Ports
		}
	case offer.Routed != nil:
		state.Served = false
	case state.Served && offer.Web != nil:
		expired := problem != nil && problem.Reason == reasons.CertificateExpired
		state.Ports = webPorts(offer.Web, service.CertificateState() == v1alpha1.CertificateIssued && !expired)
	case state.Served:
		state.Working = ingressconfig.WorkingAddresses(service)
		state.Idle = slices.DeleteFunc(slices.Clone(status.Addresses),
			func(address string) bool { return slices.Contains(state.Working, address) })
	}
	return state
}

func webPorts(web *v1alpha1.Web, hasCertificate bool) (ports []int32) {
	if web.HTTPS && hasCertificate {
		ports = append(ports, 443)
	}
	if web.HTTP != "" {
		ports = append(ports, 80)
	}
	return ports
}

// tailnetWarnings returns what a name's holder should know of its Tailscale Service.
func tailnetWarnings(service *v1alpha1.VIPService) []*v1alpha1.Problem {
	status := &service.Status
	warnings := append([]*v1alpha1.Problem{status.Conflict}, pointers(status.Warnings)...)
	if len(status.CoOwners) > 0 && service.Spec.Offer.StaysShared {
		warnings = append(warnings, v1alpha1.Problemf(reasons.SharedHostname,
			"hostname %q is also served by the cluster with operator ID %s, and clients may reach either; "+
				`if that is meant, set the annotation %s to "false", and if not, choose another hostname`,
			service.Name, strings.Join(status.CoOwners, ", "), names.AnnotationExclusive))
	}
	return warnings
}

func pointers(problems []v1alpha1.Problem) (all []*v1alpha1.Problem) {
	for i := range problems {
		all = append(all, &problems[i])
	}
	return all
}

// ownVerdicts judges by the stored DedicatedProxies and EgressRoutes, given those that have just been decided.
func (f *facts) ownVerdicts(proxies []*v1alpha1.DedicatedProxy, routes []*v1alpha1.EgressRoute) judge {
	decided := map[string]string{}
	for _, proxy := range proxies {
		decided[names.SubjectDevice+proxy.Name] = v1alpha1.Pack(proxy.Spec)
	}
	for _, route := range routes {
		decided[names.SubjectEgress+route.Name] = v1alpha1.Pack(route.Spec)
	}
	return func(a asker) (v1alpha1.Verdict, bool) {
		verdict, name, stored := v1alpha1.Verdict{Claim: leavingDigest(a)}, proxyName(a.source), ""
		if a.subject == names.SubjectEgress {
			name = names.EgressService(a.source.Namespace, a.source.Name)
			if route := f.records.EgressRoutes[name]; route != nil {
				verdict, stored = routeVerdict(route, a), v1alpha1.Pack(route.Spec)
			}
		} else if proxy := f.records.DedicatedProxies[name]; proxy != nil {
			if verdict = deviceVerdict(proxy, a); proxy.DeletionTimestamp == nil {
				stored = v1alpha1.Pack(proxy.Spec)
			}
		}
		if c := a.claim; c != nil && c.Device != nil && verdict.Terms == nil && !c.Device.Terms.DefaultGroup {
			// The source has not heard that a name is kept for it in the default group. It goes back there.
			if held := f.heldName(c, nil); held != nil && held.DefaultGroup {
				verdict.Terms, verdict.Problem = held, v1alpha1.Pending
			}
		}
		return verdict, stored == decided[a.subject+name]
	}
}

func routeVerdict(route *v1alpha1.EgressRoute, a asker) v1alpha1.Verdict {
	spec := &route.Spec
	verdict := v1alpha1.Verdict{Held: spec.Holder.UID == a.source.UID, Claim: leavingDigest(a)}
	if verdict.Held && a.claim != nil {
		verdict.Claim, verdict.Route, verdict.Granted = a.claim.exposure.Spec.Digest(), spec, spec.Egress != nil
		verdict.Problem, verdict.Warnings = spec.Problem, []*v1alpha1.Problem{spec.Unmatched}
	}
	return verdict
}

func deviceVerdict(proxy *v1alpha1.DedicatedProxy, a asker) v1alpha1.Verdict {
	spec, status := &proxy.Spec, &proxy.Status
	verdict := v1alpha1.Verdict{Held: spec.Holder.UID == a.source.UID, Claim: leavingDigest(a)}
	if spec.Device != nil && proxy.DeletionTimestamp == nil {
		verdict.Terms = &spec.Device.Terms
	}
	if !verdict.Held {
		return verdict
	}
	verdict.Device = &v1alpha1.DeviceState{FQDN: status.FQDN, Addresses: status.Addresses}
	if spec.Device != nil {
		verdict.Device.Hostname = spec.Device.Hostname
	}
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	if proxy.DeletionTimestamp != nil && ready != nil && ready.Status != metav1.ConditionTrue && !reasons.IsProgress(ready.Reason) {
		verdict.Stuck = v1alpha1.Problemf(ready.Reason, "the device cannot be deleted yet: %s", ready.Message)
	}
	if a.claim == nil {
		return verdict
	}

	verdict.Claim, verdict.Problem = a.claim.exposure.Spec.Digest(), cmp.Or(verdict.Stuck, v1alpha1.Pending)
	if proxy.DeletionTimestamp != nil {
		return verdict
	}
	verdict.Device.Service = status.Service
	switch {
	case !spec.Runs():
		verdict.Problem = cmp.Or(spec.Problem, v1alpha1.Pending)
		return verdict
	case ready == nil || ready.Reason == reasons.ProxyStopped:
	case ready.Status == metav1.ConditionTrue:
		verdict.Problem = nil
	default:
		verdict.Problem, verdict.Since = &v1alpha1.Problem{Reason: ready.Reason, Message: ready.Message}, ready.LastTransitionTime.UTC()
	}
	verdict.Granted, verdict.Device.Runs, verdict.Device.Carries = true, true, len(status.PodIPs) > 0
	if spec.Device.Web != nil {
		verdict.Device.Ports = webPorts(spec.Device.ServedWeb(status.NoHTTPS), true)
	}
	verdict.Warnings = append([]*v1alpha1.Problem{spec.Problem, spec.Unmatched, spec.CertificateLimit}, pointers(status.Warnings)...)
	return verdict
}
