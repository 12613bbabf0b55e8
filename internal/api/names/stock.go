package names

import "strings"

// StockAccountsFinalizer is the stock operator's finalizer on [ACMEAccounts].
const StockAccountsFinalizer = "tailscale.com/acme-account-protection"

// PlainFinalizer returns [StockServiceFinalizer] for the form that has a group's name and a dot
// in front, which the stock operator has written since v1.104. It returns any other as it is.
func PlainFinalizer(finalizer string) string {
	if strings.HasSuffix(finalizer, "."+StockServiceFinalizer) {
		return StockServiceFinalizer
	}
	return finalizer
}
