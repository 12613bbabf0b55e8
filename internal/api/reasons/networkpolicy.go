package reasons

// RouteNotPrivate is a warning on egress proxies.
var RouteNotPrivate = define("RouteNotPrivate", Row{
	Severity: Warning, Stage: Proxies,
	Meaning: "A NetworkPolicy of the administrator admits other namespaces to a route that an ExposurePolicy limits to one.",
	Advice:  "Narrow or delete the NetworkPolicy that the message names.",
})
