package tailnet

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// doubtedTokenLife bounds how often a refusal makes the session ask for a new token.
const doubtedTokenLife = 20 * time.Second

// session adds an access token to requests. The library's own token source has
// no deadline, reads credentials once, and keeps a token that was revoked.
type session struct {
	wire        *wire
	base        *url.URL
	credentials Credentials

	// latest is the fingerprint of the credentials as last read.
	latest atomic.Pointer[string]
	// doubted says that a call with the token was refused for what may be its scopes.
	doubted atomic.Bool

	// turn is a lock on the fields below that a caller can give up waiting for.
	turn              chan struct{}
	token             accessToken
	issuedAt, renewAt time.Time
}

// accessToken is a token, and the fingerprint of the credentials that it was issued for.
type accessToken struct{ text, fingerprint string }

func newSession(wire *wire, base *url.URL, credentials Credentials) *session {
	return &session{wire: wire, base: base, credentials: credentials, turn: make(chan struct{}, 1)}
}

// note records the credentials as just read. A change of the ID or the secret ends the use of the access token.
func (s *session) note(grant Grant) (changed bool) {
	fingerprint := s.fingerprintOf(grant)
	last := s.latest.Swap(&fingerprint)
	return last != nil && *last != fingerprint
}

// fingerprintOf leaves the JWT out, since a renewed JWT is for the same client. It includes the secret, because
// the API identifies the client by the secret alone.
func (s *session) fingerprintOf(grant Grant) string {
	sum := sha256.Sum256([]byte(s.base.String() + "\n" + clean(grant.ClientID) + "\n" + clean(grant.ClientSecret)))
	return hex.EncodeToString(sum[:6])
}

func (s *session) fingerprint() string { return *cmp.Or(s.latest.Load(), new("")) }

// doubtToken has the token replaced as soon as it is doubtedTokenLife old.
func (s *session) doubtToken() { s.doubted.Store(true) }

// RoundTrip sends a request, and once more with a new token if it gets a 401.
func (s *session) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := s.accessToken(request.Context(), accessToken{})
	if err != nil {
		return nil, err
	}
	response, err := s.send(request, token)
	if answer, ok := errors.AsType[*Error](err); !ok || answer.Status != http.StatusUnauthorized {
		return response, err
	}
	if token, err = s.accessToken(request.Context(), token); err != nil {
		return nil, err
	}
	return s.send(request, token)
}

func (s *session) send(original *http.Request, token accessToken) (*http.Response, error) {
	if err := checkFingerprint(original, token.fingerprint); err != nil {
		return nil, err
	}
	request := original.Clone(original.Context())
	if original.GetBody != nil {
		body, err := original.GetBody()
		if err != nil {
			return nil, err
		}
		request.Body = body
	}
	request.Header.Set("Authorization", "Bearer "+token.text)
	return s.wire.send(request, token.text)
}

// accessToken returns a live token other than the rejected one.
func (s *session) accessToken(ctx context.Context, rejected accessToken) (accessToken, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return accessToken{}, &unreachableError{ctx.Err()}
	}
	if s.token.fingerprint != s.fingerprint() || s.wire.now().Sub(s.issuedAt) >= doubtedTokenLife && s.doubted.Load() {
		s.renewAt = time.Time{}
	}
	if s.token != rejected && s.wire.now().Before(s.renewAt) {
		return s.token, nil
	}
	grant, err := s.credentials()
	if err != nil {
		return accessToken{}, &credentialsError{err}
	}
	s.note(grant)
	text, lifetime, err := s.fetch(ctx, grant)
	if err != nil {
		return accessToken{}, err
	}
	token := accessToken{text, s.fingerprintOf(grant)}
	s.token, s.issuedAt, s.renewAt = token, s.wire.now(), s.wire.now().Add(lifetime-lifetime/10)
	s.doubted.Store(false)
	return token, nil
}

func (s *session) fetch(ctx context.Context, grant Grant) (token string, lifetime time.Duration, err error) {
	endpoint, form, err := grant.request()
	if err != nil {
		return "", 0, &credentialsError{err}
	}
	address := s.base.JoinPath("/api/v2/oauth", endpoint).String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return "", 0, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := s.wire.send(request, cmp.Or(form.Get("jwt"), form.Get("client_secret")))
	if errors.Is(err, errNoRoute) && form.Has("jwt") {
		return "", 0, &Error{Status: http.StatusUnauthorized, Message: "the server exchanges no workload identity token, " +
			"as Headscale does not; use an OAuth client, or check the login server's address"}
	}
	if err != nil {
		return "", 0, aboutCredentials(err)
	}
	defer response.Body.Close()

	var answer struct {
		AccessToken string `json:"access_token"`
		ExpiresIn   int32  `json:"expires_in"`
	}
	if json.NewDecoder(response.Body).Decode(&answer) != nil || answer.AccessToken == "" {
		return "", 0, errUnreadable
	}
	return answer.AccessToken, max(time.Duration(answer.ExpiresIn)*time.Second, time.Minute), nil
}

// aboutCredentials makes every refusal of the credentials a 401. As a 400 or a
// 404 it would pass for a verdict on the object that the call was about.
func aboutCredentials(err error) error {
	answer, ok := errors.AsType[*Error](err)
	if !ok || !IsRefused(err) {
		return err
	}
	return &Error{Status: http.StatusUnauthorized, Message: "the credentials were not accepted: " + answer.Message}
}
