package reasons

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
		Severity: Progress, Stage: Proxies,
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
		Severity: Progress, Stage: EgressRoute,
		Meaning: "No replica routes to the target.",
		Advice:  followMessage,
	})
	EgressNoProxies = define("NoProxiesConfigured", Row{
		Severity: Warning, Stage: EgressRoute,
		Meaning: "The egress group has no replicas.",
		Advice:  "Raise spec.replicas of ProxyGroup {group}.",
	})
	EgressPending = define("ClusterResourcesNotReady", Row{
		Severity: Progress, Stage: EgressRoute,
		Meaning: "The egress Service has no route yet, or does not point at it.",
		Advice:  followMessage,
	})
)
