package reasons

import "time"

// Reasons that the binder gives, and the stages of a hostname that nobody holds.
var (
	Pending = define("Pending", Row{
		Severity: Progress, Stage: Claim, Quiet: 2 * time.Minute,
		Meaning: "The binder has not answered, or the Tailscale Service is not made yet.",
		Advice:  "Wait a few seconds. " + runDoctor,
	})
	GroupNotFound = define("ProxyGroupNotFound", Row{
		Severity: Error, Stage: Claim,
		Meaning: "The annotation names no ProxyGroup that exists.",
		Advice:  "Create ProxyGroup {group}, or name another in tailscale.com/proxy-group.",
	})
	GroupWrongType = define("ProxyGroupWrongType", Row{
		Severity: Error, Stage: Claim, Refusal: true,
		Meaning: "The ProxyGroup is of another type.",
		Advice:  "Name a group of the right type in tailscale.com/proxy-group.",
	})
	GroupNotReady = define("ProxyGroupNotReady", Row{
		Severity: Warning, Stage: Claim,
		Meaning: "No replica of the group is running and logged in.",
		Advice:  "See why with `syncer status proxygroup/{group}`.",
	})
	GroupFull = define("ProxyGroupFull", Row{
		Severity: Error, Stage: Claim,
		Meaning: "The group's config has no room left.",
		Advice:  "Name another group in tailscale.com/proxy-group.",
	})
	HostnameTaken = define("HostnameTaken", Row{
		Severity: Error, Stage: Claim, Refusal: true,
		Meaning: "Another object holds the hostname, or it is kept for its last holder. " +
			"A name that was given up is free for other namespaces after 10 minutes.",
		Advice: "Choose another hostname, or remove it from the object that holds it.",
	})
	TooManyClaims = define("TooManyClaims", Row{
		Severity: Error, Stage: Claim, Refusal: true,
		Meaning: "The namespace has as many claims as it may.",
		Advice:  "Remove names from the namespace, or have an administrator raise the limit.",
	})
	PolicyDenied = define("PolicyDenied", Row{
		Severity: Error, Stage: Claim, Refusal: true, Unheld: true,
		Meaning: "A policy forbids the group, tag, hostname or target.",
		Advice:  "Ask for what the policy allows, or have an administrator widen it.",
	})
	NoPolicyMatches = define("NoPolicyMatches", Row{
		Severity: Warning, Stage: Claim,
		Meaning: "There are ExposurePolicies, and none matches the namespace. What it has goes on, and it gets nothing new.",
		Advice:  "Have an administrator add the namespace to an ExposurePolicy.",
	})
	PolicyValid = define("PolicyValid", Row{
		Severity: Normal, Stage: Claim,
		Meaning: "On an ExposurePolicy: its selector and every pattern can be read.",
	})
	PolicyInvalid = define("PolicyInvalid", Row{
		Severity: Error, Stage: Claim,
		Meaning: "On an ExposurePolicy: its selector or a pattern cannot be read, and so matches nothing. The rest applies.",
		Advice:  editObject,
	})
	HTTPSNotEnabled = define("HTTPSNotEnabled", Row{
		Severity: Error, Stage: Claim,
		Meaning: "The tailnet issues no certificates, which HTTPS and Funnel need. Headscale never does.",
		Advice:  "Turn on HTTPS certificates on the admin console's DNS page, or ask for plain HTTP with tailsyncer.dev/http-only.",
	})
	ProtocolNotForwarded = define("ProtocolNotForwarded", Row{
		Severity: Warning, Stage: Claim, Refusal: true,
		Meaning: "A forwarded Service has a port that is not TCP.",
		Advice:  "Remove the port, or use address translation in a group that is not userspace.",
	})
	PortsExhausted = define("EgressPortsExhausted", Row{
		Severity: Error, Stage: Claim,
		Meaning: "The egress group's 20,000 ports are taken.",
		Advice:  "Name another egress group in tailscale.com/proxy-group.",
	})
	NeedsServerSideApply = define("NeedsServerSideApply", Row{
		Severity: Error, Stage: Claim,
		Meaning: "Metacontroller does not use server-side apply, so nothing new is served and no proxy can log in.",
		Advice:  "Have an administrator start Metacontroller with --apply-strategy=server-side-apply.",
	})
	TargetUnresolved = define("TargetUnresolved", Row{
		Severity: Error, Stage: EgressRoute,
		Meaning: "The proxies see no host of that name. They look again about once a minute.",
		Advice:  "Check the target's name, and that the tailnet's policy lets the group's tags reach it.",
	})
	RoutesNotAccepted = define("RoutesNotAccepted", Row{
		Severity: Error, Stage: EgressRoute,
		Meaning: "The target is behind a subnet router, and the group does not accept routes.",
		Advice:  "Give ProxyGroup {group} a ProxyClass with spec.tailscale.acceptRoutes: true.",
	})
	FamilyNotCarried = define("AddressFamilyNotCarried", Row{
		Severity: Error, Stage: EgressRoute,
		Meaning: "The proxies' Pods have no address in the target's family, or it is IPv6 and they run in iptables mode.",
		Advice:  "Name the target in the other family, or change ProxyGroup {group} as the message says.",
	})
	NoUsableRoute = define("NoUsableRoute", Row{
		Severity: Error, Stage: TailscaleService,
		Meaning: "No path of the hostname has a backend, so it is not advertised.",
		Advice:  "Give the hostname a rule or a default backend, and create the Service that it names.",
	})
	Unbound = define("Unbound", Row{
		Severity: Normal, Stage: Claim, Unheld: true,
		Meaning: "A VIPService has no claim, and is about to be dropped.",
		Advice:  runDoctor,
	})
	Draining = define("Draining", Row{
		Severity: Progress, Stage: Claim, Unheld: true,
		Meaning: "The claim is gone, and the proxies still advertise the hostname.",
		Advice:  "Wait. It ends after --drain-timeout at the latest.",
	})
	Retained = define("Retained", Row{
		Severity: Normal, Stage: Claim, Unheld: true,
		Meaning: "The address and the certificate are kept for the last holder's namespace.",
		Advice:  "Delete the VIPService to release them now.",
	})
	PathTaken = define("PathTaken", Row{
		Severity: Warning, Stage: Claim,
		Meaning: "An older Ingress of the namespace has the same host and path, and gets its requests.",
		Advice:  "Remove the path from one of the two.",
	})
	HostSettingsDiffer = define("HostSettingsDiffer", Row{
		Severity: Error, Stage: Claim, Refusal: true,
		Meaning: "Another Ingress of the namespace has the host, with another group, other tags or ports, or another Funnel setting.",
		Advice:  "Give all Ingresses of the host the same annotations, or choose another hostname.",
	})
)
