package names

import (
	"strings"
)

// Annotations that the stock operator defines.
const (
	AnnotationProxyGroup   = "tailscale.com/proxy-group"
	AnnotationTags         = "tailscale.com/tags"
	AnnotationHostname     = "tailscale.com/hostname"
	AnnotationExpose       = "tailscale.com/expose"
	AnnotationHTTPEndpoint = "tailscale.com/http-endpoint"
	AnnotationHTTPRedirect = "tailscale.com/http-redirect"
	AnnotationTailnetFQDN  = "tailscale.com/tailnet-fqdn"
	AnnotationTailnetIP    = "tailscale.com/tailnet-ip"
	AnnotationFunnel       = "tailscale.com/funnel"
	AnnotationForwardVia   = "tailscale.com/experimental-forward-cluster-traffic-via-ingress"
)

// Annotations that users set on Ingresses and Services.
const (
	AnnotationExclusive     = "tailsyncer.dev/exclusive"
	AnnotationRetain        = "tailsyncer.dev/retain"
	AnnotationHTTPOnly      = "tailsyncer.dev/http-only"
	AnnotationFailover      = "tailsyncer.dev/failover"
	AnnotationTCPForward    = "tailsyncer.dev/tcp-forward"
	AnnotationProxyProtocol = "tailsyncer.dev/proxy-protocol"
	AnnotationTerminateTLS  = "tailsyncer.dev/terminate-tls"
	AnnotationCertificate   = "tailsyncer.dev/certificate-secret"
	// AnnotationPolicySuffices lists the protections for which the tailnet's policy is enough.
	AnnotationPolicySuffices = "tailsyncer.dev/tailnet-policy-replaces"
)

// Annotations on ProxyGroups.
const (
	// AnnotationUserspace runs an ingress group without privileges.
	AnnotationUserspace = "tailsyncer.dev/userspace"
	// AnnotationTakingOver keeps what a group serves exactly as it was found.
	AnnotationTakingOver = "tailsyncer.dev/taking-over"
)

// Annotations that tailsyncer writes on Ingresses and Services.
const (
	// AnnotationStatus has one "Reason: message" line for each current problem.
	AnnotationStatus = "tailsyncer.dev/status"
	// AnnotationHealth is Stalled or Reconciling while one of those problems is. The health checks of GitOps tools read it.
	AnnotationHealth = "tailsyncer.dev/health"
	// AnnotationExternalName is the value that an egress Service's spec.externalName needs.
	AnnotationExternalName = "tailsyncer.dev/external-name"
	// AnnotationReadmit is changed to send an egress Service through the admission webhook again.
	AnnotationReadmit = "tailsyncer.dev/readmit"
	// AnnotationFence tracks the last check before an object that lost its group is let go.
	AnnotationFence = "tailsyncer.dev/fence"
)

// AnnotationKeptUntil is when the binder deletes an object that nothing claims.
const AnnotationKeptUntil = "tailsyncer.dev/kept-until"

// AnnotationConfigVersion changes on a proxy Pod after each write to its config.
const AnnotationConfigVersion = "tailsyncer.dev/config-version"

// Labels that the stock operator defines. Proxies, DNSConfig and users' own
// selectors depend on them.
const (
	LabelManaged         = "tailscale.com/managed"
	LabelParentType      = "tailscale.com/parent-resource-type"
	LabelParent          = "tailscale.com/parent-resource"
	LabelParentNamespace = "tailscale.com/parent-resource-ns"
	LabelSecretType      = "tailscale.com/secret-type"
	LabelProxyGroup      = "tailscale.com/proxy-group"
	LabelDomain          = "tailscale.com/domain"
)

// Labels of our own.
const (
	// LabelBinder is the Binder's selector. Exposures carry it too, so that the
	// Binder adopts, and then deletes, one whose owner left it behind.
	LabelBinder = "tailsyncer.dev/binder"
	// LabelBinderID tells the records of a Binder or a Shard from those of an earlier one.
	LabelBinderID = "tailsyncer.dev/binder-id"
	// LabelTailnet names the Tailnet of a VIPService, or of a copy of credentials.
	LabelTailnet = "tailsyncer.dev/tailnet"
	// LabelNamespaceUID tells the namespace that a certificate is for from a later one of the same name.
	LabelNamespaceUID = "tailsyncer.dev/namespace-uid"
	// LabelReservations marks the ConfigMap of the hostnames that are reserved for their last holders.
	LabelReservations = "tailsyncer.dev/reserved-names"
	// AnnotationDeviceTags has, on a state Secret that outlives its DedicatedProxy, the tags that the device was last given.
	AnnotationDeviceTags = "tailsyncer.dev/device-tags"
	// LabelGiveBack marks a user's object that Metacontroller adopted for its labels.
	LabelGiveBack = "tailsyncer.dev/give-back"
	// LabelAdopt marks an object of the stock operator that may be taken over.
	LabelAdopt = "tailsyncer.dev/adopt"
)

// ParentTypeGroup is the value of LabelParentType on the objects of a ProxyGroup.
const ParentTypeGroup = "proxygroup"

// IngressController is what the IngressClass must name, as for the stock operator.
const IngressController = "tailscale.com/ts-ingress"

// Keys that Metacontroller puts on children.
const (
	// LabelControllerUID is how it knows a parent's children.
	LabelControllerUID = "controller-uid"
	// AnnotationLastApplied is where its default apply strategy copies a child.
	AnnotationLastApplied = "metacontroller.k8s.io/last-applied-configuration"
	// AnnotationDecorator names the DecoratorController that made an attachment.
	AnnotationDecorator = "metacontroller.k8s.io/decorator-controller"
)

// Finalizers that Metacontroller keeps for our controllers, and names after them.
const (
	IngressFinalizer    = "metacontroller.io/decoratorcontroller-tailsyncer-ingress"
	ServiceFinalizer    = "metacontroller.io/decoratorcontroller-tailsyncer-service"
	VIPServiceFinalizer = "metacontroller.io/compositecontroller-tailsyncer-vipservice"
)

// Finalizers of the stock operator. An object that has one has not been taken over.
const (
	StockFinalizer        = "tailscale.com/finalizer"
	StockIngressFinalizer = "tailscale.com/ingress-pg-finalizer"
	StockServiceFinalizer = "tailscale.com/service-pg-finalizer"
)

// AnnotationNotBesideStock marks a controller that is not installed beside the stock operator.
const AnnotationNotBesideStock = "tailsyncer.dev/not-beside-stock"

const (
	// AnnotationServingPod has, on a replica's config Secret, the UID of its Pod while that serves.
	AnnotationServingPod = "tailsyncer.dev/serving-pod"
	// LabelServing is "true" on such a Pod. The disruption budget counts no other.
	LabelServing = "tailsyncer.dev/serving"
)

// StockAccountsFinalizer is the stock operator's finalizer on [ACMEAccounts].
const StockAccountsFinalizer = "tailscale.com/acme-account-protection"

// PlainFinalizer returns [StockServiceFinalizer] for the form that has a group's name and a dot
// in front, which the stock operator has written since v1.104. It returns any other as it is.
func PlainFinalizer(finalizer string) string {
	if strings.HasSuffix(finalizer, "."+StockServiceFinalizer) {
		return StockServiceFinalizer
	}
	return finalizer
}
