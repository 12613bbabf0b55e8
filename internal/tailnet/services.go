package tailnet

import (
	"context"
	"errors"
	"slices"
)

// ErrNoServices says that the server has the API, but none of its calls about Tailscale Services.
var ErrNoServices = errors.New("the control server has no Tailscale Services")

// checkServices tells a server without Tailscale Services, such as Headscale, from a gateway that has lost its
// backend. Both answer a bare 404, but only the first goes on to list devices.
func (c *Client) checkServices(ctx context.Context, operation Operation, err error) error {
	if !errors.Is(err, errNoRoute) || !slices.Contains(operation.Scopes(), ScopeServices) {
		return err
	}
	if _, listErr := send(ctx, c, c.listDevices); listErr != nil {
		return err
	}
	return ErrNoServices
}

// ServiceCalls gives an API's calls about Tailscale Services the stock client's
// names, which package vipsvc asks for.
type ServiceCalls struct{ API API }

// Get is API.Service.
func (s ServiceCalls) Get(ctx context.Context, name string) (*Service, error) {
	return s.API.Service(ctx, name)
}

// List is API.Services.
func (s ServiceCalls) List(ctx context.Context) ([]Service, error) { return s.API.Services(ctx) }

// CreateOrUpdate is API.PutService.
func (s ServiceCalls) CreateOrUpdate(ctx context.Context, service Service) error {
	return s.API.PutService(ctx, service)
}

// Delete is API.DeleteService.
func (s ServiceCalls) Delete(ctx context.Context, name string) error {
	return s.API.DeleteService(ctx, name)
}
