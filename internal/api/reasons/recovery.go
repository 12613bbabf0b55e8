package reasons

// The reasons of a parent that is getting over an accident.
var (
	AwaitingRestore = define("AwaitingRestore", Row{
		Severity: Progress, Stage: Proxies,
		Meaning: "The object or its group was restored from a backup, and waits up to five minutes for the proxies' state or the certificate.",
		Advice:  "Restore the Secrets of namespace {proxies}. To start afresh at once, remove the label `velero.io/restore-name`.",
	})
	AwaitingOffline = define("AwaitingOffline", Row{
		Severity: Progress, Stage: Proxies,
		Meaning: "A state Secret went before its device was recorded. The device is deleted once the tailnet shows it offline.",
		Advice:  "Wait three minutes at most.",
	})
	ChildRefused = define("ChildRefused", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "An object that tailsyncer needs has been missing, or not as it was asked for, for 30 seconds.",
		Advice:  "Read why in `kubectl get events -A --field-selector reason=SyncError`, and make room in the quota or policy.",
	})
)
