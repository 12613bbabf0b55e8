package tailnet

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// Credentials say how to get an access token. They are asked again for each
// token, so files that hold them can be rotated.
type Credentials func() (Grant, error)

// Grant is a request for an access token.
type Grant struct {
	endpoint string
	form     url.Values
	secret   string
}

// Format keeps the secret from being printed.
func (Grant) Format(state fmt.State, _ rune) { _, _ = state.Write([]byte(redacted)) }

// OAuth returns the credentials of an OAuth client.
func OAuth(clientID string, clientSecret Secret) Credentials {
	id, secret := clean(clientID), clean(string(clientSecret))
	return func() (Grant, error) {
		if id == "" || secret == "" {
			return Grant{}, errors.New("the OAuth client needs an ID and a secret")
		}
		form := url.Values{"grant_type": {"client_credentials"}, "client_id": {id}, "client_secret": {secret}}
		return Grant{endpoint: "token", form: form, secret: secret}, nil
	}
}

// OAuthFiles returns the credentials of an OAuth client that are kept in two files.
func OAuthFiles(idFile, secretFile string) Credentials {
	return func() (Grant, error) {
		id, err := readCredential("OAuth client ID", idFile)
		if err != nil {
			return Grant{}, err
		}
		secret, err := readCredential("OAuth client secret", secretFile)
		if err != nil {
			return Grant{}, err
		}
		return OAuth(id, Secret(secret))()
	}
}

// WorkloadIdentity returns credentials that trade the JWT in a file for a token.
func WorkloadIdentity(clientID, tokenFile string) Credentials {
	return func() (Grant, error) {
		jwt, err := readCredential("workload identity token", tokenFile)
		if err != nil {
			return Grant{}, err
		}
		return Grant{endpoint: "token-exchange", form: url.Values{"client_id": {clean(clientID)}, "jwt": {jwt}}, secret: jwt}, nil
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
