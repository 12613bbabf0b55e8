package workload

import (
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/proxy/release"
)

// SharedAccountSince is the first release that can keep its ACME account in a shared Secret.
var SharedAccountSince = release.Version{Minor: 104}

// sharedAccount names the Secret with the proxies' ACME account, unless each keeps its own.
func (s Set) sharedAccount() []string {
	if s.AccountKey == "" || release.Of(s.ProxyImage()).Before(SharedAccountSince) {
		return nil
	}
	return []string{names.ACMEAccounts}
}

func (s Set) addAccountEnv(env *environment) {
	if s.sharedAccount() == nil {
		// Only the account that ordered a certificate may order its replacement, and a proxy's own account ends with its state.
		env.set("TS_DEBUG_ACME_FORCE_RENEWAL", "true")
		return
	}
	env.set("TS_ACME_ACCOUNT_SECRET_NAME", names.ACMEAccounts)
	env.set("TS_ACME_ACCOUNT_FIELD", s.AccountKey)
}
