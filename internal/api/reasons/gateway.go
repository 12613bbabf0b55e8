package reasons

// Reasons about a GatewayClass, a Gateway or a route. Most have the name that Gateway API gives them.
var (
	Accepted = define("Accepted", Row{
		Severity: Normal, Stage: Source,
		Meaning: "The GatewayClass, Gateway, listener or route is valid.",
	})
	Programmed = define("Programmed", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "A replica serves the Gateway or the listener.",
	})
	ResolvedRefs = define("ResolvedRefs", Row{
		Severity: Normal, Stage: Source,
		Meaning: "All that the listener or the route refers to exists, and may be used.",
	})
	NoConflicts = define("NoConflicts", Row{
		Severity: Normal, Stage: Source,
		Meaning: "No other listener is in this one's way.",
	})
	InvalidGateway = define("InvalidGateway", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "An annotation of the Gateway is wrong. Only what both it and its last good version ask for is served.",
		Advice:  editObject,
	})
	InvalidGatewayClass = define("InvalidGatewayClass", Row{
		Severity: Error, Stage: Source, Fixer: Owner | ClusterAdmin, Waits: ifAbsent,
		Meaning: "The Gateway's class is missing or is not accepted. What was being served goes on, and nothing new is.",
		Advice:  "Correct spec.gatewayClassName, or have an administrator correct the GatewayClass.",
	})
	InvalidParameters = define("InvalidParameters", Row{
		Severity: Error, Stage: Source, Fixer: Owner | ClusterAdmin, Waits: ifAbsent,
		Meaning: "A GatewayClass's parametersRef names no ProxyGroup that exists, or a Gateway has a parametersRef of its own.",
		Advice:  editObject,
	})
	UnsupportedAddress = define("UnsupportedAddress", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "The Gateway asks for an address, and only the tailnet can choose one.",
		Advice:  "Remove spec.addresses with `kubectl edit {object}`.",
	})
	ListenersNotValid = define("ListenersNotValid", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "Some listeners of the Gateway, or all of them, are not accepted.",
		Advice:  "Read status.listeners in `kubectl describe {object}`.",
	})
	UnsupportedProtocol = define("UnsupportedProtocol", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "A listener is neither HTTP nor HTTPS.",
		Advice:  "Remove the listener, and expose the Service itself.",
	})
	ProtocolConflict = define("ProtocolConflict", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "One port of the Gateway has both HTTP and HTTPS listeners. None of them is served.",
		Advice:  "Give each protocol a port of its own.",
	})
	InvalidRouteKinds = define("InvalidRouteKinds", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "A listener allows a kind other than HTTPRoute and GRPCRoute.",
		Advice:  editObject,
	})
	InvalidCertificateRef = define("InvalidCertificateRef", Row{
		Severity: Error, Stage: Source, Fixer: Owner, Waits: ifAbsent,
		Meaning: "A listener's certificate is no Secret, is missing, or cannot be read.",
		Advice:  "Name a TLS Secret in tls.certificateRefs.",
	})
	RefNotPermitted = define("RefNotPermitted", Row{
		Severity: Error, Stage: Source, Fixer: OtherOwner, Waits: ifAbsent,
		Meaning: "A certificate or a backend is in another namespace, which has no ReferenceGrant for it. It is not used.",
		Advice:  "Ask the owner of that namespace for a ReferenceGrant.",
	})
	NoMatchingParent = define("NoMatchingParent", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "The Gateway has no listener with the sectionName and port that the route gives.",
		Advice:  editObject,
	})
	NotAllowedByListeners = define("NotAllowedByListeners", Row{
		Severity: Error, Stage: Source, Fixer: OtherOwner,
		Meaning: "No listener allows routes of this kind from this namespace.",
		Advice:  "Ask the Gateway's owner to widen its allowedRoutes.",
	})
	NoMatchingListenerHostname = define("NoMatchingListenerHostname", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "No listener takes any of the route's hostnames, or the Gateway needs exact ones.",
		Advice:  editObject,
	})
	UnsupportedValue = define("UnsupportedValue", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "A match, a filter or another value is not supported. With such a match the whole route is left out. " +
			"With such a filter, the requests of that rule get an error.",
		Advice: editObject,
	})
	InvalidKind = define("InvalidKind", Row{
		Severity: Error, Stage: Source, Fixer: Owner,
		Meaning: "A route's backend is no Service, or is an ExternalName Service. Its share of the requests gets an error.",
		Advice:  editObject,
	})
	BackendNotFound = define("BackendNotFound", Row{
		Severity: Error, Stage: Source, Fixer: Owner, Waits: ifAbsent,
		Meaning: "A route's Service or port is missing. Its share of the requests gets an error.",
		Advice:  "Create the Service, or correct the route with `kubectl edit {object}`.",
	})
)
