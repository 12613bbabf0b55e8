package reasons

// Reasons about a PeerRelay. The first three are the stock operator's too.
var (
	RelayReady = define("PeerRelayReady", Row{
		Severity: Normal, Stage: Source,
		Meaning: "Every replica of the PeerRelay is logged in, and offers its load balancer's address.",
	})
	RelayPodsPending = define("PodsPending", Row{
		Severity: Progress, Stage: Source,
		Meaning: "A replica of the PeerRelay is not ready yet. The message says what it waits for.",
		Advice:  "Wait for the replicas to start. " + runDoctor,
	})
	RelayEndpointsPending = define("EndpointsPending", Row{
		Severity: Progress, Stage: Source,
		Meaning: "A replica of the PeerRelay has no load balancer yet, or its name does not resolve.",
		Advice:  "Wait for the cloud. If this lasts, read the Events of the Service that the message names.",
	})
	RelayInvalid = define("PeerRelayInvalid", Row{
		Severity: Error, Stage: Source,
		Meaning: "The PeerRelay cannot be built as it is written, or its class does not suit it.",
		Advice:  editObject,
	})
	RelayDeleting = define("PeerRelayDeleting", Row{
		Severity: Progress, Stage: Source,
		Meaning: "The deleted PeerRelay waits for its Pods to stop.",
		Advice:  "Wait for the Pods to stop. " + runDoctor,
	})
	RelayLookupFailed = define("EndpointLookupFailed", Row{
		Severity: Warning, Stage: Source,
		Meaning: "DNS did not answer for the name of a PeerRelay's load balancer. The replica keeps its last addresses.",
		Advice:  "Let the syncer's Pods reach the cluster's DNS.",
	})
)
