package embedded

import (
	"net/http"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// SetScopes is an administrator editing the OAuth client. As in the real API, a token keeps the scopes that it was issued
// with. A scope that ends in ":read" allows only the calls that change nothing. Nil allows all.
func (t *Tailnet) SetScopes(scopes []string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.scopes = slices.Clone(scopes)
}

var errScope = refuse(http.StatusForbidden, "calling actor does not have enough permissions to perform this function")

func (token accessToken) allows(operation tailnet.Operation) bool {
	// The API's document asks for the whole scopes to list a service's hosts.
	reads := !operation.Writes() && operation != tailnet.OpListHosts
	return token.scopes == nil || !slices.ContainsFunc(operation.Scopes(), func(scope string) bool {
		return !slices.Contains(token.scopes, scope) && (!reads || !slices.Contains(token.scopes, scope+":read"))
	})
}
