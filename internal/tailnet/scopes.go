package tailnet

import (
	"errors"
	"net/http"
	"strings"
)

// The OAuth scopes that the syncer needs.
const (
	ScopeDevices  = "devices:core"
	ScopeKeys     = "auth_keys"
	ScopeServices = "services"
)

// Scopes returns those that the call needs.
func (o Operation) Scopes() []string {
	switch o {
	case OpGetService, OpListServices, OpPutService, OpDeleteService:
		return []string{ScopeServices}
	case OpListHosts:
		return []string{ScopeServices, ScopeDevices}
	case OpCreateKey, OpGetKey, OpListKeys, OpDeleteKey:
		return []string{ScopeKeys}
	case OpGetDevice, OpListDevices, OpSetDeviceTags, OpDeleteDevice:
		return []string{ScopeDevices}
	default:
		return nil
	}
}

// needsNoObject reports whether a 404 cannot mean that the object of the call is missing.
func (o Operation) needsNoObject() bool {
	return o == OpListServices || o == OpListDevices || o == OpListKeys || o == OpCreateKey || o == OpPutService
}

// checkScopes adds the scope to an answer that a token without it would get, which is a 403 or a 404. A token's scopes
// are fixed when it is issued, so it also gives the token up: the OAuth client may be corrected at any time.
func (c *Client) checkScopes(operation Operation, err error) error {
	answer, ok := errors.AsType[*Error](err)
	if !ok || answer.Status != http.StatusForbidden && (answer.Status != http.StatusNotFound || !operation.needsNoObject()) {
		return err
	}
	c.session.doubtToken()
	return doubted(answer, "check that the credentials have the scope "+strings.Join(operation.Scopes(), " and the scope "))
}
