package reasons

// Reasons that only `syncer render` gives.
var (
	RefusedByAPIServer = define("RefusedByAPIServer", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "`kubectl apply` would fail: an unknown field, a wrong type, a missing value, a broken rule of the CRD.",
		Advice:  "Correct the field that the message names.",
	})
	UnknownKind = define("UnknownKind", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "One of our kinds is misspelt, or has the wrong `apiVersion`. " +
			"For a stock kind that tailsyncer does not act on, it is a warning.",
		Advice: "Correct the kind or the apiVersion.",
	})
	DuplicateObject = define("DuplicateObject", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "The object is defined twice. The later one is used.",
		Advice:  "Remove one of the two.",
	})
	Unreadable = define("Unreadable", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "A manifest in a folder is not valid YAML or repeats a key, or a kustomization does not build. " +
			"The rest of the folder is checked.",
		Advice: "Correct what the message names.",
	})
	NotChecked = define("NotChecked", Row{
		Severity: Normal, Stage: Source,
		Meaning: "`render` passed over a template, a remote base or a Helm release, or assumed what it could not see.",
		Advice:  "Pipe the finished manifests into `syncer render -f -`.",
	})
	Ignored = define("Ignored", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "The object has our class but no ProxyGroup, or a ProxyGroup but not our class.",
		Advice:  "Add what the message names.",
	})
	SyncError = define("SyncError", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "Metacontroller could not apply a hook's answer.",
		Advice:  "Correct what the message names.",
	})
	ProxyCrash = define("ProxyCrash", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A proxy would not start on its config.",
		Advice:  "Report it, with the manifests.",
	})
)

// Reasons that only `syncer status` gives.
var (
	NotExposed = define("NotExposed", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "The object has no `tailscale.com/proxy-group` annotation.",
		Advice:  "Add the annotation, with the name of a ProxyGroup.",
	})
	NotSeen = define("NotSeen", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "Metacontroller has never acted on the object.",
		Advice:  "Have an administrator run `syncer doctor`: Metacontroller or a controller is probably missing.",
	})
	NotAnswered = define("NotAnswered", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "A change has not been acted on, so what is served, and the status, are about an earlier state.",
		Advice:  "Look again in a minute. If it lasts, have an administrator run `syncer doctor`, and read Metacontroller's log.",
	})
	NoReplica = define("NoReplica", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "None of the object's replicas is up.",
		Advice:  "Each replica's line in `syncer status` says why.",
	})
	NoClaim = define("NoClaim", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "The object names a group, but is of another class or asks for nothing.",
		Advice: "An Ingress needs tailsyncer's ingressClassName. " +
			"A Service needs loadBalancerClass tailscale, tailscale.com/expose or a tailnet target. " + runDoctor,
	})
	StockFinalizer = define("StockFinalizer", Row{
		Severity: Error, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The object's deletion waits for the stock operator.",
		Advice:  "Have an administrator run `syncer doctor`, which says how to clear it.",
	})
	NoPod = define("NoPod", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A replica has no Pod.",
		Advice:  "Read the Events in `kubectl describe statefulset -n {proxies} {group}`.",
	})
	PodNotRunning = define("PodNotRunning", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A replica's Pod is not running, or fails its probe.",
		Advice:  "Read `kubectl describe pod -n {proxies} {pod}`.",
	})
	NotLoggedIn = define("NotLoggedIn", Row{
		Severity: Error, Stage: Proxies, Fixer: ClusterAdmin,
		Meaning: "A replica has not logged in to the tailnet.",
		Advice:  "Read `kubectl logs -n {proxies} {pod}`. " + runDoctor,
	})
)
