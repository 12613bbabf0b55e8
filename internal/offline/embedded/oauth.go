package embedded

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/expiring"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const tokenLifetime = time.Hour

var errCredentials = refuse(http.StatusUnauthorized, "invalid client credentials")

// RevokeTokens makes every access token so far get a 401.
func (t *Tailnet) RevokeTokens() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.tokens = expiring.New[string, []string](t.options.Now)
}

func (t *Tailnet) clientCredentials(r request) (any, error) {
	form := r.form()
	id, secret, basic := r.http.BasicAuth()
	if !basic {
		id, secret = form.Get("client_id"), form.Get("client_secret")
	}
	if !accepts(t.options.ClientID, id) || !accepts(t.options.ClientSecret, secret) {
		return nil, errCredentials
	}
	return t.issueToken(), nil
}

// exchangeToken checks only the shape of the JWT: there is no issuer to ask.
func (t *Tailnet) exchangeToken(r request) (any, error) {
	form := r.form()
	jwt := form.Get("jwt")
	if !accepts(t.options.ClientID, form.Get("client_id")) || !accepts("", jwt) || strings.Count(jwt, ".") != 2 {
		return nil, errCredentials
	}
	return t.issueToken(), nil
}

// accepts refuses a stray newline even where any value will do, as the real API would.
func accepts(required, given string) bool {
	return given != "" && given == strings.TrimSpace(given) && (required == "" || given == required)
}

type tokenAnswer struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	ExpiresIn   int    `json:"expires_in"`
}

func (t *Tailnet) issueToken() tokenAnswer {
	t.serial.token++
	token := fmt.Sprintf("tskey-api-t%06d%s", t.serial.token, t.tokenSuffix())
	t.tokens.Set(token, t.scopes, tokenLifetime)
	return tokenAnswer{AccessToken: token, TokenType: "Bearer", ExpiresIn: int(tokenLifetime.Seconds())}
}

func (t *Tailnet) authorize(r *http.Request, route route) error {
	header := r.Header.Get("Authorization")
	switch scopes, live := t.tokens.Get(strings.TrimPrefix(header, "Bearer ")); {
	case route.operation == tailnet.OpToken, header == "" && t.options.Anonymous:
		return nil
	case !live:
		return refuse(http.StatusUnauthorized, "API token invalid")
	case !route.allowedBy(scopes):
		return errScope
	default:
		return nil
	}
}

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

func (r route) allowedBy(scopes []string) bool {
	return !slices.ContainsFunc(strings.Fields(r.scopes), func(needed string) bool {
		return !slices.Contains(scopes, needed) && !slices.Contains(scopes, strings.TrimSuffix(needed, ":read"))
	})
}
