// Package tailnet is the syncer's client for the Tailscale API.
package tailnet

import (
	"context"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// API is the part of the Tailscale API that tailsyncer uses. Every call ends
// within a deadline. An answer of 400 or more is an [*Error], unless it is
// plainly not the API's. The text of an error holds no secret, and is the same
// each time, so it can go in a status.
//
// During an outage most calls fail at once, with the error of the last that was
// made. A device is not found only if the list of devices agrees. Package vipsvc
// sees to that for Tailscale Services, whose calls give [ErrNoServices] on a server that has none.
type API interface {
	Service(ctx context.Context, name string) (*Service, error)
	Services(ctx context.Context) ([]Service, error)
	PutService(ctx context.Context, service Service) error
	DeleteService(ctx context.Context, name string) error
	ServiceHosts(ctx context.Context, name string) ([]Host, error)

	// CreateAuthKey mints a single-use, preauthorized key.
	CreateAuthKey(ctx context.Context, request KeyRequest) (AuthKey, error)
	// Key describes an auth key, without its secret. A 404 proves nothing.
	Key(ctx context.Context, id string) (*Key, error)
	Keys(ctx context.Context) ([]Key, error)
	DeleteKey(ctx context.Context, id string) error

	Device(ctx context.Context, id string) (*Device, error)
	Devices(ctx context.Context) ([]Device, error)
	// DeviceRoutes returns the routes that a device advertises, and those that it may carry.
	DeviceRoutes(ctx context.Context, id string) (advertised, approved []string, err error)
	SetDeviceTags(ctx context.Context, id string, tags []string) error
	DeleteDevice(ctx context.Context, id string) error

	// Health makes no call.
	Health() Health
}

type (
	// Service is a Tailscale Service.
	Service = tailscale.Service
	// Device is a node of the tailnet.
	Device = tailscale.Device
	// Key is what the API keeps about an auth key.
	Key = tailscale.Key
)

// Operation names a call of the API.
type Operation string

// The calls.
const (
	OpToken         Operation = "token"
	OpGetService    Operation = "get_service"
	OpListServices  Operation = "list_services"
	OpPutService    Operation = "put_service"
	OpDeleteService Operation = "delete_service"
	OpListHosts     Operation = "list_hosts"
	OpCreateKey     Operation = "create_key"
	OpGetKey        Operation = "get_key"
	OpListKeys      Operation = "list_keys"
	OpDeleteKey     Operation = "delete_key"
	OpGetDevice     Operation = "get_device"
	OpListDevices   Operation = "list_devices"
	OpSetDeviceTags Operation = "set_device_tags"
	OpDeleteDevice  Operation = "delete_device"
)

// Writes reports whether the call changes the tailnet.
func (o Operation) Writes() bool {
	switch o {
	case OpPutService, OpDeleteService, OpCreateKey, OpDeleteKey, OpSetDeviceTags, OpDeleteDevice:
		return true
	default:
		return false
	}
}

// KeyRequest describes an auth key to mint.
type KeyRequest struct {
	Tags []string
	// Description is cut down to what the API takes.
	Description string
	// Lifetime is the API's default, 90 days, if zero.
	Lifetime time.Duration
}

// AuthKey lets one device log in.
type AuthKey struct {
	ID      string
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
