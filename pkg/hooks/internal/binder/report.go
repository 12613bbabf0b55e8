package binder

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

// describe adds what the proxies say about a bound name to its report.
func (p *planner) describe(report *v1alpha1.Report, spec *v1alpha1.VIPServiceSpec, current *v1alpha1.VIPService) {
	offer, certificate := &spec.Offer, current.CertificateState()
	for _, name := range spec.Groups() {
		if g, _ := p.groups.forOffer(name, offer); g.serving(offer.Hostname) > 0 {
			report.ServedBy = append(report.ServedBy, name)
		}
	}

	g, _ := p.groups.forOffer(spec.ProxyGroup, offer)
	if g == nil {
		return
	}
	if report.Problem == nil {
		report.Problem = g.notReady()
	}
	if offer.Stream != nil {
		report.Advertising, report.Replicas = g.serving(offer.Hostname), g.size()
		report.Warning = notForwarded(offer.Stream)
	}
	if offer.NeedsCertificate() {
		report.Issuer = issuerState(g, offer.Hostname, certificate)
		if certificate == "" {
			report.RestoreEnds = v1alpha1.RestoreEnds(g, p.now).UTC()
		}
		if certificate != v1alpha1.CertificateIssued && hasAddress(current) && g.count((*replica.Replica).HTTPSDisabled) > 0 {
			report.Warning = v1alpha1.Problemf(reasons.HTTPSNotEnabled,
				"HTTPS is off on the tailnet, so no certificate can be issued; turn on HTTPS Certificates on the DNS page of the admin console")
		}
	}
}

// issuerState tells a VIPService that lacks a certificate whether the issuer
// still has a loop running for the name, which would sleep for up to a day. It
// stays empty on the usual path, to save a write.
func issuerState(g *group, hostname string, certificate v1alpha1.CertificateState) v1alpha1.IssuerState {
	restarting := certificate == v1alpha1.CertificateRestarting
	switch {
	case certificate != "" && !restarting:
		return ""
	case g.issues(hostname):
		return v1alpha1.IssuerBusy
	case restarting:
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
		"spec.ports: %s cannot be reached, because a userspace group and tailsyncer.dev/tcp-forward carry TCP only; use a privileged group without forwarding",
		strings.Join(lost, ", "))
}

// nothingToForward is notForwarded for a stream that would lose every port.
func nothingToForward(offer *v1alpha1.Offer) *v1alpha1.Problem {
	if offer.Stream == nil || len(offer.Stream.TCPPorts()) > 0 {
		return nil
	}
	return notForwarded(offer.Stream)
}
