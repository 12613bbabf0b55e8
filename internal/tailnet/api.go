// Package tailnet is the syncer's client for the Tailscale API.
package tailnet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// API is the part of the Tailscale API that tailsyncer uses. Every call ends
// within a deadline. An answer of 400 or more is an [*Error].
type API interface {
	Service(ctx context.Context, name string) (*Service, error)
	Services(ctx context.Context) ([]Service, error)
	PutService(ctx context.Context, service Service) error
	DeleteService(ctx context.Context, name string) error

	// CreateAuthKey mints a single-use, preauthorized key.
	CreateAuthKey(ctx context.Context, request KeyRequest) (AuthKey, error)

	Device(ctx context.Context, id string) (*Device, error)
	Devices(ctx context.Context) ([]Device, error)
	SetDeviceTags(ctx context.Context, id string, tags []string) error
	DeleteDevice(ctx context.Context, id string) error
}

type (
	// Service is a Tailscale Service.
	Service = tailscale.Service
	// Device is a node of the tailnet.
	Device = tailscale.Device
)

// KeyRequest describes an auth key to mint.
type KeyRequest struct {
	Tags        []string
	Description string
	Lifetime    time.Duration
}

// AuthKey lets one device log in.
type AuthKey struct {
	Key     Secret
	Expires time.Time
}

// Secret is text that does not print. Convert it to a string to use it.
type Secret string

const redacted = "[redacted]"

func (Secret) String() string { return redacted }

// GoString hides the text from %#v.
func (Secret) GoString() string { return redacted }

// MarshalText hides the text from encoders and loggers.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// Error is an answer of the API with a status of 400 or more.
type Error struct {
	Status  int
	Message string
	// RetryAfter is how long the API asked us to wait, if it did.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	return fmt.Sprintf("the Tailscale API answered %d: %s", e.Status, e.Message)
}

// IsNotFound reports whether the API said that the object does not exist.
func IsNotFound(err error) bool {
	answer, ok := errors.AsType[*Error](err)
	return ok && answer.Status == http.StatusNotFound
}

// IsRefused reports whether the API understood a call and turned it down, so
// that trying again soon would not help.
func IsRefused(err error) bool {
	answer, ok := errors.AsType[*Error](err)
	return ok && answer.Status < http.StatusInternalServerError &&
		answer.Status != http.StatusTooManyRequests && answer.Status != http.StatusRequestTimeout
}
