package reasons

// Reasons for proxies that run, but not as they were last told to.
var (
	ConfigNotLoaded = define("ConfigNotLoaded", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "A running replica has not reported its latest config for 30 s. It is given the file again until it does.",
		Advice:  "If it lasts, read the Pod's log, and check that its kubelet refreshes volumes and that its image is recent.",
	})
	RolloutHeld = define("RolloutHeld", Row{
		Severity: Warning, Stage: Proxies,
		Meaning: "No Pod that serves is replaced while an outdated one is down or lacks what its peers carry.",
		Advice:  "Mend the replica that the message names, or follow the steps that it gives.",
	})
)
