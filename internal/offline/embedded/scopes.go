package embedded

import (
	"net/http"
	"slices"
	"strings"
)

// manualScopes are those that the manual has users give their OAuth client, and that a new tailnet's client has.
var manualScopes = []string{"auth_keys", "devices:core", "services"}

// SetScopes is an administrator editing the OAuth client. As in the real API, a token keeps the scopes that it was issued
// with. A scope that ends in ":read" allows only the calls that change nothing.
func (t *Tailnet) SetScopes(scopes []string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.scopes = slices.Clone(scopes)
}

var errScope = refuse(http.StatusForbidden, "calling actor does not have enough permissions to perform this function")

func (token accessToken) allows(route route) bool {
	return !slices.ContainsFunc(strings.Fields(route.scopes), func(needed string) bool {
		return !slices.Contains(token.scopes, needed) && !slices.Contains(token.scopes, strings.TrimSuffix(needed, ":read"))
	})
}
