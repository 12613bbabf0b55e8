package names

import "cmp"

// AnnotationShareACMEAccount says whether an ingress ProxyGroup uses an account in [ACMEAccounts], or one of its own.
const AnnotationShareACMEAccount = "tailscale.com/share-acme-account"

// ACMEAccounts names the Secret, in the proxies' namespace, in which ingress groups share an ACME account for each tailnet.
const ACMEAccounts = "tailscale-acme-accounts"

// ACMEAccountKey returns the key of a Tailnet's account in [ACMEAccounts]. The default tailnet has no name.
func ACMEAccountKey(tailnet string) string {
	return cmp.Or(tailnet, "_default") + ".acme-account.key.pem"
}
