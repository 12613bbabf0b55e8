package reasons

import (
	"regexp"
	"time"
)

// Reasons that the binder gives, and the stages of a hostname that nobody holds.
var (
	Pending = define("Pending", Row{
		Severity: Progress, Stage: Claim, Quiet: 2 * time.Minute, Fixer: ClusterAdmin,
		Meaning: "The claim is not answered yet, or the Tailscale Service is not made yet.",
		Advice:  "Wait a few seconds. " + runDoctor,
	})
	GroupNotFound = define("ProxyGroupNotFound", Row{
		Severity: Error, Stage: Claim, Fixer: Owner | ClusterAdmin, Waits: ifAbsent,
		Meaning: "The annotation names no ProxyGroup that exists.",
		Advice:  "Name another group in tailscale.com/proxy-group, or have an administrator create ProxyGroup {group}.",
	})
	GroupWrongType = define("ProxyGroupWrongType", Row{
		Severity: Error, Stage: Claim, Refusal: true, Fixer: Owner,
		Meaning: "The ProxyGroup is of another type.",
		Advice:  "Name a group of the right type in tailscale.com/proxy-group.",
	})
	GroupNotReady = define("ProxyGroupNotReady", Row{
		Severity: Warning, Stage: Claim, Fixer: ClusterAdmin, Waits: always,
		Meaning: "No replica of the group is running and logged in.",
		Advice:  "See why with `syncer status proxygroup/{group}`.",
	})
	GroupFull = define("ProxyGroupFull", Row{
		Severity: Error, Stage: Claim, Fixer: Owner | ClusterAdmin,
		Meaning: "The group's config has no room left.",
		Advice:  "Name another group in tailscale.com/proxy-group.",
	})
	HostnameTaken = define("HostnameTaken", Row{
		Severity: Error, Stage: Claim, Refusal: true, Fixer: Owner, Waits: regexp.MustCompile(`is being given up`),
		Meaning: "Another object holds the hostname, or it is kept for its last holder. " +
			"A name that was given up is free for other namespaces after 10 minutes.",
		Advice: "Choose another hostname, or remove it from the object that holds it.",
	})
	TooManyClaims = define("TooManyClaims", Row{
		Severity: Error, Stage: Claim, Refusal: true, Fixer: Owner | ClusterAdmin,
		Meaning: "The namespace has as many claims as it may.",
		Advice:  "Remove names from the namespace, or have an administrator raise the limit.",
	})
	PolicyDenied = define("PolicyDenied", Row{
		Severity: Error, Stage: Claim, Refusal: true, Unheld: true, Fixer: Owner | ClusterAdmin,
		Meaning: "A policy forbids the group, tag, hostname or target.",
		Advice:  "Ask for what the policy allows, or have an administrator widen it.",
	})
	NoPolicyMatches = define("NoPolicyMatches", Row{
		Severity: Warning, Stage: Claim, Fixer: ClusterAdmin,
		Meaning: "There are ExposurePolicies, and none matches the namespace. What it has goes on, and it gets nothing new.",
		Advice:  "Have an administrator add the namespace to an ExposurePolicy.",
	})
	BinderReady = define("BinderReady", Row{
		Severity: Normal, Stage: Claim,
		Meaning: "On the Binder: it is running, and knows of no failure of the Tailscale API.",
	})
	PolicyValid = define("PolicyValid", Row{
		Severity: Normal, Stage: Claim,
		Meaning: "On an ExposurePolicy: its selector and every pattern can be read.",
	})
	PolicyInvalid = define("PolicyInvalid", Row{
		Severity: Error, Stage: Claim, Fixer: ClusterAdmin,
		Meaning: "On an ExposurePolicy: its selector or a pattern cannot be read, and so matches nothing. The rest applies.",
		Advice:  editObject,
	})
	HTTPSNotEnabled = define("HTTPSNotEnabled", Row{
		Severity: Error, Stage: Claim, Fixer: Owner | TailnetAdmin,
		Meaning: "The tailnet issues no certificates, which HTTPS and Funnel need. Headscale never does.",
		Advice: "Have an administrator turn on HTTPS certificates on the admin console's DNS page, " +
			"or ask for plain HTTP with tailsyncer.dev/http-only.",
	})
	ProtocolNotForwarded = define("ProtocolNotForwarded", Row{
		Severity: Warning, Stage: Claim, Refusal: true, Fixer: Owner, Stalls: true,
		Meaning: "A forwarded Service has a port that is not TCP.",
		Advice:  "Remove the port, or use address translation in a group that is not userspace.",
	})
	PortsExhausted = define("EgressPortsExhausted", Row{
		Severity: Error, Stage: Claim, Fixer: Owner | ClusterAdmin,
		Meaning: "The egress group's 20,000 ports are taken.",
		Advice:  "Name another egress group in tailscale.com/proxy-group.",
	})
	NeedsServerSideApply = define("NeedsServerSideApply", Row{
		Severity: Error, Stage: Claim, Fixer: ClusterAdmin,
		Meaning: "Metacontroller does not use server-side apply, so nothing new is served and no proxy can log in.",
		Advice:  "Have an administrator start Metacontroller with --apply-strategy=server-side-apply.",
	})
	TargetUnresolved = define("TargetUnresolved", Row{
		Severity: Error, Stage: EgressRoute, Fixer: Owner | TailnetAdmin, Waits: regexp.MustCompile(`see no tailnet host`),
		Meaning: "The proxies see no host of that name. They look again about once a minute.",
		Advice:  "Check the target's name. Have an administrator check that the tailnet's policy lets the group's tags reach it.",
	})
	RoutesNotAccepted = define("RoutesNotAccepted", Row{
		Severity: Error, Stage: EgressRoute, Fixer: ClusterAdmin,
		Meaning: "The target is behind a subnet router, and the group does not accept routes.",
		Advice:  "Give ProxyGroup {group} a ProxyClass with spec.tailscale.acceptRoutes: true.",
	})
	FamilyNotCarried = define("AddressFamilyNotCarried", Row{
		Severity: Error, Stage: EgressRoute, Fixer: Owner | ClusterAdmin,
		Meaning: "The proxies' Pods have no address in the target's family, or it is IPv6 and they run in iptables mode.",
		Advice:  "Name the target in the other family, or have an administrator change ProxyGroup {group} as the message says.",
	})
	NoUsableRoute = define("NoUsableRoute", Row{
		Severity: Error, Stage: TailscaleService, Fixer: Owner, Waits: always,
		Meaning: "No path of the hostname has a backend, so it is not advertised.",
		Advice:  "Give the hostname a rule or a default backend, and create the Service that it names.",
	})
	Unbound = define("Unbound", Row{
		Severity: Normal, Stage: Claim, Unheld: true,
		Meaning: "A VIPService has no claim, and is about to be dropped.",
		Advice:  runDoctor,
	})
	Draining = define("Draining", Row{
		Severity: Progress, Stage: Claim, Unheld: true, Fixer: ClusterAdmin,
		Meaning: "The claim is gone, and the proxies still advertise the hostname.",
		Advice:  "Wait. It ends after --drain-timeout at the latest.",
	})
	Retained = define("Retained", Row{
		Severity: Normal, Stage: Claim, Unheld: true,
		Meaning: "The address and the certificate are kept for the last holder's namespace.",
		Advice:  "Delete the VIPService to release them now.",
	})
	PathTaken = define("PathTaken", Row{
		Severity: Warning, Stage: Claim, Fixer: Owner,
		Meaning: "An older Ingress of the namespace has the same host and path, and gets its requests.",
		Advice:  "Remove the path from one of the two.",
	})
	HostSettingsDiffer = define("HostSettingsDiffer", Row{
		Severity: Error, Stage: Claim, Refusal: true, Fixer: Owner,
		Meaning: "Another Ingress of the namespace has the host, with another group, other tags or ports, or another Funnel setting.",
		Advice:  "Give all Ingresses of the host the same annotations, or choose another hostname.",
	})
)
