package reasons

// Reasons about the router, and the certificates that tenants bring.
var (
	NoRouter = define("ProxyGroupHasNoRouter", Row{
		Severity: Error, Stage: Claim, Fixer: Owner | ClusterAdmin,
		Meaning: "A Gateway needs a ProxyGroup that runs the router, and its group does not.",
		Advice:  "Name a group that has the router, or have an administrator annotate ProxyGroup {group} with tailsyncer.dev/router=true.",
	})
	DomainNotServed = define("DomainNotServed", Row{
		Severity: Warning, Stage: Source, Fixer: Owner | ClusterAdmin,
		Meaning: "A host outside the tailnet's domain is served only under the tailnet's name for its first label.",
		Advice:  "Do as the message says, or write the host as its first label alone.",
	})
	DomainsShareName = define("DomainsShareName", Row{
		Severity: Warning, Stage: Claim, Fixer: Owner,
		Meaning: "Two own domains have one first label. Each gets its own rules, but they share an address and the tailnet's access rules.",
		Advice:  "If they need different access rules, give each a first label of its own.",
	})
	SeveralAddresses = define("SeveralAddresses", Row{
		Severity: Warning, Stage: Source, Fixer: Owner,
		Meaning: "The hosts of the Ingress have different addresses, and its status cannot tell external-dns which has which.",
		Advice:  "Give each own domain an Ingress of its own, or make its DNS records by hand.",
	})
	OwnCertificatesNotAllowed = define("OwnCertificatesNotAllowed", Row{
		Severity: Error, Stage: Certificate, Fixer: ClusterAdmin,
		Meaning: "A listener names a TLS Secret, and tenants' keys may not be copied to the proxies' namespace.",
		Advice:  "Have an administrator set --allow-own-certificates.",
	})
	CertificateNotFound = define("CertificateNotFound", Row{
		Severity: Error, Stage: Certificate, Fixer: Owner, Waits: always,
		Meaning: "The TLS Secret of an own domain does not exist, or has no certificate yet.",
		Advice:  "Create the Secret. If cert-manager is to fill it, `kubectl describe certificate` in its namespace says why it has not.",
	})
	CertificateInvalid = define("CertificateInvalid", Row{
		Severity: Error, Stage: Certificate, Fixer: Owner,
		Meaning: "The TLS Secret of an own domain cannot be used. Its last good certificate, if there was one, is still served.",
		Advice:  "Put a PEM certificate chain in tls.crt, and its key in tls.key.",
	})
	OwnCertificateExpired = define("OwnCertificateExpired", Row{
		Severity: Error, Stage: Certificate, Fixer: Owner,
		Meaning: "The certificate of an own domain has expired, so clients refuse it.",
		Advice:  "Renew the certificate in the Secret that the message names.",
	})
	CertificateMismatch = define("CertificateMismatch", Row{
		// When a host is added, cert-manager takes a while to issue the certificate again.
		Severity: Error, Stage: Certificate, Fixer: Owner, Waits: always,
		Meaning: "The certificate of an own domain is for other names, so clients refuse it.",
		Advice:  "Name a Secret whose certificate is for the host.",
	})
)
