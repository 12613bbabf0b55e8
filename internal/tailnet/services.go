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

// Service implements API.
func (c *Client) Service(ctx context.Context, name string) (*Service, error) {
	return call(ctx, c, OpGetService, func(ctx context.Context) (*Service, error) {
		service, err := c.library.Services().Get(ctx, name)
		return service, orUnreadable(err, service != nil && service.Name != "")
	}, name)
}

// Services implements API.
func (c *Client) Services(ctx context.Context) ([]Service, error) {
	return call(ctx, c, OpListServices, c.library.Services().List)
}

// PutService implements API. An update must carry the service's addresses.
func (c *Client) PutService(ctx context.Context, service Service) error {
	return c.write(ctx, OpPutService, service.Name, func(ctx context.Context) error {
		return c.library.Services().CreateOrUpdate(ctx, service)
	})
}

// DeleteService implements API.
func (c *Client) DeleteService(ctx context.Context, name string) error {
	return c.write(ctx, OpDeleteService, name, func(ctx context.Context) error {
		return c.library.Services().Delete(ctx, name)
	})
}

// Host is a device that offers to serve a Tailscale Service.
type Host struct {
	Approval Approval `json:"approvalLevel"`
}

// Approval says whether the tailnet sends a host traffic, and who decided so.
type Approval string

// The levels of approval.
const (
	NotApproved      Approval = "not-approved"
	ApprovedByPolicy Approval = "approved:auto"
	ApprovedByHand   Approval = "approved:manual"
)

// ServiceHosts implements API. The library has no such call.
func (c *Client) ServiceHosts(ctx context.Context, name string) ([]Host, error) {
	return call(ctx, c, OpListHosts, func(ctx context.Context) ([]Host, error) {
		answer, err := get[struct {
			Hosts []Host `json:"hosts"`
		}](ctx, c, "tailnet/-/services", name, "devices")
		return answer.Hosts, err
	}, name)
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
