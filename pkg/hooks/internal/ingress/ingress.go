// Package ingress makes a claim for each host of an Ingress, or for its dedicated
// proxy, and reports the served ones in its status.
package ingress

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"tailscale.com/net/tsaddr"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// Kind returns the row of Ingresses in the table of sources.
func Kind(config settings.Settings, now func() time.Time) claim.Kind {
	read := func(ingress *networkingv1.Ingress, config settings.Settings) claim.Object {
		return object{ingress, config}
	}
	return claim.NewKind(kinds.Ingress, config, now, read, func(ingress *networkingv1.Ingress) []webhook.Rule {
		if !asks.Ingress(ingress, config) {
			return nil
		}
		return []webhook.Rule{
			webhook.Named(corev1.SchemeGroupVersion.WithResource("services"), backendNames(ingress)...).In(ingress.Namespace),
			webhook.Named(networkingv1.SchemeGroupVersion.WithResource("ingressclasses"), config.IngressClass),
		}
	})
}

type object struct {
	*networkingv1.Ingress
	settings settings.Settings
}

func (o object) Asks() bool        { return asks.Ingress(o.Ingress, o.settings) }
func (o object) NeedsDevice() bool { return needsDevice(o.Ingress) }
func (o object) Digest() string    { return asks.IngressDigest(o.Ingress) }

// Read reads an Ingress as far as it is within the limits, and refuses what must not be served.
func (o object) Read(source *claim.Source, onDevice bool) claim.Desired {
	read := readOffers
	if onDevice {
		read = readDevice
	}
	bounded, tooLarge := withinLimits(o.Ingress, source)
	desired := read(bounded, source.Services, source)
	desired.Invalid = cmp.Or(tooLarge, desired.Invalid)
	if source.InOwnHook() { // Only the Ingress's own hook is sent the class.
		desired.Invalid = cmp.Or(checkClass(source.Classes[o.settings.IngressClass], o.settings.IngressClass), desired.Invalid)
	}
	desired.Refused = cmp.Or(ignored.Canary(&o.ObjectMeta), ignored.ProtectionOf(&o.ObjectMeta, nil).Refusal)
	return desired
}

func (o object) Report(source *claim.Source, result *claim.Result) webhook.Response {
	var entries []networkingv1.IngressLoadBalancerIngress
	statuses := slices.Concat(result.Claims, result.Leaving)
	for _, status := range result.Claims {
		result.Warn(slices.Concat(domainProblems(status, o.settings), deviceDomains(o.Ingress, status))...)
	}
	result.Warn(severalAddresses(result.Claims))
	for _, status := range statuses {
		switch {
		case status.Unknown():
			entries = append(entries, o.entriesFor(status.Exposure.Spec)...)
		case status.Carried() && len(status.Device.Ports) > 0:
			entries = append(entries, entry(status.Device.FQDN, status.Device.Ports))
		case status.Served() && len(status.Name.Ports) > 0 && len(result.Claims) == 1 && len(ownDomains(status)) > 0:
			// Given a hostname, external-dns would make a CNAME, which several Tailscale clients cannot follow.
			for _, address := range status.Name.Addresses {
				entries = append(entries, networkingv1.IngressLoadBalancerIngress{IP: address, Ports: entry("", status.Name.Ports).Ports})
			}
		case status.Served() && len(status.Name.Ports) > 0:
			entries = append(entries, entry(status.Name.FQDN, status.Name.Ports))
		}
	}
	response := result.Response()
	// A name that is not ready yet may lack a port that the stock operator's status has.
	unready := slices.ContainsFunc(result.Claims, func(status *claim.Status) bool { return status.Problem != nil })
	if len(entries) > 0 && !unready || !source.AwaitsTakeover() {
		response.Status = o.changedStatus(entries)
	}
	return response
}

// entriesFor returns the present entries that are about a claim. The tailnet may have added a number to a device's name.
func (o object) entriesFor(spec v1alpha1.ExposureSpec) []networkingv1.IngressLoadBalancerIngress {
	prefix := spec.Subject() + "."
	if spec.Device != nil {
		prefix = spec.Device.Hostname
	}
	return slices.DeleteFunc(slices.Clone(o.Status.LoadBalancer.Ingress), func(entry networkingv1.IngressLoadBalancerIngress) bool {
		return !strings.HasPrefix(entry.Hostname, prefix) && (spec.Offer == nil || len(spec.Offer.Domains) == 0 || !isTailnetAddress(entry))
	})
}

func isTailnetAddress(entry networkingv1.IngressLoadBalancerIngress) bool {
	address, err := netip.ParseAddr(entry.IP)
	return err == nil && entry.Hostname == "" && tsaddr.IsTailscaleIP(address)
}

func entry(fqdn string, ports []int32) networkingv1.IngressLoadBalancerIngress {
	made := networkingv1.IngressLoadBalancerIngress{Hostname: fqdn}
	for _, port := range ports {
		made.Ports = append(made.Ports, networkingv1.IngressPortStatus{Port: port, Protocol: corev1.ProtocolTCP})
	}
	return made
}

func (o object) Withdrawn(source *claim.Source) any {
	return o.changedStatus(slices.DeleteFunc(slices.Clone(o.Status.LoadBalancer.Ingress),
		func(entry networkingv1.IngressLoadBalancerIngress) bool {
			return source.Wrote(entry.Hostname, entry.IP) || source.Touched() && isTailnetAddress(entry)
		}))
}

// changedStatus returns nil, which leaves the status alone, if it is right already.
func (o object) changedStatus(entries []networkingv1.IngressLoadBalancerIngress) any {
	entries = slices.CompactFunc(entries, func(a, b networkingv1.IngressLoadBalancerIngress) bool {
		return a.Hostname == b.Hostname && a.IP == b.IP
	})
	if equality.Semantic.DeepEqual(o.Status.LoadBalancer.Ingress, entries) {
		return nil
	}
	return networkingv1.IngressStatus{LoadBalancer: networkingv1.IngressLoadBalancerStatus{Ingress: entries}}
}
