package names

import "cmp"

// AnnotationShareACMEAccount, on an ingress ProxyGroup, chooses between an account in [ACMEAccounts] and one of its own.
const AnnotationShareACMEAccount = "tailscale.com/share-acme-account"

// ACMEAccounts names the Secret, in the proxies' namespace, in which ingress groups share an ACME account for each tailnet.
const ACMEAccounts = "tailscale-acme-accounts"

// ACMEAccountKey returns the key of a Tailnet's account in [ACMEAccounts]. The default tailnet has no name.
func ACMEAccountKey(tailnet string) string {
	return cmp.Or(tailnet, "_default") + ".acme-account.key.pem"
}
