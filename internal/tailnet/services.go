package tailnet

import "context"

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
