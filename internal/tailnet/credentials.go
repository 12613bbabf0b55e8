package tailnet

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// Secret is text that does not print. Convert it to a string to use it.
type Secret string

const redacted = "[redacted]"

func (Secret) String() string { return redacted }

// GoString hides the text from %#v.
func (Secret) GoString() string { return redacted }

// MarshalText hides the text from encoders and loggers.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// Credentials say how to get an access token. They are asked again for each
// call, so files that hold them can be rotated.
type Credentials func() (Grant, error)

// Grant is what a client trades for an access token: its ID, and either its
// secret or, for workload identity, a JWT.
type Grant struct {
	ClientID      string
	ClientSecret  string `json:"-"`
	IdentityToken string `json:"-"`
}

// request returns the grant's endpoint under /api/v2/oauth, and its form.
func (g Grant) request() (endpoint string, form url.Values, err error) {
	id, secret, jwt := clean(g.ClientID), clean(g.ClientSecret), clean(g.IdentityToken)
	switch {
	case jwt != "":
		return "token-exchange", url.Values{"client_id": {id}, "jwt": {jwt}}, nil
	case id == "" || secret == "":
		return "", nil, errors.New("the OAuth client needs an ID and a secret")
	default:
		return "token", url.Values{"grant_type": {"client_credentials"}, "client_id": {id}, "client_secret": {secret}}, nil
	}
}

// Format keeps the secret from being printed.
func (Grant) Format(state fmt.State, _ rune) { _, _ = state.Write([]byte(redacted)) }

// OAuth returns the credentials of an OAuth client.
func OAuth(clientID string, clientSecret Secret) Credentials {
	return func() (Grant, error) { return Grant{ClientID: clientID, ClientSecret: string(clientSecret)}, nil }
}

// OAuthFiles returns the credentials of an OAuth client that are kept in two files.
func OAuthFiles(idFile, secretFile string) Credentials {
	return func() (Grant, error) {
		id, err := readCredential("OAuth client ID", idFile)
		if err != nil {
			return Grant{}, err
		}
		secret, err := readCredential("OAuth client secret", secretFile)
		return Grant{ClientID: id, ClientSecret: secret}, err
	}
}

// WorkloadIdentity returns credentials that trade the JWT in a file for a token.
func WorkloadIdentity(clientID, tokenFile string) Credentials {
	return func() (Grant, error) {
		jwt, err := readCredential("workload identity token", tokenFile)
		return Grant{ClientID: clientID, IdentityToken: jwt}, err
	}
}

func readCredential(what, path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("reading the %s: %w", what, err)
	}
	value := clean(string(content))
	if value == "" {
		return "", fmt.Errorf("reading the %s: %s is empty", what, path)
	}
	return value, nil
}

// clean drops what editors and shells put around a value.
func clean(value string) string {
	return strings.TrimSpace(strings.TrimPrefix(value, "\ufeff"))
}
