package reasons

// ProxyImageTooOld is a warning on whatever has proxies.
var ProxyImageTooOld = define("ProxyImageTooOld", Row{
	Severity: Warning, Stage: Proxies,
	Meaning: "The proxies' image predates a part of the config that they are given.",
	Advice:  "Name a newer image in the ProxyClass, or in --proxy-image or --k8s-proxy-image.",
})

// ImageKept is a warning on whatever was taken over from a stock operator with newer images.
var ImageKept = define("ImageKept", Row{
	Severity: Warning, Stage: Proxies,
	Meaning: "The Pods keep the image that the stock operator gave them, because the syncer's may be older.",
	Advice:  "Name an image that is at least as new, or remove the StatefulSet's annotation as the message says.",
})
