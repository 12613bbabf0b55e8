package reasons

// Reasons about a Connector. The first four are the stock operator's too.
var (
	ConnectorCreated = define("ConnectorCreated", Row{
		Severity: Normal, Stage: Source,
		Meaning: "Every replica of the Connector is logged in, and advertises its routes.",
	})
	ConnectorCreating = define("ConnectorCreating", Row{
		Severity: Progress, Stage: Source,
		Meaning: "A replica of the Connector is not ready yet. The message says what it waits for.",
		Advice:  "Wait for the replicas to start. " + runDoctor,
	})
	ConnectorInvalid = define("ConnectorInvalid", Row{
		Severity: Error, Stage: Source,
		Meaning: "The Connector cannot be built as it is written, or its class does not suit it. Running replicas keep their routes.",
		Advice:  editObject,
	})
	ConnectorCreationFailed = define("ConnectorCreationFailed", Row{
		Severity: Error, Stage: Source,
		Meaning: "The Connector's static endpoints lack a free node port, or a Node with an ExternalIP.",
		Advice:  "Correct spec.staticEndpoints in the ProxyClass as the message says.",
	})
	ConnectorDeleting = define("ConnectorDeleting", Row{
		Severity: Progress, Stage: Source,
		Meaning: "The deleted Connector waits for its Pods to stop.",
		Advice:  "Wait for the Pods to stop. " + runDoctor,
	})
	RoutesApproved = define("RoutesApproved", Row{
		Severity: Normal, Stage: Source,
		Meaning: "The tailnet lets every replica of the Connector carry its routes.",
	})
	RoutesNotApproved = define("RoutesNotApproved", Row{
		Severity: Warning, Stage: Source,
		Meaning: "A replica of the Connector advertises a route that the tailnet has not approved, and that therefore carries nothing.",
		Advice:  "Approve the routes in the admin console, or list the devices' tag under autoApprovers in the tailnet's policy.",
	})
	RouteApprovalUnknown = define("RouteApprovalUnknown", Row{
		Severity: Progress, Stage: Source,
		Meaning: "The Tailscale API has not said whether the Connector's routes are approved.",
		Advice:  "Look at the devices in the admin console.",
	})
)
