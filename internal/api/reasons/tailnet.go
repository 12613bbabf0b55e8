package reasons

import (
	"regexp"
	"time"
)

const approveHosts = "Approve them on the Services page of the admin console, or let autoApprovers.services in the tailnet's policy do it."

// Reasons about a Tailscale Service and its certificate.
var (
	InvalidTailscaleService = define("InvalidTailscaleService", Row{
		Severity: Error, Stage: TailscaleService, Refusal: true, Fixer: Owner | TailnetAdmin,
		Meaning: "A Tailscale Service of that name was made by hand, or another cluster has it and not both ask to share it. " +
			"Retried every 2 minutes.",
		Advice: "Choose another hostname. To share the name, set tailsyncer.dev/exclusive to false in every cluster.",
	})
	APIRefused = define("TailscaleAPIRefused", Row{
		Severity: Error, Stage: TailscaleService, Fixer: ClusterAdmin | TailnetAdmin,
		Meaning: "A tag is not permitted, the plan allows no more Tailscale Services, or the credentials are wrong or lack a scope. " +
			"Retried every 2 minutes. For a refused new name the pause grows to an hour.",
		Advice: "Act on the API's words in the message. The tailnet's policy must let the syncer's credentials own the tags. " + runDoctor,
	})
	ServicesNotOffered = define("TailscaleServicesNotOffered", Row{
		Severity: Error, Stage: TailscaleService, Fixer: Owner | ClusterAdmin,
		Meaning: "The control server has no Tailscale Services, as Headscale has none. Ingress and kube-apiserver groups need them.",
		Advice:  "Use a dedicated proxy: remove tailscale.com/proxy-group, and have an administrator leave --ungrouped at dedicated.",
	})
	APIUnavailable = define("TailscaleAPIUnavailable", Row{
		Severity: Error, Stage: TailscaleService, Fixer: ClusterAdmin, Waits: always,
		Meaning: "The API is down or limiting us. Served names stay up. Retried every 20 seconds.",
		Advice:  "It is being retried. If this lasts, check that the syncer can reach the login server, and Tailscale's status page.",
	})
	CredentialsRejected = define("TailscaleCredentialsRejected", Row{
		Severity: Error, Stage: TailscaleService, Fixer: ClusterAdmin | TailnetAdmin, Waits: regexp.MustCompile(`no such file`),
		Meaning: "On the Binder: the syncer's credentials cannot be read, are wrong or were revoked. Served names stay up.",
		Advice:  "Make a new OAuth client in the admin console, and put it in the syncer's Secret. No restart is needed.",
	})
	APIAnswering = define("TailscaleAPIAnswering", Row{
		Severity: Normal, Stage: TailscaleService,
		Meaning: "On the Binder: the API answers again.",
	})
	DeviceHasName = define("DeviceHasName", Row{
		Severity: Error, Stage: TailscaleService, Fixer: Owner | TailnetAdmin,
		Meaning: "A device of the tailnet has the hostname. Retried every 2 minutes.",
		Advice:  "Choose another hostname, or have an administrator rename or remove the device on the Machines page of the admin console.",
	})
	SharedHostname = define("SharedHostname", Row{
		Severity: Warning, Stage: TailscaleService, Fixer: Owner,
		Meaning: "Another cluster serves the same hostname, and nothing says that this is meant.",
		Advice:  "If it is meant, run `kubectl annotate {object} tailsyncer.dev/exclusive=false`. If not, choose another hostname.",
	})
	DuplicateOperatorID = define("DuplicateOperatorID", Row{
		Severity: Warning, Stage: TailscaleService, Fixer: ClusterAdmin,
		Meaning: "Another running cluster has this one's operator ID. Neither deletes a name that the other has.",
		Advice:  "Have an administrator give one of them another `--operator-id`, or name the other in `--lost-clusters` if it is gone.",
	})
	HostsNotApproved = define("HostsNotApproved", Row{
		Severity: Error, Stage: TailscaleService, Fixer: TailnetAdmin,
		Meaning: "The tailnet has approved none of the proxies to host the name. Checked every 2 minutes.",
		Advice:  approveHosts,
	})
	SomeHostsNotApproved = define("SomeHostsNotApproved", Row{
		Severity: Warning, Stage: TailscaleService, Fixer: TailnetAdmin,
		Meaning: "Some hosts of the name, here or in another cluster, await approval and could not take over its traffic.",
		Advice:  approveHosts,
	})
	OwnersDisagree = define("OwnersDisagree", Row{
		Severity: Error, Stage: TailscaleService, Fixer: Owner,
		Meaning: "Another cluster wants other tags or ports. A cluster that lacks a listed port gets no traffic, and is not ready.",
		Advice:  "Give the name the same tags and ports in every cluster.",
	})
	NoReadyEndpoints = define("NoReadyEndpoints", Row{
		Severity: Warning, Stage: TailscaleService, Fixer: Owner, Waits: always,
		Meaning: "No backend is ready, so the hostname is not advertised.",
		Advice:  "Bring up a ready Pod behind the backend Service.",
	})
	SecretTaken = define("CertificateSecretTaken", Row{
		Severity: Error, Stage: Certificate, Fixer: Owner | ClusterAdmin,
		Meaning: "A Secret that is not ours has the certificate's name.",
		Advice:  "Have an administrator delete that Secret, or run `syncer takeover` if it is the stock operator's.",
	})
	SecretNotWritten = define("CertificateSecretNotWritten", Row{
		Severity: Error, Stage: Certificate, Fixer: ClusterAdmin,
		Meaning: "A Secret for the certificate is not there after 30 s. A quota or an admission policy may be refusing it.",
		Advice:  "Let Metacontroller write the Secret that the message names.",
	})
	WaitingForCertificate = define("WaitingForCertificate", Row{
		Severity: Progress, Stage: Certificate, Quiet: 10 * time.Second, Fixer: ClusterAdmin,
		Meaning: "The group's first replica has not got the certificate yet. The authority may be limiting the name.",
		Advice:  "Allow it a few minutes. " + issuerLogs,
	})
	CertificateOverdue = define("CertificateOverdue", Row{
		Severity: Error, Stage: Certificate, Fixer: ClusterAdmin | TailnetAdmin,
		Meaning: "There is no certificate after 10 minutes. " +
			"The tailnet may not have approved the proxies, or the authority may be limiting the name.",
		Advice: "Check that autoApprovers.services in the tailnet's policy lets the group's tags host the name's. " + issuerLogs,
	})
	CertificateExpired = define("CertificateExpired", Row{
		Severity: Error, Stage: Certificate, Fixer: ClusterAdmin,
		Meaning: "The group's first replica has failed to renew the certificate.",
		Advice:  "Renewal is failing. " + issuerLogs,
	})
	CertificateLimit = define("CertificateLimit", Row{
		Severity: Warning, Stage: Certificate, Fixer: Owner,
		Meaning: "The name's certificate is past the 50 that a tailnet gets in a week, or the 5 that one name gets. It may take days.",
		Advice: "Wait, serve the name over plain HTTP, or make it a path of another name. " +
			"An administrator's `syncer doctor` says when the last one is due.",
	})
	AccountLimit = define("AccountLimit", Row{
		Severity: Warning, Stage: Certificate, Fixer: Owner,
		Meaning: "The dedicated Ingress is past the 10 ACME accounts that one address may make in 3 hours.",
		Advice:  "Wait, or name a ProxyGroup, whose names share one account.",
	})
	WaitingForProxies = define("WaitingForProxies", Row{
		Severity: Progress, Stage: Proxies, Quiet: 2 * time.Minute, Fixer: ClusterAdmin,
		Meaning: "No replica has applied the new config yet.",
		Advice:  "This takes seconds. If it lasts, read `kubectl logs -n {proxies} {pod}`.",
	})
	Serving = define("Serving", Row{
		Severity: Normal, Stage: TailscaleService,
		Meaning: "A replica advertises the hostname and can answer it.",
	})
	Releasing = define("Releasing", Row{
		Severity: Progress, Stage: Source, Fixer: ClusterAdmin,
		Meaning: "The hostname is being given up in the tailnet.",
		Advice:  "Wait for the proxies to drain. " + runDoctor,
	})
)

// WrongCredentials begins the message of [APIRefused] when the credentials are the cause.
const WrongCredentials = "the syncer's Tailscale credentials are missing, wrong or revoked"
