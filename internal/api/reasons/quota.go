package reasons

// The reasons about Let's Encrypt's limits.
var (
	CertificateLimit = define("CertificateLimit", Row{
		Severity: Warning, Stage: Certificate,
		Meaning: "The name's certificate is past the 50 that a tailnet gets in a week, or the 5 that one name gets. It may take days.",
		Advice:  "Wait, serve the name over plain HTTP, or make it a path of another name. `syncer doctor` says when the last one is due.",
	})
	AccountLimit = define("AccountLimit", Row{
		Severity: Warning, Stage: Certificate,
		Meaning: "The dedicated Ingress is past the 10 ACME accounts that one address may make in 3 hours.",
		Advice:  "Wait, or name a ProxyGroup, whose names share one account.",
	})
)
