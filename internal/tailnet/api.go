// Package tailnet is the syncer's client for the Tailscale API.
package tailnet

import (
	"context"

	tailscale "tailscale.com/client/tailscale/v2"
)

// API is the part of the Tailscale API that tailsyncer uses. Every call ends
// within a deadline. An answer of 400 or more is an [*Error], unless it is
// plainly not the API's. The text of an error holds no secret, and is the same
// each time, so it can go in a status.
//
// During an outage most calls fail at once, with the error of the last that was
// made. [IsNotFound] holds for a device only if the list of devices lacks it too.
// For a Tailscale Service, package vipsvc makes that check. On a server that has
// no Tailscale Services, the calls about them give [ErrNoServices].
type API interface {
	Service(ctx context.Context, name string) (*Service, error)
	Services(ctx context.Context) ([]Service, error)
	PutService(ctx context.Context, service Service) error
	DeleteService(ctx context.Context, name string) error
	ServiceHosts(ctx context.Context, name string) ([]Host, error)

	// CreateAuthKey mints a single-use, preauthorized key.
	CreateAuthKey(ctx context.Context, request KeyRequest) (AuthKey, error)
	// Key describes an auth key, without its secret. A 404 does not prove that the key is gone.
	Key(ctx context.Context, id string) (*Key, error)
	Keys(ctx context.Context) ([]Key, error)
	DeleteKey(ctx context.Context, id string) error

	Device(ctx context.Context, id string) (*Device, error)
	Devices(ctx context.Context) ([]Device, error)
	// DeviceRoutes returns the routes that a device advertises, and those that it may carry.
	DeviceRoutes(ctx context.Context, id string) (advertised, approved []string, err error)
	SetDeviceTags(ctx context.Context, id string, tags []string) error
	DeleteDevice(ctx context.Context, id string) error

	// Health reports how the latest calls fared. It makes no call itself.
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

// The OAuth scopes that the syncer needs.
const (
	ScopeDevices  = "devices:core"
	ScopeKeys     = "auth_keys"
	ScopeServices = "services"
)

// Scopes returns the OAuth scopes that the call needs.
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
