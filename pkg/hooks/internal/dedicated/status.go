package dedicated

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/quota"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// report says what keeps a proxy that is up from carrying traffic, or from doing so as asked.
func report(proxy *v1alpha1.DedicatedProxy, r proxyset.Replica) proxyset.Part {
	device, part := deviceOf(proxy), proxyset.Part{Problem: whyNoTraffic(proxy, r)}
	if part.Problem == nil && device.Web != nil && device.Web.HTTPS && !device.TLSOptional && noHTTPS(proxy, r) {
		part.Warnings = append(part.Warnings, v1alpha1.Problemf(reasons.HTTPSNotEnabled,
			"the tailnet issues no certificates, so only port 80 is served; %s", turnOnHTTPS))
	}
	// After a rename, the old name stays until the control server has answered.
	if given, _, _ := strings.Cut(r.FQDN(), "."); r.Live() && strings.HasPrefix(given, device.Hostname+"-") {
		differs := v1alpha1.Problemf(reasons.HostnameDiffers,
			"the device asked for the name %q, and the tailnet calls it %q; another device or a Tailscale Service may have that name",
			device.Hostname, given)
		if device.Web != nil {
			differs.Message += ". If it is another Ingress of this namespace, name a ProxyGroup on both, which merges their paths"
		}
		part.Warnings = append(part.Warnings, differs)
	}
	return part
}

const turnOnHTTPS = "have an administrator turn on HTTPS Certificates on the DNS page of the admin console (Headscale has none)"

// noHTTPS reports whether the tailnet issues no certificates. A Pod that starts says nothing for a moment,
// so the status stands until it does.
func noHTTPS(proxy *v1alpha1.DedicatedProxy, r proxyset.Replica) bool {
	return r.HTTPSDisabled() || proxy.Status.NoHTTPS && r.HTTPSEndpoint() == ""
}

func whyNoTraffic(proxy *v1alpha1.DedicatedProxy, r proxyset.Replica) *v1alpha1.Problem {
	device := deviceOf(proxy)
	if device.EgressTarget() != "" {
		return r.CannotRoute(device.TailnetIP, device.TailnetFQDN)
	}
	if device.Web == nil {
		return nil
	}
	switch web := device.ServedWeb(noHTTPS(proxy, r)); {
	case !web.HTTPS && device.Funnel:
		return v1alpha1.Problemf(reasons.HTTPSNotEnabled,
			"the tailnet issues no certificates, which Funnel needs, so the proxy serves nothing; %s, or remove %s",
			turnOnHTTPS, names.AnnotationFunnel)
	case !web.HTTPS && web.HTTP == "":
		return v1alpha1.Problemf(reasons.HTTPSNotEnabled,
			`the Ingress asks for TLS and the tailnet issues no certificates, so the proxy serves nothing; %s, or set %s to "true" for plain HTTP`,
			turnOnHTTPS, names.AnnotationHTTPOnly)
	case !slices.ContainsFunc(web.Routes, func(route v1alpha1.Route) bool { return route.Host != "" }):
		return v1alpha1.Problemf(reasons.InvalidBackend, "no path has a backend that can be used, so every request gets an error")
	case web.HTTPS && r.HTTPSEndpoint() == "", !web.HTTPS && !r.ServesHTTP():
		return v1alpha1.Problemf(reasons.ProxyPending, "%s has not applied its serve config yet", r.Name)
	default:
		return nil
	}
}

func statusOf(proxy *v1alpha1.DedicatedProxy, set proxyset.Set, result proxyset.Result) v1alpha1.DedicatedProxyStatus {
	status := v1alpha1.DedicatedProxyStatus{
		Conditions: result.Status.Conditions, Identities: result.Status.Identities, Logins: result.Status.Logins,
		// A Pod that starts clears these in its state for a moment, and they are still the device's.
		FQDN: proxy.Status.FQDN, Addresses: proxy.Status.Addresses, NoHTTPS: proxy.Status.NoHTTPS, Certificate: proxy.Status.Certificate,
	}
	// Nothing tells whether the tailnet permits Funnel, so a proxy that is ready says what that takes.
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Status == metav1.ConditionTrue &&
		deviceOf(proxy).Funnel {
		ready.Message += "; it is on the internet only if the tailnet's policy has " + tailnetpolicy.Funnel(set.Tags)
	}
	for _, warning := range result.Warnings {
		status.Warnings = append(status.Warnings, *warning)
	}
	if set.Children.Services.Get(set.Namespace, set.Name) != nil {
		status.Service = set.Name
	}
	if len(set.Known) == 0 || set.Known[0].FQDN() == "" {
		return status
	}

	r := set.Known[0]
	status.FQDN, status.Addresses, status.NoHTTPS = r.FQDN(), r.TailnetIPs(), noHTTPS(proxy, r)
	status.Certificate = certificateOf(proxy, r, set.Now)
	if proxy.Spec.Runs() && set.Wanted().Up() == 1 && whyNoTraffic(proxy, r) == nil {
		status.PodIPs = answeringAddresses(proxy.Spec.Device, r)
	}
	return status
}

func certificateOf(proxy *v1alpha1.DedicatedProxy, r proxyset.Replica, now time.Time) *v1alpha1.Certificate {
	switch device := deviceOf(proxy); {
	case device.Web == nil || !device.ServedWeb(noHTTPS(proxy, r)).HTTPS:
		return nil
	case len(r.Certificate()) == 0:
		return &v1alpha1.Certificate{State: v1alpha1.CertificatePending}
	default:
		issuedAt := quota.IssuedAt(proxy.Status.Certificate, r.Certificate(), now)
		return &v1alpha1.Certificate{State: v1alpha1.CertificateIssued, IssuedAt: issuedAt}
	}
}

// answeringAddresses leaves out a Pod's address that takes no traffic, since a DNSConfig publishes them all. An Ingress
// forwards the cluster's traffic from its first address only, and no proxy translates between the families.
func answeringAddresses(device *v1alpha1.Device, r proxyset.Replica) []string {
	family := replica.TargetAddress(device.TailnetIP, device.TailnetFQDN)
	if device.ForwardClusterTraffic {
		family, _ = netip.ParseAddr(r.Pod.Status.PodIP)
	}
	var addresses []string
	ipv4, ipv6 := r.PodIPs()
	if ipv4 != "" && !family.Is6() {
		addresses = append(addresses, ipv4)
	}
	if ipv6 != "" && !family.Is4() {
		addresses = append(addresses, ipv6)
	}
	return addresses
}
