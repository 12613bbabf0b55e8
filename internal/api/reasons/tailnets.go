package reasons

// Reasons about a Tailnet, and about what uses one.
var (
	TailnetValid = define("TailnetValid", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The Tailnet's credentials work.",
	})
	InvalidSecret = define("InvalidSecret", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The Tailnet's Secret is missing, or lacks a key. The last credentials that worked stay in use.",
		Advice:  "Give the Secret the keys client_id and client_secret.",
	})
	InvalidOAuth = define("InvalidOAuth", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The API refuses the Tailnet's credentials, or they lack a scope. Checked every 30 seconds.",
		Advice:  "Put a client with the scopes devices:core, auth_keys and services in the Secret.",
	})
	InvalidLoginURL = define("InvalidLoginURL", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The Tailnet's `spec.loginUrl` is not an http or https URL.",
		Advice:  "Correct it, or leave it out to use Tailscale's own control server.",
	})
	OtherTailnet = define("CredentialsOfOtherTailnet", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "New credentials, a Tailnet's or the syncer's own, lead to another tailnet than the one in use. They are not used, and what runs goes on.",
		Advice:  "Put credentials of the tailnet in use back, or follow the message to move on purpose.",
	})
	TailnetInUse = define("TailnetInUse", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The Tailnet was deleted, and stays until nothing needs its credentials.",
		Advice:  "Delete what the message names.",
	})
	TailnetUnavailable = define("TailnetUnavailable", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The Tailnet in `spec.tailnet` does not exist, or its credentials have never worked.",
		Advice:  "Run `kubectl describe tailnet`.",
	})
	OnAnotherTailnet = define("OnAnotherTailnet", Row{
		Severity: Error, Stage: TailscaleService,
		Meaning: "The hostname still has an address on another tailnet than its group's.",
		Advice:  "After a move, wait for the release. If the group was made anew on the wrong tailnet, put it back.",
	})
)
