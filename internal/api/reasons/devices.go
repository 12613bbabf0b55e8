package reasons

// DeviceInvalid is about any kind that runs proxies.
var DeviceInvalid = define("DeviceInvalid", Row{
	Severity: Error, Stage: Proxies,
	Meaning: "A replica's device was deleted from the tailnet, or its key has expired. The replica is restarted, and logs in as a new device.",
	Advice:  "Wait for the replica to log in again. " + runDoctor,
})
