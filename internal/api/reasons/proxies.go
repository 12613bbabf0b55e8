package reasons

import "time"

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
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A replica is not ready yet. The message says what it waits for.",
		Advice:  "Wait for the replicas to start. " + runDoctor,
	})
	GroupInvalid = define("ProxyGroupInvalid", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin, Waits: ifAbsent,
		Meaning: "The group cannot be built as it is written, or its class does not suit it.",
		Advice:  "Correct ProxyGroup {group} as the message says.",
	})
	GroupCreationFailed = define("ProxyGroupCreationFailed", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "Static endpoints lack a free node port, or a Node with an ExternalIP.",
		Advice:  "Correct spec.staticEndpoints in the ProxyClass as the message says.",
	})
	GroupTailnetUnavailable = define("ProxyGroupTailnetUnavailable", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin, Waits: ifAbsent,
		Meaning: "The Tailnet in the group's `spec.tailnet` does not exist, or its credentials have never worked.",
		Advice:  "Run `kubectl describe tailnet`.",
	})
	GroupDeleting = define("ProxyGroupDeleting", Row{
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The deleted group waits for its Pods to stop, or for its hostname to be released.",
		Advice:  "Wait for the Pods to stop. " + runDoctor,
	})
	ClassNotFound = define("ProxyClassNotFound", Row{
		Severity: Error, Stage: Proxies, Fixer: Owner | ClusterAdmin, Waits: ifAbsent,
		Meaning: "The ProxyClass does not exist. Running proxies keep the last good one.",
		Advice:  "Name another class, or have an administrator create the ProxyClass.",
	})
	ClassInvalid = define("ProxyClassInvalid", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The ProxyClass is invalid. Running proxies keep the last good one.",
		Advice:  "Correct the ProxyClass as the message says.",
	})
	ClassValid = define("ProxyClassValid", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The ProxyClass can be used.",
	})
	CustomEnv = define("CustomTSEnvVar", Row{
		Severity: Warning, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The ProxyClass sets a variable that the proxies themselves read.",
		Advice:  "Remove the variable, unless you mean to override it.",
	})
	FieldIgnored = define("FieldIgnored", Row{
		Severity: Warning, Stage: Proxies, Fixer: Owner,
		Meaning: "A field has no effect.",
		Advice:  "Remove the field that the message names.",
	})
	NotTakenOver = define("NotTakenOver", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The stock operator made the group.",
		Advice:  "Have an administrator run `syncer takeover`.",
	})
	WrongNamespace = define("WrongNamespace", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The proxies or the certificate are in another namespace than --operator-namespace. They are left as they are.",
		Advice:  "Have an administrator set the flag back.",
	})
	NameCollision = define("NameCollision", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "An object of someone else has a name that the group needs.",
		Advice:  "Rename the group, or run `syncer takeover` if the objects are the stock operator's.",
	})
	DevicesTagged = define("DevicesTagged", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The devices have the group's tags.",
	})
	ForeignDevice = define("ForeignDevice", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin | TailnetAdmin,
		Meaning: "A replica reports a device whose name or tags are not the group's, so it is left alone.",
		Advice:  "Look at the device in the admin console, and at who may write the state Secret.",
	})
	StaticEndpointsReady = define("StaticEndpointsReady", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "Every replica has static endpoints.",
	})
	ServiceMonitorsOff = define("ServiceMonitorsOff", Row{
		Severity: Warning, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The ProxyClass asks for a ServiceMonitor, which this installation does not make.",
		Advice:  "Install tailsyncer with ServiceMonitors on, or turn them off in the ProxyClass.",
	})
	APIServerValid = define("KubeAPIServerProxyValid", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "A kube-apiserver group may serve its hostname.",
	})
	APIServerInvalid = define("KubeAPIServerProxyInvalid", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A kube-apiserver group may not serve its hostname.",
		Advice:  "Follow the reason that the message quotes.",
	})
	APIServerConfigured = define("KubeAPIServerProxyConfigured", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "A replica advertises the API server.",
	})
	APIServerNoBackends = define("KubeAPIServerProxyNoBackends", Row{
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "No replica advertises the API server yet.",
		Advice:  "Wait for the replicas and the certificate. " + runDoctor,
	})
)

// Reasons about any kind that runs proxies.
var (
	DeviceInvalid = define("DeviceInvalid", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin, Waits: always,
		Meaning: "A replica's device was deleted from the tailnet, or its key has expired. " +
			"The replica is restarted, and logs in as a new device.",
		Advice: "Wait for the replica to log in again. " + runDoctor,
	})
	ProxyImageTooOld = define("ProxyImageTooOld", Row{
		Severity: Warning, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The proxies' image predates a part of the config that they are given.",
		Advice:  "Name a newer image in the ProxyClass, or in --proxy-image or --k8s-proxy-image.",
	})
	ImageKept = define("ImageKept", Row{
		Severity: Warning, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The Pods keep the image that the stock operator gave them, because the syncer's may be older.",
		Advice:  "Name an image that is at least as new, or remove the StatefulSet's annotation as the message says.",
	})
	RouteNotPrivate = define("RouteNotPrivate", Row{
		Severity: Warning, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A NetworkPolicy of the administrator admits other namespaces to a route that an ExposurePolicy limits to one.",
		Advice:  "Narrow or delete the NetworkPolicy that the message names.",
	})
	ConfigNotLoaded = define("ConfigNotLoaded", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin, Waits: always,
		Meaning: "A running replica has not reported its latest config for 30 s. It is given the file again until it does.",
		Advice:  "If it lasts, read the Pod's log, and check that its kubelet refreshes volumes and that its image is recent.",
	})
	RollingOut = define("RollingOut", Row{
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The object works, and its Pods are not all as its latest spec asks yet.",
		Advice:  "Wait for the Pods to be replaced. " + runDoctor,
	})
	RolloutHeld = define("RolloutHeld", Row{
		Severity: Warning, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "No Pod that serves is replaced while an outdated one is down or lacks what its peers carry.",
		Advice:  "Mend the replica that the message names, or follow the steps that it gives.",
	})
	AwaitingRestore = define("AwaitingRestore", Row{
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The object or its group was restored from a backup, and waits up to five minutes for the proxies' state or the certificate.",
		Advice:  "Restore the Secrets of namespace {proxies}. To start afresh at once, remove the label `velero.io/restore-name`.",
	})
	AwaitingOffline = define("AwaitingOffline", Row{
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A state Secret went before its device was recorded. The device is deleted once the tailnet shows it offline.",
		Advice:  "Wait three minutes at most.",
	})
	ChildRefused = define("ChildRefused", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "An object that tailsyncer needs has been missing, or not as it was asked for, for 30 seconds.",
		Advice:  "Read why in `kubectl get events -A --field-selector reason=SyncError`, and make room in the quota or policy.",
	})
)

// Reasons about a dedicated proxy. The stock operator gives the first four too.
var (
	ProxyCreated = define("ProxyCreated", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The dedicated proxy carries traffic.",
	})
	ProxyPending = define("ProxyPending", Row{
		Severity: Progress, Stage: Proxies, Quiet: 30 * time.Second, Fixer: ClusterAdmin,
		Meaning: "The dedicated proxy carries no traffic yet. The message says what it waits for.",
		Advice:  "Wait for the proxy to start. " + runDoctor,
	})
	ProxyInvalid = define("ProxyInvalid", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "A Service that names no group is wrong, or a ProxyClass does not suit a dedicated proxy. " +
			"What both it and its last good version ask for goes on.",
		Advice: editObject,
	})
	ProxyFailed = define("ProxyFailed", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "The Service's dedicated proxy cannot run. The message has the reason.",
		Advice:  "Follow the reason that the message quotes.",
	})
	ProxyStopped = define("ProxyStopped", Row{
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A dedicated proxy has lost its claim. Its Pod is stopped, and its device is kept for `--address-retention`.",
		Advice:  "Nothing, if that was meant. Otherwise read the status of its Ingress or Service.",
	})
	ProxyDeleting = define("ProxyDeleting", Row{
		Severity: Progress, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A dedicated proxy waits for its Pod to stop, and then deletes its device.",
		Advice:  "Wait for the Pod to stop. " + runDoctor,
	})
	AwaitingMove = define("AwaitingMove", Row{
		Severity: Progress, Stage: Claim, Quiet: 30 * time.Second, Fixer: ClusterAdmin,
		Meaning: "The object moves between a group and a device. The new one starts once the old one has given up the name.",
		Advice:  "Wait for the name to drain. " + runDoctor,
	})
	NotServed = define("NotServed", Row{
		Severity: Error, Stage: Source, Fixer: Owner | ClusterAdmin,
		Meaning: "The object asks for the tailnet and names no group, and neither tailsyncer nor the stock operator serves it.",
		Advice:  "Name a ProxyGroup in the annotation tailscale.com/proxy-group, or have an administrator set --ungrouped to dedicated or group.",
	})
	HostnameDiffers = define("HostnameDiffers", Row{
		Severity: Warning, Stage: Proxies, Fixer: Owner | TailnetAdmin,
		Meaning: "The tailnet gave a dedicated proxy another name than it asked for, as it does when that one is in use.",
		Advice:  "Choose another hostname, or have an administrator free the name and rename the device in the admin console.",
	})
)
