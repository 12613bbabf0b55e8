package binder

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// report returns what a bound name's VIPService needs to know of its groups. The problem is the binding's own, or nil.
func (f *facts) report(
	spec *v1alpha1.VIPServiceSpec, current *v1alpha1.VIPService, problem *v1alpha1.Problem, budget *budget,
) v1alpha1.Report {
	offer, certificate := &spec.Offer, current.CertificateState()
	report := v1alpha1.Report{Problem: problem}
	if current.Status.CertificateWantedSince != nil {
		report.CertificateLimit = f.view.Limited[spec.FQDN]
	}
	if !offer.APIServer {
		report.Unmatched = f.rules.For(spec.Holder.Account()).Unmatched
	}
	if _, reserved := f.reservationOf(offer.Hostname); offer.NeedsCertificate() && certificate == "" {
		// The Secret of a name that was just released may not have reached the Binder yet.
		report.Namesake = reserved || slices.Contains(f.view.Secrets, offer.Hostname)
	}
	for _, name := range spec.Groups() {
		if g, _ := f.groups.forOffer(name, offer); g.advert(offer.Hostname).Serving > 0 {
			report.ServedBy = append(report.ServedBy, name)
		}
	}

	g, _ := f.groups.forOffer(spec.ProxyGroup, offer)
	if g == nil {
		return report
	}
	advert := g.advert(offer.Hostname)
	if report.Problem = cmp.Or(problem, g.NotReady); report.Problem == nil && !advert.Advertised && budget.room(groupBytes, g.Name) < 0 {
		report.Problem = groupFull(g.Name) // Several Shards took the last room at once, and the group leaves the newest names out.
	}
	report.Router = routerState(spec, current, advert)
	if awaitsApproval(current) {
		report.GroupTags = g.Tags
	}
	if offer.Stream != nil {
		report.Advertising, report.Replicas, report.Warning = advert.Serving, g.Replicas, notForwarded(offer.Stream)
	}
	if offer.NeedsCertificate() {
		report.Issuer = issuerState(advert, certificate)
		if certificate == "" && f.now.Before(g.RestoreEnds) {
			report.RestoreEnds = g.RestoreEnds
		}
		if certificate != v1alpha1.CertificateIssued && hasAddress(current) && g.NoHTTPS {
			report.Warning = v1alpha1.Problemf(reasons.HTTPSNotEnabled,
				"HTTPS is off on the tailnet, so no certificate can be issued; "+
					"a tailnet administrator can turn on HTTPS Certificates on the DNS page of the admin console")
		}
	}
	return report
}

// awaitsApproval reports whether a name's status points at the tailnet's approval of its hosts.
func awaitsApproval(service *v1alpha1.VIPService) bool {
	ready := meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
	return service.Status.Approval == v1alpha1.ApprovalPending || service.Status.Approval == v1alpha1.ApprovalPartial ||
		ready != nil && ready.Reason == reasons.CertificateOverdue
}

// issuerState tells a VIPService that lacks a certificate whether the issuer
// still has a loop running for the name, which would sleep for up to a day. It
// stays empty on the usual path, to save a write.
func issuerState(advert v1alpha1.Advert, certificate v1alpha1.CertificateState) v1alpha1.IssuerState {
	restarting := certificate == v1alpha1.CertificateRestarting
	switch {
	case certificate != "" && !restarting:
		return ""
	case advert.Issuing:
		return v1alpha1.IssuerBusy
	case restarting && advert.Stopped:
		return v1alpha1.IssuerIdle
	default:
		return ""
	}
}

// notForwarded names the ports that a forwarding stream loses, or returns nil.
func notForwarded(stream *v1alpha1.Stream) *v1alpha1.Problem {
	var lost []string
	for _, port := range stream.Ports {
		if stream.Forward && port.Protocol != corev1.ProtocolTCP {
			lost = append(lost, fmt.Sprintf("%d/%s", port.Number, port.Protocol))
		}
	}
	if lost == nil {
		return nil
	}
	return v1alpha1.Problemf(reasons.ProtocolNotForwarded,
		"spec.ports: %s cannot be reached, because a userspace group and tailsyncer.dev/tcp-forward carry TCP only; "+
			"use a privileged group without forwarding", strings.Join(lost, ", "))
}

// nothingToForward is notForwarded for a stream that would lose every port.
func nothingToForward(offer *v1alpha1.Offer) *v1alpha1.Problem {
	if offer.Stream == nil || len(offer.Stream.TCPPorts()) > 0 {
		return nil
	}
	return notForwarded(offer.Stream)
}

var vipServiceType = webhook.TypeMeta(v1alpha1.GroupVersion, "VIPService")

func (f *facts) vipService(c *contest, spec v1alpha1.VIPServiceSpec, report v1alpha1.Report) *v1alpha1.VIPService {
	service := &v1alpha1.VIPService{TypeMeta: vipServiceType, ObjectMeta: f.owner.recordMeta(c.hostname), Spec: spec}
	service.Annotations = report.Annotations()
	// Metacontroller would add this itself, at the cost of a read and a write.
	service.Finalizers = []string{names.VIPServiceFinalizer}
	// An apply removes only the references that an apply set, and an adoption may have set this one.
	if earlier := metav1.GetControllerOf(c.current); earlier != nil && earlier.UID != f.owner.reference.UID {
		earlier.Controller = new(false)
		service.OwnerReferences = append(service.OwnerReferences, *earlier)
	}

	// The Binder needs a name without a claim for a move to a device, and one with a kept certificate to hand that over.
	if spec.Phase == v1alpha1.PhaseDraining || spec.Phase == v1alpha1.PhaseRetained || slices.Contains(f.view.Secrets, c.hostname) {
		service.Labels[names.SeenBy(names.BinderShard)] = ""
	}
	if spec.Tailnet != "" {
		service.Labels[names.LabelTailnet] = names.LabelValue(spec.Tailnet)
	}
	if spec.InUse() && spec.Direct() {
		service.Labels[names.LabelDirect] = ""
	}
	sources := slices.Collect(maps.Keys(report.Refused))
	for _, part := range spec.Parts {
		sources = append(sources, part.Source.UID)
	}
	if spec.InUse() || spec.KeepSeconds > 0 {
		sources = append(sources, spec.Holder.UID)
	}
	for _, source := range sources {
		service.Labels[names.SourceLabel(source)] = ""
	}
	for _, name := range f.servingGroups(&spec) {
		service.Labels[names.GroupLabel(name)] = ""
	}
	return service
}

// servingGroups names the groups of a name that are to be told of it.
func (f *facts) servingGroups(spec *v1alpha1.VIPServiceSpec) []string {
	return slices.DeleteFunc(spec.Groups(), func(name string) bool {
		g, _ := f.groups.forOffer(name, &spec.Offer)
		return !spec.InUse() || spec.FQDN == "" || g == nil || g.Tailnet != spec.Tailnet
	})
}

// vipServices returns the VIPServices to answer with, given those that are children already.
func (f *facts) vipServices(bindings []binding, children webhook.Set[v1alpha1.VIPService]) (services []metav1.Object) {
	for _, b := range bindings {
		switch isChild := children[b.hostname] != nil; {
		case b.next != nil && (isChild || !b.undecided):
			services = append(services, b.next)
		case b.next == nil && !isChild && b.current.UID != "" && b.current.DeletionTimestamp == nil:
			// Only a child can be deleted.
			services = append(services, f.vipService(b.contest, b.current.Spec, b.current.Report()))
		}
	}
	return services
}

// A VIPService carries only so many refusals. Without a bound, a tenant could
// pile claims on another's name until its VIPService was too large to update.
const (
	maxRefusals             = 64
	maxRefusalsPerNamespace = 8
)

// refusals are the reasons given to the claims that do not have a name.
type refusals struct {
	all map[types.UID]*v1alpha1.Problem
	// reported are those that the VIPService carries.
	reported    map[types.UID]v1alpha1.Problem
	byNamespace map[string]int
}

func (r *refusals) add(c *claim, problem *v1alpha1.Problem) {
	mak.Set(&r.all, c.source.UID, problem)
	if count := r.byNamespace[c.source.Namespace]; count < maxRefusalsPerNamespace && len(r.reported) < maxRefusals {
		mak.Set(&r.byNamespace, c.source.Namespace, count+1)
		mak.Set(&r.reported, c.source.UID, *problem)
	}
}

func hostnameTaken(hostname string, spec *v1alpha1.VIPServiceSpec) *v1alpha1.Problem {
	switch spec.Phase {
	case v1alpha1.PhaseDraining:
		return v1alpha1.Problemf(reasons.HostnameTaken,
			"hostname %q is being given up by %s; wait for it, or choose another", hostname, spec.Holder)
	case v1alpha1.PhaseRetained:
		return v1alpha1.Problemf(reasons.HostnameTaken,
			"hostname %q is kept for %s until %s; choose another", hostname, spec.KeptFor(), spec.RetainedUntilText())
	default:
		return v1alpha1.Problemf(reasons.HostnameTaken, "hostname %q is held by %s; choose another", hostname, spec.Holder)
	}
}
