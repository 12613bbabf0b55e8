package names

import "strings"

// AnnotationAcceptCredentials has, on a Tailnet or the Binder, the fingerprint of credentials that are to be used even
// though they lead to another tailnet than before.
const AnnotationAcceptCredentials = "tailsyncer.dev/accept-credentials" //nolint:gosec // A key, not a credential.

// DefaultTailnetRecord names the Secret, in the proxies' namespace, that says which tailnet the syncer's credentials must reach.
const DefaultTailnetRecord = "tailsyncer-default-tailnet"

// TailnetCopy names the Secret that has the working credentials of a Tailnet. A shortened name may have been cut at a dot.
func TailnetCopy(tailnet string) string {
	return "tailsyncer-tailnet-" + strings.Replace(LabelValue(tailnet), ".-", "--", 1)
}
