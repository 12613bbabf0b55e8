package reasons

// Reasons for a child that the API server may be refusing.
var (
	ClaimNotAnswered = define("ClaimNotAnswered", Row{
		Severity: Error, Stage: Source,
		Meaning: "The claim's VIPService, EgressRoute or DedicatedProxy has not been made or updated for 2 minutes. The binder may be down, or an admission policy may be refusing it.",
		Advice:  "Have an administrator run `syncer doctor`, and read the SyncError Events in `kubectl describe binder`.",
	})
	SecretNotWritten = define("CertificateSecretNotWritten", Row{
		Severity: Error, Stage: Certificate,
		Meaning: "A Secret for the certificate is not there after 30 s. A quota or an admission policy may be refusing it.",
		Advice:  "Let Metacontroller write the Secret that the message names.",
	})
)
