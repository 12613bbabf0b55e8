package reasons

// Reasons about a DNSConfig.
var (
	NameserverReady = define("NameserverCreated", Row{
		Severity: Normal, Stage: Source,
		Meaning: "A Pod of the nameserver is ready.",
	})
	NameserverCreating = define("NameserverCreating", Row{
		Severity: Progress, Stage: Source,
		Meaning: "No Pod of the nameserver is ready yet.",
		Advice:  "If this lasts, run `kubectl describe pods -n {proxies} -l app=nameserver`.",
	})
	NameserverFailed = define("NameserverCreationFailed", Row{
		Severity: Error, Stage: Source,
		Meaning: "The nameserver's Pods cannot be made or do not start, or it has no replicas.",
		Advice:  "Follow the message, and run `kubectl describe pods -n {proxies} -l app=nameserver`.",
	})
	NameserverInvalid = define("NameserverInvalid", Row{
		Severity: Error, Stage: Source,
		Meaning: "A field of the DNSConfig is wrong. A running nameserver keeps its last settings, and its records stay current.",
		Advice:  editObject,
	})
	MultipleDNSConfigs = define("MultipleDNSConfigsPresent", Row{
		Severity: Error, Stage: Source,
		Meaning: "Another DNSConfig runs the cluster's one nameserver, which is not disturbed.",
		Advice:  "Delete this one with `kubectl delete {object}`.",
	})
	RecordNotServed = define("RecordNotServed", Row{
		Severity: Warning, Stage: Source,
		Meaning: "A name is not under ts.net, as those of a Headscale are not, so the stock nameserver does not answer for it.",
		Advice:  "Have clients in the cluster use the name of the Kubernetes Service.",
	})
	RecordShadowed = define("DNSRecordShadowed", Row{
		Severity: Warning, Stage: Source,
		Meaning: "Two Services stand for one tailnet name, and the one that has its DNS record lacks a port of the other.",
		Advice:  "List the port on the Service that has the record too.",
	})
)
