package reasons

// ProxyImageTooOld is a warning on whatever has proxies.
var ProxyImageTooOld = define("ProxyImageTooOld", Row{
	Severity: Warning, Stage: Proxies,
	Meaning: "The proxies' image predates a part of the config that they are given.",
	Advice:  "Name a newer image in the ProxyClass, or in --proxy-image or --k8s-proxy-image.",
})
