package reasons

// Reasons about a ProxyGroup or a ProxyClass. The stock operator gives many of them too.
var (
	GroupAvailable = define("ProxyGroupAvailable", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "Every replica is ready.",
	})
	GroupReady = define("ProxyGroupReady", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The group is all that its spec asks for.",
	})
	GroupCreating = define("ProxyGroupCreating", Row{
		Severity: Progress, Stage: Proxies,
		Meaning: "A replica is not ready yet. The message says what it waits for.",
		Advice:  "Wait for the replicas to start. " + runDoctor,
	})
	GroupInvalid = define("ProxyGroupInvalid", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The group cannot be built as it is written, or its class does not suit it.",
		Advice:  "Correct ProxyGroup {group} as the message says.",
	})
	GroupCreationFailed = define("ProxyGroupCreationFailed", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "Static endpoints lack a free node port, or a Node with an ExternalIP.",
		Advice:  "Correct spec.staticEndpoints in the ProxyClass as the message says.",
	})
	GroupTailnetUnavailable = define("ProxyGroupTailnetUnavailable", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The Tailnet in the group's `spec.tailnet` does not exist, or its credentials have never worked.",
		Advice:  "Run `kubectl describe tailnet`.",
	})
	GroupDeleting = define("ProxyGroupDeleting", Row{
		Severity: Progress, Stage: Proxies,
		Meaning: "The deleted group waits for its Pods to stop, or for its hostname to be released.",
		Advice:  "Wait for the Pods to stop. " + runDoctor,
	})
	ClassNotFound = define("ProxyClassNotFound", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The ProxyClass does not exist. Running proxies keep the last good one.",
		Advice:  "Create the ProxyClass, or name another in the group's spec.proxyClass.",
	})
	ClassInvalid = define("ProxyClassInvalid", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The ProxyClass is invalid. Running proxies keep the last good one.",
		Advice:  "Correct the ProxyClass as the message says.",
	})
	ClassValid = define("ProxyClassValid", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The ProxyClass can be used.",
	})
	CustomEnv = define("CustomTSEnvVar", Row{
		Severity: Warning, Stage: Proxies,
		Meaning: "The ProxyClass sets a variable that the proxies themselves read.",
		Advice:  "Remove the variable, unless you mean to override it.",
	})
	FieldIgnored = define("FieldIgnored", Row{
		Severity: Warning, Stage: Proxies,
		Meaning: "A field has no effect.",
		Advice:  "Remove the field that the message names.",
	})
	NotTakenOver = define("NotTakenOver", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The stock operator made the group.",
		Advice:  "Have an administrator run `syncer takeover`.",
	})
	WrongNamespace = define("WrongNamespace", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The proxies or the certificate are in another namespace than --operator-namespace. They are left as they are.",
		Advice:  "Have an administrator set the flag back.",
	})
	NameCollision = define("NameCollision", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "An object of someone else has a name that the group needs.",
		Advice:  "Rename the group, or run `syncer takeover` if the objects are the stock operator's.",
	})
	DevicesTagged = define("DevicesTagged", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The devices have the group's tags.",
	})
	ForeignDevice = define("ForeignDevice", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "A replica reports a device whose name or tags are not the group's, so it is left alone.",
		Advice:  "Look at the device in the admin console, and at who may write the state Secret.",
	})
	StaticEndpointsReady = define("StaticEndpointsReady", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "Every replica has static endpoints.",
	})
	ServiceMonitorsOff = define("ServiceMonitorsOff", Row{
		Severity: Warning, Stage: Proxies,
		Meaning: "The ProxyClass asks for a ServiceMonitor, which this installation does not make.",
		Advice:  "Install tailsyncer with ServiceMonitors on, or turn them off in the ProxyClass.",
	})
	APIServerValid = define("KubeAPIServerProxyValid", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "A kube-apiserver group may serve its hostname.",
	})
	APIServerInvalid = define("KubeAPIServerProxyInvalid", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "A kube-apiserver group may not serve its hostname.",
		Advice:  "Follow the reason that the message quotes.",
	})
	APIServerConfigured = define("KubeAPIServerProxyConfigured", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "A replica advertises the API server.",
	})
	APIServerNoBackends = define("KubeAPIServerProxyNoBackends", Row{
		Severity: Progress, Stage: Proxies,
		Meaning: "No replica advertises the API server yet.",
		Advice:  "Wait for the replicas and the certificate. " + runDoctor,
	})
)
