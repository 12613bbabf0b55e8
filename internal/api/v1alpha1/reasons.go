package v1alpha1

// ConditionReady is the condition that sums up a VIPService or a ProxyGroup.
const ConditionReady = "Ready"

// Reasons about an Ingress or Service as it is written.
const (
	ReasonInvalidIngress        = "InvalidIngressConfiguration"
	ReasonInvalidIngressClass   = "InvalidIngressClass"
	ReasonInvalidBackend        = "InvalidIngressBackend"
	ReasonPathTypeExact         = "UnsupportedPathTypeExact"
	ReasonPathUndefined         = "PathUndefined"
	ReasonUnsupportedAnnotation = "UnsupportedAnnotation"
	ReasonInvalidService        = "IngressSvcInvalid"
	ReasonInvalidEgress         = "EgressSvcInvalid"
	ReasonExternalNameMismatch  = "ExternalNameMismatch"
	ReasonClaimTooLarge         = "ClaimTooLarge"
)

// Reasons that the binder gives.
const (
	ReasonGroupNotFound        = "ProxyGroupNotFound"
	ReasonGroupWrongType       = "ProxyGroupWrongType"
	ReasonGroupNotReady        = "ProxyGroupNotReady"
	ReasonGroupFull            = "ProxyGroupFull"
	ReasonHostnameTaken        = "HostnameTaken"
	ReasonTooManyClaims        = "TooManyClaims"
	ReasonPolicyDenied         = "PolicyDenied"
	ReasonHTTPSNotEnabled      = "HTTPSNotEnabled"
	ReasonProtocolNotForwarded = "ProtocolNotForwarded"
	ReasonPortsExhausted       = "EgressPortsExhausted"
	ReasonTargetUnresolved     = "TargetUnresolved"
	ReasonNeedsServerSideApply = "NeedsServerSideApply"
)

// Reasons about the Tailscale Service and its certificate.
const (
	ReasonInvalidTailscaleService = "InvalidTailscaleService"
	ReasonAPIRefused              = "TailscaleAPIRefused"
	ReasonAPIUnavailable          = "TailscaleAPIUnavailable"
	ReasonOwnersDisagree          = "OwnersDisagree"
	ReasonSecretTaken             = "CertificateSecretTaken"
	ReasonNoReadyEndpoints        = "NoReadyEndpoints"
)

// Reasons that mark a stage in a name's life.
const (
	ReasonPending               = "Pending"
	ReasonWaitingForCertificate = "WaitingForCertificate"
	ReasonWaitingForProxies     = "WaitingForProxies"
	ReasonServing               = "Serving"
	ReasonUnbound               = "Unbound"
	ReasonDraining              = "Draining"
	ReasonRetained              = "Retained"
	ReasonReleasing             = "Releasing"
)

// IsProgress reports whether a reason marks a step that ends with no one's help.
func IsProgress(reason string) bool {
	switch reason {
	case ReasonPending, ReasonWaitingForCertificate, ReasonWaitingForProxies, ReasonDraining, ReasonReleasing:
		return true
	default:
		return false
	}
}
