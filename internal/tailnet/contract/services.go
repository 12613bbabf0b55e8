package contract

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

func (r *run) serviceChecks() []check {
	return []check{
		{assumption: "a Tailscale Service that does not exist is not found, nor listed", try: r.findNoService, needed: true},
		{assumption: "a Tailscale Service can be made, and gets an IPv4 and an IPv6 address", try: r.makeService, needed: true},
		{assumption: "a Tailscale Service keeps its tags, ports and comment", try: r.keepsFields},
		{assumption: "the stock operator's annotation " + vipsvc.OwnerAnnotation + " is kept", try: r.keeps(vipsvc.OwnerAnnotation)},
		{assumption: "tailsyncer's own annotation " + vipsvc.InstanceAnnotation + " is kept", try: r.keeps(vipsvc.InstanceAnnotation)},
		{assumption: "Tailscale Services are listed with their annotations", try: r.listService},
		{assumption: "a Tailscale Service's hosts can be listed", try: r.listHosts},
		{assumption: "making a Tailscale Service a second time is refused, so that two clusters cannot both do it", try: r.makeAgain},
		{assumption: "a Tailscale Service with a bad tag is refused", try: r.giveBadTag},
		{assumption: "an update keeps the addresses, replaces the annotations, and may leave the ports open", try: r.updateService},
		{assumption: "a deleted Tailscale Service is not found, nor listed", try: r.deleteService},
	}
}

func (r *run) wanted() tailnet.Service {
	return tailnet.Service{
		Name: r.service(), Tags: r.Tags, Ports: []string{"tcp:443", "tcp:80"},
		Comment: "Made by syncer doctor --check-api. It is safe to delete.",
		Annotations: map[string]string{
			vipsvc.OwnerAnnotation:    fmt.Sprintf(`{"ownerRefs":[{"operatorID":%q}]}`, r.Name),
			vipsvc.InstanceAnnotation: fmt.Sprintf(`[{"operatorID":%q,"id":"00000000-0000-0000-0000-000000000000"}]`, r.Name),
		},
	}
}

// listed returns the Tailscale Service as the list has it, or nil.
func (r *run) listed(ctx context.Context) (*tailnet.Service, error) {
	services, err := r.api.Services(ctx)
	if at := slices.IndexFunc(services, func(service tailnet.Service) bool { return service.Name == r.service() }); at >= 0 {
		return &services[at], nil
	}
	return nil, err
}

func (r *run) findNoService(ctx context.Context) error {
	_, err := r.api.Service(ctx, r.service())
	if err := fails(err, tailnet.IsNotFound); err != nil {
		return err
	}
	listed, err := r.listed(ctx)
	return require(err, listed == nil, "it is listed")
}

func (r *run) makeService(ctx context.Context) (err error) {
	err = r.api.PutService(ctx, r.wanted())
	if r.wroteService = !tailnet.IsRefused(err); err != nil {
		return err
	}
	if r.stored, err = r.api.Service(ctx, r.service()); err != nil {
		return err
	}
	has := func(family func(netip.Addr) bool) bool {
		return slices.ContainsFunc(r.stored.Addrs, func(text string) bool {
			address, _ := netip.ParseAddr(text)
			return family(address)
		})
	}
	return require(nil, has(netip.Addr.Is4) && has(netip.Addr.Is6), "its addresses are %v", r.stored.Addrs)
}

func (r *run) keepsFields(context.Context) error {
	got, want := r.stored, r.wanted()
	return require(nil, sameSet(got.Tags, want.Tags) && sameSet(got.Ports, want.Ports) && got.Comment == want.Comment,
		"it has %v, %v and %q", got.Tags, got.Ports, got.Comment)
}

func (r *run) keeps(key string) func(context.Context) error {
	return func(context.Context) error {
		got := r.stored.Annotations[key]
		return require(nil, got == r.wanted().Annotations[key], "it came back as %q", got)
	}
}

func (r *run) listService(ctx context.Context) error {
	listed, err := r.listed(ctx)
	return require(err, listed != nil && maps.Equal(listed.Annotations, r.stored.Annotations), "the list has %+v", listed)
}

func (r *run) listHosts(ctx context.Context) error {
	_, err := r.api.ServiceHosts(ctx, r.service())
	return err
}

func (r *run) makeAgain(ctx context.Context) error {
	return fails(r.api.PutService(ctx, r.wanted()), tailnet.IsRefused)
}

func (r *run) giveBadTag(ctx context.Context) error {
	next := *r.stored
	next.Tags = []string{"not a tag"}
	return fails(r.api.PutService(ctx, next), tailnet.IsRefused)
}

func (r *run) updateService(ctx context.Context) error {
	next := *r.stored
	next.Ports, next.Annotations = []string{"do-not-validate"}, map[string]string{vipsvc.OwnerAnnotation: `{"ownerRefs":[]}`}
	if err := r.api.PutService(ctx, next); err != nil {
		return err
	}
	got, err := r.api.Service(ctx, r.service())
	if err != nil {
		return err
	}
	return require(nil, sameSet(got.Addrs, next.Addrs) && sameSet(got.Ports, next.Ports) && maps.Equal(got.Annotations, next.Annotations),
		"it has %v, %v and %v", got.Addrs, got.Ports, got.Annotations)
}

func (r *run) deleteService(ctx context.Context) error {
	err := r.api.DeleteService(ctx, r.service())
	if err == nil {
		err = r.findNoService(ctx)
	}
	r.wroteService = err != nil
	return err
}

// removeService believes a 404 only if the list agrees, since credentials without the scope get one too.
func (r *run) removeService(ctx context.Context) error {
	if !r.wroteService {
		return nil
	}
	err := r.api.DeleteService(ctx, r.service())
	if err == nil || tailnet.IsNotFound(err) {
		err = r.findNoService(ctx)
	}
	if err != nil {
		return fmt.Errorf("the Tailscale Service %s may be left: %w", r.service(), err)
	}
	return nil
}
