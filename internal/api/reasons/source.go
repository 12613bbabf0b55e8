package reasons

// Reasons about an Ingress or a Service as it is written.
var (
	InvalidIngress = define("InvalidIngressConfiguration", Row{
		Severity: Error, Stage: Source,
		Meaning: "A hostname, annotation or field of the Ingress is wrong. It is served as it last was.",
		Advice:  editObject,
	})
	InvalidIngressClass = define("InvalidIngressClass", Row{
		Severity: Error, Stage: Source,
		Meaning: "The IngressClass is missing, is the default class, or does not name the controller `tailscale.com/ts-ingress`.",
		Advice:  "Have an administrator run `syncer doctor`, which checks the IngressClass.",
	})
	InvalidBackend = define("InvalidIngressBackend", Row{
		Severity: Error, Stage: Source,
		Meaning: "A path's Service or port is missing, or a rule's host is not the Ingress's. The other paths are served.",
		Advice:  "Create the backend Service, or correct the Ingress with `kubectl edit {object}`.",
	})
	PathTypeExact = define("UnsupportedPathTypeExact", Row{
		Severity: Warning, Stage: Source,
		Meaning: "Proxies match by prefix only.",
		Advice:  "Use pathType Prefix, which is how the path is served.",
	})
	PathUndefined = define("PathUndefined", Row{
		Severity: Warning, Stage: Source,
		Meaning: "A path is empty.",
		Advice:  "Set the path to /, which is how it is served.",
	})
	UnsupportedAnnotation = define("UnsupportedAnnotation", Row{
		Severity: Warning, Stage: Source,
		Meaning: "An annotation has no effect.",
		Advice:  "Remove the annotation with `kubectl edit {object}`.",
	})
	InvalidService = define("IngressSvcInvalid", Row{
		Severity: Error, Stage: Source,
		Meaning: "A hostname, annotation or field of the Service is wrong. It is served as it last was.",
		Advice:  editObject,
	})
	InvalidEgress = define("EgressSvcInvalid", Row{
		Severity: Error, Stage: Source,
		Meaning: "The target, a port or the type of an egress Service is wrong. It is routed as it last was.",
		Advice:  editObject,
	})
	ExternalNameMismatch = define("ExternalNameMismatch", Row{
		Severity: Warning, Stage: Source,
		Meaning: "An egress Service does not point at its proxies.",
		Advice:  "Set spec.externalName to the value of the tailsyncer.dev/external-name annotation.",
	})
	ClaimTooLarge = define("ClaimTooLarge", Row{
		Severity: Error, Stage: Source, Refusal: true,
		Meaning: "The object, or its namespace, asks for too much proxy config.",
		Advice:  "Use fewer or shorter paths, or split them over several hostnames.",
	})
)
