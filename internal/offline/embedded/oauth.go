package embedded

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const tokenLifetime = time.Hour

type accessToken struct {
	expires time.Time
	scopes  []string
}

var errCredentials = refuse(http.StatusUnauthorized, "invalid client credentials")

// RevokeTokens makes every access token so far get a 401.
func (t *Tailnet) RevokeTokens() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	clear(t.tokens)
}

func (t *Tailnet) clientCredentials(r request) (any, error) {
	form, _ := url.ParseQuery(string(r.body)) // What does not parse counts as missing.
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
	form, _ := url.ParseQuery(string(r.body)) // What does not parse counts as missing.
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
	now := t.options.Now()
	maps.DeleteFunc(t.tokens, func(_ string, token accessToken) bool { return !now.Before(token.expires) })
	t.serial.token++
	token := fmt.Sprintf("tskey-api-t%06d%s", t.serial.token, t.tokenSuffix())
	t.tokens[token] = accessToken{now.Add(tokenLifetime), t.scopes}
	return tokenAnswer{AccessToken: token, TokenType: "Bearer", ExpiresIn: int(tokenLifetime.Seconds())}
}

func (t *Tailnet) authorize(r *http.Request, route route) error {
	header := r.Header.Get("Authorization")
	switch token, known := t.tokens[strings.TrimPrefix(header, "Bearer ")]; {
	case route.operation == tailnet.OpToken, header == "" && t.options.Anonymous:
		return nil
	case !known || !t.options.Now().Before(token.expires):
		return refuse(http.StatusUnauthorized, "API token invalid")
	case !token.allows(route):
		return errScope
	default:
		return nil
	}
}
