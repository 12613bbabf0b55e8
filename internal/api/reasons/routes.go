package reasons

// Reasons about a rule of an Ingress that is served, though not as another controller would serve it.
var (
	ExactPathOnly = define("ExactPathOnly", Row{
		Severity: Warning, Stage: Source,
		Meaning: "No rule serves the paths under an Exact path. The stock operator serves them, because it takes Exact for Prefix.",
		Advice:  "If the backend needs those paths, as for stylesheets and links, use pathType Prefix.",
	})
	BackendProtocol = define("BackendProtocolDiffers", Row{
		Severity: Warning, Stage: Source,
		Meaning: "The proxies do not speak to a backend quite as an annotation or its port's appProtocol asks.",
		Advice:  "Set the appProtocol of the Service's port to http or https, and remove an annotation that contradicts it.",
	})
)
