package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

// DedicatedProxies is the resource of [DedicatedProxy].
var DedicatedProxies = GroupVersion.WithResource("dedicatedproxies")

// Device is a tailnet device of an object's own, and what it carries: exactly one
// of web, clusterIP, externalName, tailnetIP and tailnetFQDN.
type Device struct {
	// Hostname is the name that the device asks for.
	Hostname string `json:"hostname"`
	// Tags are the device's, sorted.
	Tags []string `json:"tags,omitempty"`
	// ProxyClass is the class that the object picked, if any.
	ProxyClass string `json:"proxyClass,omitempty"`
	// Terms are the syncer's settings under which the holder asked for the device.
	// +optional
	Terms Terms `json:"terms,omitzero"`

	// Web serves HTTP routes.
	Web *Web `json:"web,omitempty"`
	// TLSOptional serves the routes as plain HTTP on a tailnet that issues no certificates. Nothing in the Ingress asks for TLS.
	TLSOptional bool `json:"tlsOptional,omitempty"`
	// Funnel also serves the routes to the public internet.
	Funnel bool `json:"funnel,omitempty"`
	// ForwardClusterTraffic also serves the routes at the Pod's own address.
	ForwardClusterTraffic bool `json:"forwardClusterTraffic,omitempty"`

	// ClusterIP gets all that reaches the device.
	ClusterIP string `json:"clusterIP,omitempty"`
	// ExternalName is a DNS name that gets all that reaches the device.
	ExternalName string `json:"externalName,omitempty"`

	// TailnetIP is a host on the tailnet that gets all that reaches the Pod.
	TailnetIP string `json:"tailnetIP,omitempty"`
	// TailnetFQDN is such a host's MagicDNS name, with no trailing dot.
	TailnetFQDN string `json:"tailnetFQDN,omitempty"`
}

// EgressTarget returns the tailnet host that the device leads to, or "".
func (d *Device) EgressTarget() string { return d.TailnetIP + d.TailnetFQDN }

// ServedWeb returns what a device with routes can do of Web, which is less if its tailnet issues no certificates.
func (d *Device) ServedWeb(noHTTPS bool) *Web {
	if !noHTTPS {
		return d.Web
	}
	web := &Web{Routes: d.Web.Routes}
	if d.TLSOptional || d.Web.HTTP == HTTPServe {
		web.HTTP = HTTPServe
	}
	return web
}

// Privileged reports whether the device's Pod needs the kernel's networking.
func (d *Device) Privileged() bool { return d.Web == nil || d.ForwardClusterTraffic }

// DedicatedProxy is the binder's answer to an Ingress or a Service that names no
// ProxyGroup. It owns one proxy Pod, and one device on the tailnet.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=tailsyncer
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Kind,type=string,JSONPath=`.spec.holder.kind`
// +kubebuilder:printcolumn:name=Namespace,type=string,JSONPath=`.spec.holder.namespace`
// +kubebuilder:printcolumn:name=Holder,type=string,JSONPath=`.spec.holder.name`
// +kubebuilder:printcolumn:name=Device,type=string,JSONPath=`.status.fqdn`
// +kubebuilder:printcolumn:name=Funnel,type=boolean,JSONPath=`.spec.device.funnel`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DedicatedProxy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec DedicatedProxySpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status DedicatedProxyStatus `json:"status,omitzero"`
}

// DedicatedProxySpec is what the binder granted.
//
// +structType=atomic
type DedicatedProxySpec struct {
	// Holder is the Ingress or Service that asked.
	Holder Source `json:"holder"`
	// Since is when the holder was created.
	Since metav1.Time `json:"since"`
	// Device is what was last granted. It is absent if nothing ever was.
	Device *Device `json:"device,omitempty"`
	// Private keeps the Pods of other namespaces than the holder's from using an egress proxy.
	Private bool `json:"private,omitempty"`
	// Problem says why the claim, or a part of it, is not granted.
	Problem *Problem `json:"problem,omitempty"`
	// Unmatched warns that no ExposurePolicy matches the holder's namespace.
	Unmatched *Problem `json:"unmatched,omitempty"`
	// CertificateLimit warns that the certificate is past one of the authority's limits.
	CertificateLimit *Problem `json:"certificateLimit,omitempty"`
	// Succeeds is the device's hostname while the device is granted to a holder that is leaving a group.
	Succeeds string `json:"succeeds,omitempty"`
	// StoppedAt is when the claim went away or was refused. The Pod is then stopped,
	// and the device is kept for a time, unless the holder has given it up.
	StoppedAt *metav1.Time `json:"stoppedAt,omitempty"`
	// Released says that the binder is about to delete this, and the device with it.
	Released bool `json:"released,omitempty"`
	// Restored says that this came from a backup, so that a holder that is missing may yet come.
	Restored bool `json:"restored,omitempty"`
}

// Runs reports whether the proxy is to have a Pod.
func (s *DedicatedProxySpec) Runs() bool { return s.Device != nil && s.StoppedAt == nil }

// DedicatedProxyStatus is what the proxy says about itself.
//
// +structType=atomic
type DedicatedProxyStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions has Ready, which holds while the proxy carries traffic.
	//
	// +listType=atomic
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Warnings are for the holder, and do not stop the traffic.
	Warnings []Problem `json:"warnings,omitempty"`
	// Service names the headless Service and the StatefulSet, in the proxies' namespace.
	Service string `json:"service,omitempty"`
	// FQDN is the device's MagicDNS name, with no trailing dot.
	FQDN string `json:"fqdn,omitempty"`
	// Addresses are the device's on the tailnet.
	Addresses []string `json:"addresses,omitempty"`
	// NoHTTPS says that the proxy last found its tailnet to issue no certificates.
	NoHTTPS bool `json:"noHTTPS,omitempty"`
	// Certificate is set for a proxy that serves HTTPS.
	Certificate *Certificate `json:"certificate,omitempty"`
	// PodIPs are the Pod's addresses while it carries traffic.
	PodIPs []string `json:"podIPs,omitempty"`
	// Identities record the device, so that it can be deleted when its Secret has gone.
	Identities []tailscale.Identity `json:"identities,omitempty"`
	// Logins record a login that failed.
	Logins []tailscale.Login `json:"logins,omitempty"`
	// HolderLeft says that the holder of a stopped proxy has given it up by its own act.
	HolderLeft bool `json:"holderLeft,omitempty"`
}
