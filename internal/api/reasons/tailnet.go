package reasons

import "time"

// Reasons about a Tailscale Service and its certificate.
var (
	InvalidTailscaleService = define("InvalidTailscaleService", Row{
		Severity: Error, Stage: TailscaleService, Refusal: true,
		Meaning: "A Tailscale Service of that name was made by hand, or it or our claim is exclusive. Retried every 2 minutes.",
		Advice:  "Choose another hostname, or delete the Tailscale Service in the admin console.",
	})
	APIRefused = define("TailscaleAPIRefused", Row{
		Severity: Error, Stage: TailscaleService,
		Meaning: "A device has the name, a tag is not permitted, or the credentials are wrong. Retried every 2 minutes.",
		Advice:  "Check that the tailnet's policy lets the syncer's credentials own these tags. " + runDoctor,
	})
	APIUnavailable = define("TailscaleAPIUnavailable", Row{
		Severity: Error, Stage: TailscaleService,
		Meaning: "The API is down or limiting us. Served names stay up. Retried every 20 seconds.",
		Advice:  "Wait: it is being retried. " + runDoctor,
	})
	OwnersDisagree = define("OwnersDisagree", Row{
		Severity: Error, Stage: TailscaleService,
		Meaning: "Another cluster wants other tags or ports.",
		Advice:  "Give the name the same tags and ports in every cluster.",
	})
	NoReadyEndpoints = define("NoReadyEndpoints", Row{
		Severity: Warning, Stage: TailscaleService,
		Meaning: "No backend is ready, so the hostname is not advertised.",
		Advice:  "Bring up a ready Pod behind the backend Service.",
	})
	SecretTaken = define("CertificateSecretTaken", Row{
		Severity: Error, Stage: Certificate,
		Meaning: "A Secret that is not ours has the certificate's name.",
		Advice:  "Have an administrator delete that Secret, or run `syncer takeover` if it is the stock operator's.",
	})
	WaitingForCertificate = define("WaitingForCertificate", Row{
		Severity: Progress, Stage: Certificate, Quiet: 10 * time.Second,
		Meaning: "The group's first replica has not got the certificate yet. The authority may be limiting the name.",
		Advice:  "Allow it a few minutes. " + issuerLogs,
	})
	CertificateExpired = define("CertificateExpired", Row{
		Severity: Error, Stage: Certificate,
		Meaning: "The group's first replica has failed to renew the certificate.",
		Advice:  "Renewal is failing. " + issuerLogs,
	})
	WaitingForProxies = define("WaitingForProxies", Row{
		Severity: Progress, Stage: Proxies, Quiet: 2 * time.Minute,
		Meaning: "No replica has applied the new config yet.",
		Advice:  "Allow the kubelet two minutes to refresh the config, then read `kubectl logs -n {proxies} {pod}`.",
	})
	Serving = define("Serving", Row{
		Severity: Normal, Stage: TailscaleService,
		Meaning: "A replica advertises the hostname and can answer it.",
	})
	Releasing = define("Releasing", Row{
		Severity: Progress, Stage: Source,
		Meaning: "The hostname is being given up in the tailnet.",
		Advice:  "Wait for the proxies to drain. " + runDoctor,
	})
)
