package reasons

// Reasons that only `syncer render` gives.
var (
	RefusedByAPIServer = define("RefusedByAPIServer", Row{
		Severity: Error, Stage: Source,
		Meaning: "`kubectl apply` would fail: an unknown field, a wrong type, a missing value, a broken rule of the CRD.",
		Advice:  "Correct the field that the message names.",
	})
	UnknownKind = define("UnknownKind", Row{
		Severity: Error, Stage: Source,
		Meaning: "One of our kinds is misspelt, or has the wrong `apiVersion`. For a stock kind that tailsyncer does not act on, it is a warning.",
		Advice:  "Correct the kind or the apiVersion.",
	})
	DuplicateObject = define("DuplicateObject", Row{
		Severity: Warning, Stage: Source,
		Meaning: "The object is defined twice. The later one is used.",
		Advice:  "Remove one of the two.",
	})
	Unreadable = define("Unreadable", Row{
		Severity: Error, Stage: Source,
		Meaning: "A manifest in a folder is not valid YAML or repeats a key, or a kustomization does not build. The rest of the folder is checked.",
		Advice:  "Correct what the message names.",
	})
	NotChecked = define("NotChecked", Row{
		Severity: Normal, Stage: Source,
		Meaning: "`render` passed over a template, a remote base or a Helm release, or assumed what it could not see.",
		Advice:  "Pipe the finished manifests into `syncer render -f -`.",
	})
	Ignored = define("Ignored", Row{
		Severity: Warning, Stage: Source,
		Meaning: "The object has our class but no ProxyGroup, or a ProxyGroup but not our class.",
		Advice:  "Add what the message names.",
	})
	SyncError = define("SyncError", Row{
		Severity: Error, Stage: Source,
		Meaning: "Metacontroller could not apply a hook's answer.",
		Advice:  "Correct what the message names.",
	})
	ProxyCrash = define("ProxyCrash", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "A proxy would not start on its config.",
		Advice:  "Report it, with the manifests.",
	})
)
