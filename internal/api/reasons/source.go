package reasons

import (
	"regexp"
)

// Reasons about an Ingress or a Service as it is written.
var (
	InvalidIngress = define("InvalidIngressConfiguration", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "A hostname, annotation or field of the Ingress is wrong. Only what both it and its last good version ask for is served.",
		Advice:  editObject,
	})
	InvalidIngressClass = define("InvalidIngressClass", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin, Waits: ifAbsent,
		Meaning: "The IngressClass is missing, is the default class, or does not name the controller `tailscale.com/ts-ingress`.",
		Advice:  "Have an administrator run `syncer doctor`, which checks the IngressClass.",
	})
	InvalidBackend = define("InvalidIngressBackend", Row{
		Severity: Error, Stage: Source, Fixer: Owner, Waits: regexp.MustCompile(`there is no Service|no path has a backend`),
		Meaning: "A path's Service or port is missing or does not speak HTTP, so its requests get an error; or a rule's host is not the " +
			"Ingress's. The other paths are served.",
		Advice: "Create the backend Service, or correct the Ingress with `kubectl edit {object}`.",
	})
	HostCollision = define("HostCollision", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "Two hosts of the Ingress have one first label, and so one hostname. Only the rules of the first are served.",
		Advice:  "Give each host a first label of its own.",
	})
	PathTypeExact = define("UnsupportedPathTypeExact", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "The proxies cannot tell an Exact path that ends in a slash from the paths under it. All of them get an error.",
		Advice:  "Use pathType Prefix, or drop the slash.",
	})
	PathPattern = define("UnsupportedPathPattern", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "An ImplementationSpecific path is a pattern. Requests under its fixed beginning get an error.",
		Advice:  "Write a plain path with pathType Prefix.",
	})
	PathLiteral = define("PathTakenLiterally", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "A Prefix or Exact path looks like a pattern, and is matched character for character.",
		Advice:  "Write a plain path with pathType Prefix.",
	})
	DuplicatePath = define("DuplicatePath", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "Two rules send the same requests to different backends. The later one is served.",
		Advice:  "Remove one of the two.",
	})
	PathUndefined = define("PathUndefined", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "A path is empty.",
		Advice:  "Set the path to /, which is how it is served.",
	})
	UnsupportedAnnotation = define("UnsupportedAnnotation", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "An annotation has no effect.",
		Advice:  "Remove the annotation with `kubectl edit {object}`.",
	})
	UnknownAnnotation = define("UnknownAnnotation", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "There is no such `tailscale.com/` or `tailsyncer.dev/` annotation.",
		Advice:  "Correct its spelling with `kubectl edit {object}`.",
	})
	ForeignAnnotation = define("ForeignAnnotation", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "Another controller's annotation asks for a rewrite, a redirect, a pattern or a check of the backend's certificate. " +
			"The proxies do none of it.",
		Advice: "Make that controller the backend, or remove the annotation.",
	})
	UnsupportedProtection = define("UnsupportedProtection", Row{
		Severity: Error, Stage: Source, Refusal: true, Fixer: Owner,
		Meaning: "The object asks for a login, a client certificate or an allow-list, or misspells an annotation that limits access. " +
			"It is not served, and keeps its address.",
		Advice: "Correct the setting. If the tailnet's policy is protection enough, list it in tailsyncer.dev/tailnet-policy-replaces.",
	})
	FunnelRefused = define("FunnelRefused", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "The Ingress is kept off the internet: tailscale.com/funnel is not exactly `true`, or only the tailnet's policy protects it.",
		Advice:  editObject,
	})
	CanaryIngress = define("CanaryIngress", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "The Ingress is marked as another's canary. The proxies cannot split traffic, so it claims no name.",
		Advice:  "Split the traffic behind the main Ingress, or remove the annotation and give this Ingress a host of its own.",
	})
	ExternalNameNotAllowed = define("ExternalNameNotAllowed", Row{
		Severity: Error, Stage: Source, Refusal: true, Fixer: Owner | ClusterAdmin,
		Meaning: "An exposed ExternalName Service could publish any host of the cluster's network, so it needs an administrator's consent.",
		Advice:  "Expose a Service that has a cluster IP, or have an administrator set --allow-external-name-backends.",
	})
	ClaimNotWritten = define("ClaimNotWritten", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The object's Exposure has not been made or updated for 30 s. A quota or an admission policy may be refusing it.",
		Advice:  "Read the SyncError Events in `kubectl describe {object}`, and let Metacontroller write Exposures in the namespace.",
	})
	ClaimNotAnswered = define("ClaimNotAnswered", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin, Waits: always,
		Meaning: "The claim's VIPService, EgressRoute or DedicatedProxy has not been made or updated for 2 minutes, " +
			"or for 15 if it is an Ingress's new hostname. Its controller may be down, or an admission policy may be refusing it.",
		Advice: "Have an administrator run `syncer doctor`, and read the SyncError Events in `kubectl describe binder,shards`.",
	})
	InvalidService = define("IngressSvcInvalid", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "A hostname, annotation or field of the Service is wrong. Only what both it and its last good version ask for is served.",
		Advice:  editObject,
	})
	InvalidEgress = define("EgressSvcInvalid", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "The target, a port or the type of an egress Service is wrong. Only what both it and its last good version ask for is routed.",
		Advice:  editObject,
	})
	ExternalNameMismatch = define("ExternalNameMismatch", Row{
		Severity: Warning, Stage: Source, Fixer: Owner, Stalls: true,
		Meaning: "An egress Service does not point at its proxies.",
		Advice: "Set spec.externalName to the value of the tailsyncer.dev/external-name annotation. " +
			"The admission webhook does that by itself if it is on, and the API server can reach it.",
	})
	NodePortsOpen = define("NodePortsOpen", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "A LoadBalancer for the tailnet has NodePorts, so whoever can reach a Node can reach it too.",
		Advice:  "Set spec.allocateLoadBalancerNodePorts to false, and remove nodePort from each port.",
	})
	ClaimTooLarge = define("ClaimTooLarge", Row{
		Severity: Error, Stage: Source, Refusal: true, Fixer: Owner,
		Meaning: "The object, or its namespace, asks for too much proxy config.",
		Advice:  "Use fewer or shorter paths, or split them over several hostnames.",
	})
	ExactPathOnly = define("ExactPathOnly", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "No rule serves the paths under an Exact path. The stock operator serves them, because it takes Exact for Prefix.",
		Advice:  "If the backend needs those paths, as for stylesheets and links, use pathType Prefix.",
	})
	BackendProtocol = define("BackendProtocolDiffers", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "The proxies do not speak to a backend quite as an annotation or its port's appProtocol asks.",
		Advice:  "Set the appProtocol of the Service's port to http or https, and remove an annotation that contradicts it.",
	})
)

const followMessage = "If the message gives a cause, follow it. Otherwise wait."

// The reasons of the conditions on a Service, which are the stock operator's.
var (
	ServiceValid = define("IngressSvcValid", Row{
		Severity: Normal, Stage: Source,
		Meaning: "The Service may be exposed.",
	})
	ServiceConfigured = define("IngressSvcConfigured", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "A replica advertises the Service.",
	})
	ServiceNoBackends = define("IngressSvcNoBackendsConfigured", Row{
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "No replica advertises the Service.",
		Advice:  followMessage,
	})
	EgressValid = define("EgressSvcValid", Row{
		Severity: Normal, Stage: Source,
		Meaning: "The egress Service may be routed.",
	})
	EgressRouting = define("ReadyToRouteTraffic", Row{
		Severity: Normal, Stage: EgressRoute,
		Meaning: "Every replica routes to the target.",
	})
	EgressPartlyRouting = define("PartiallyReadyToRouteTraffic", Row{
		Severity: Normal, Stage: EgressRoute,
		Meaning: "Some replicas route to the target.",
	})
	EgressNotRouting = define("NotReadyToRouteTraffic", Row{
		Severity: Progress, Stage: EgressRoute, Fixer: ClusterAdmin,
		Meaning: "No replica routes to the target.",
		Advice:  followMessage,
	})
	EgressNoProxies = define("NoProxiesConfigured", Row{
		Severity: Warning, Stage: EgressRoute, Fixer: ClusterAdmin,
		Meaning: "The egress group has no replicas.",
		Advice:  "Raise spec.replicas of ProxyGroup {group}.",
	})
	EgressPending = define("ClusterResourcesNotReady", Row{
		Severity: Progress, Stage: EgressRoute, Fixer: ClusterAdmin,
		Meaning: "The egress Service has no route yet, or does not point at it.",
		Advice:  followMessage,
	})
)
