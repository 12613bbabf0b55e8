package reasons

// The reasons about Ingresses that share a host.
var (
	PathTaken = define("PathTaken", Row{
		Severity: Warning, Stage: Claim,
		Meaning: "An older Ingress of the namespace has the same host and path, and gets its requests.",
		Advice:  "Remove the path from one of the two.",
	})
	HostSettingsDiffer = define("HostSettingsDiffer", Row{
		Severity: Error, Stage: Claim, Refusal: true,
		Meaning: "Another Ingress of the namespace has the host, with another group, other tags or ports, or another Funnel setting.",
		Advice:  "Give all Ingresses of the host the same annotations, or choose another hostname.",
	})
)
