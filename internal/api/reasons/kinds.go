package reasons

// Reasons about a Connector. The first four are the stock operator's too.
var (
	ConnectorCreated = define("ConnectorCreated", Row{
		Severity: Normal, Stage: Source,
		Meaning: "Every replica of the Connector is logged in, and advertises its routes.",
	})
	ConnectorCreating = define("ConnectorCreating", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "A replica of the Connector is not ready yet. The message says what it waits for.",
		Advice:  "Wait for the replicas to start. " + runDoctor,
	})
	ConnectorInvalid = define("ConnectorInvalid", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The Connector cannot be built as it is written, or its class does not suit it. Running replicas keep their routes.",
		Advice:  editObject,
	})
	ConnectorCreationFailed = define("ConnectorCreationFailed", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The Connector's static endpoints lack a free node port, or a Node with an ExternalIP.",
		Advice:  "Correct spec.staticEndpoints in the ProxyClass as the message says.",
	})
	ConnectorDeleting = define("ConnectorDeleting", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The deleted Connector waits for its Pods to stop.",
		Advice:  "Wait for the Pods to stop. " + runDoctor,
	})
	RoutesApproved = define("RoutesApproved", Row{
		Severity: Normal, Stage: Source,
		Meaning: "The tailnet lets every replica of the Connector carry its routes.",
	})
	RoutesNotApproved = define("RoutesNotApproved", Row{
		Severity: Warning, Stage: Source, Fixer: TailnetAdmin, Stalls: true,
		Meaning: "A replica of the Connector advertises a route that the tailnet has not approved, and that therefore carries nothing.",
		Advice:  "Approve the routes in the admin console, or list the devices' tag under autoApprovers in the tailnet's policy.",
	})
	RouteApprovalUnknown = define("RouteApprovalUnknown", Row{
		Severity: Progress, Stage: Source, Fixer: TailnetAdmin,
		Meaning: "The Tailscale API has not said whether the Connector's routes are approved.",
		Advice:  "Look at the devices in the admin console.",
	})
)

// Reasons about a PeerRelay. The first three are the stock operator's too.
var (
	RelayReady = define("PeerRelayReady", Row{
		Severity: Normal, Stage: Source,
		Meaning: "Every replica of the PeerRelay is logged in, and offers its load balancer's address.",
	})
	RelayPodsPending = define("PodsPending", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "A replica of the PeerRelay is not ready yet. The message says what it waits for.",
		Advice:  "Wait for the replicas to start. " + runDoctor,
	})
	RelayEndpointsPending = define("EndpointsPending", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "A replica of the PeerRelay has no load balancer yet, or its name does not resolve.",
		Advice:  "Wait for the cloud. If this lasts, read the Events of the Service that the message names.",
	})
	RelayInvalid = define("PeerRelayInvalid", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The PeerRelay cannot be built as it is written, or its class does not suit it.",
		Advice:  editObject,
	})
	RelayDeleting = define("PeerRelayDeleting", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The deleted PeerRelay waits for its Pods to stop.",
		Advice:  "Wait for the Pods to stop. " + runDoctor,
	})
	RelayLookupFailed = define("EndpointLookupFailed", Row{
		Severity: Warning, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "DNS did not answer for the name of a PeerRelay's load balancer. The replica keeps its last addresses.",
		Advice:  "Let the syncer's Pods reach the cluster's DNS.",
	})
)

// Reasons about a Recorder. The first three are the stock operator's too.
var (
	RecorderCreated = define("RecorderCreated", Row{
		Severity: Normal, Stage: Source,
		Meaning: "Every replica of the Recorder is running, and has a device.",
	})
	RecorderCreating = define("RecorderCreating", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "A replica of the Recorder is not ready yet. The message says what it waits for.",
		Advice:  "Wait for the replicas to start. " + runDoctor,
	})
	RecorderInvalid = define("RecorderInvalid", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The Recorder cannot be built as it is written. What was running goes on.",
		Advice:  editObject,
	})
	RecorderDeleting = define("RecorderDeleting", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The deleted Recorder waits for its Pods to stop.",
		Advice:  "Wait for the Pods to stop. " + runDoctor,
	})
	RecorderDeviceGone = define("RecorderDeviceGone", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The device of a Recorder's replica was deleted or has expired, and a restart would erase its local recordings.",
		Advice:  "Copy the recordings out, then delete the replica's Pod.",
	})
	RestartWithheld = define("RestartWithheld", Row{
		Severity: Warning, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "A Recorder's Pod is not as a new one would be, as after an upgrade. It is left running, since a restart erases its recordings.",
		Advice:  "Copy the recordings out, then change anything under spec.statefulSet.pod, such as an annotation.",
	})
)

// Reasons about a DNSConfig.
var (
	NameserverReady = define("NameserverCreated", Row{
		Severity: Normal, Stage: Source,
		Meaning: "A Pod of the nameserver is ready.",
	})
	NameserverCreating = define("NameserverCreating", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "No Pod of the nameserver is ready yet.",
		Advice:  "If this lasts, run `kubectl describe pods -n {proxies} -l app=nameserver`.",
	})
	NameserverFailed = define("NameserverCreationFailed", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The nameserver's Pods cannot be made or do not start, or it has no replicas.",
		Advice:  "Follow the message, and run `kubectl describe pods -n {proxies} -l app=nameserver`.",
	})
	NameserverInvalid = define("NameserverInvalid", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "A field of the DNSConfig is wrong. A running nameserver keeps its last settings, and its records stay current.",
		Advice:  editObject,
	})
	MultipleDNSConfigs = define("MultipleDNSConfigsPresent", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "Another DNSConfig runs the cluster's one nameserver, which is not disturbed.",
		Advice:  "Delete this one with `kubectl delete {object}`.",
	})
	RecordNotServed = define("RecordNotServed", Row{
		Severity: Warning, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "A name is not under ts.net, as those of a Headscale are not, so the stock nameserver does not answer for it.",
		Advice:  "Have clients in the cluster use the name of the Kubernetes Service.",
	})
	RecordShadowed = define("DNSRecordShadowed", Row{
		Severity: Warning, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "Two Services stand for one tailnet name, and the one that has its DNS record lacks a port of the other.",
		Advice:  "List the port on the Service that has the record too.",
	})
)

// Reasons about a Tailnet, and about what uses one.
var (
	TailnetValid = define("TailnetValid", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The Tailnet's credentials work.",
	})
	InvalidSecret = define("InvalidSecret", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin, Waits: ifAbsent,
		Meaning: "The Tailnet's Secret is missing, or lacks a key. The last credentials that worked stay in use.",
		Advice:  "Give the Secret the keys client_id and client_secret.",
	})
	InvalidOAuth = define("InvalidOAuth", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin | TailnetAdmin,
		Meaning: "The API refuses the Tailnet's credentials, or they lack a scope. Checked every 30 seconds.",
		Advice:  "Put a client with the scopes devices:core, auth_keys and services in the Secret.",
	})
	InvalidLoginURL = define("InvalidLoginURL", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The Tailnet's `spec.loginUrl` is not an http or https URL.",
		Advice:  "Correct it, or leave it out to use Tailscale's own control server.",
	})
	OtherTailnet = define("CredentialsOfOtherTailnet", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "New credentials, a Tailnet's or the syncer's own, lead to another tailnet than the one in use. " +
			"They are not used, and what runs goes on.",
		Advice: "Put credentials of the tailnet in use back, or follow the message to move on purpose.",
	})
	TailnetInUse = define("TailnetInUse", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin, Waits: always,
		Meaning: "The Tailnet was deleted, and stays until nothing needs its credentials.",
		Advice:  "Delete what the message names.",
	})
	TailnetUnavailable = define("TailnetUnavailable", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin, Waits: ifAbsent,
		Meaning: "The Tailnet in `spec.tailnet` does not exist, or its credentials have never worked.",
		Advice:  "Run `kubectl describe tailnet`.",
	})
	OnAnotherTailnet = define("OnAnotherTailnet", Row{
		Severity: Error, Stage: TailscaleService, Fixer: ClusterAdmin, Waits: always,
		Meaning: "The hostname still has an address on another tailnet than its group's.",
		Advice:  "After a move, wait for the release. If the group was made anew on the wrong tailnet, put it back.",
	})
)
