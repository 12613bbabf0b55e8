package reasons

// Reasons about a Recorder. The first three are the stock operator's too.
var (
	RecorderCreated = define("RecorderCreated", Row{
		Severity: Normal, Stage: Source,
		Meaning: "Every replica of the Recorder is running, and has a device.",
	})
	RecorderCreating = define("RecorderCreating", Row{
		Severity: Progress, Stage: Source,
		Meaning: "A replica of the Recorder is not ready yet. The message says what it waits for.",
		Advice:  "Wait for the replicas to start. " + runDoctor,
	})
	RecorderInvalid = define("RecorderInvalid", Row{
		Severity: Error, Stage: Source,
		Meaning: "The Recorder cannot be built as it is written. What was running goes on.",
		Advice:  editObject,
	})
	RecorderDeleting = define("RecorderDeleting", Row{
		Severity: Progress, Stage: Source,
		Meaning: "The deleted Recorder waits for its Pods to stop.",
		Advice:  "Wait for the Pods to stop. " + runDoctor,
	})
	RecorderDeviceGone = define("RecorderDeviceGone", Row{
		Severity: Error, Stage: Source,
		Meaning: "The device of a Recorder's replica was deleted or has expired, and a restart would erase its local recordings.",
		Advice:  "Copy the recordings out, then delete the replica's Pod.",
	})
	RestartWithheld = define("RestartWithheld", Row{
		Severity: Warning, Stage: Source,
		Meaning: "A Recorder's Pod is not as a new one would be, as after an upgrade. It is left running, since a restart erases its recordings.",
		Advice:  "Copy the recordings out, then change anything under spec.statefulSet.pod, such as an annotation.",
	})
)
