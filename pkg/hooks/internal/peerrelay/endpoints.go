package peerrelay

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const (
	// patience bounds the lookups of one sync, which run side by side. It
	// outlasts the five seconds that a resolver waits for a dead server.
	patience = 8 * time.Second
	// lookupRetry is the pace of asking for a name that has no address. Others are
	// looked up again at each resync.
	lookupRetry = 10 * time.Second
)

// Resolver is [net.Resolver.LookupNetIP].
type Resolver func(ctx context.Context, network, host string) ([]netip.Addr, error)

// endpoints are what reaches each wanted replica, and what is missing.
type endpoints struct {
	proxyset.Part
	byReplica [][]netip.AddrPort
}

func findEndpoints(ctx context.Context, resolve Resolver, set proxyset.Set) endpoints {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found := endpoints{byReplica: make([][]netip.AddrPort, set.Size())}
	parts := make([]proxyset.Part, set.Size())
	var lookups sync.WaitGroup
	for ordinal, r := range set.Wanted() {
		lookups.Go(func() { found.byReplica[ordinal], parts[ordinal] = reach(ctx, resolve, set, r) })
	}
	lookups.Wait()

	for _, part := range parts {
		found.Part = found.DueBy(part.Due)
		found.Problem, found.Warnings = cmp.Or(found.Problem, part.Problem), append(found.Warnings, part.Warnings...)
	}
	for _, r := range set.Wanted() {
		if !slices.Equal(r.RelayEndpoints(), found.of(r)) {
			found.Problem = cmp.Or(found.Problem, v1alpha1.Problemf(reasons.RelayPodsPending, "%s has not loaded its new endpoints yet", r.Name))
		}
	}
	return found
}

// reach returns one replica's endpoints, sorted.
func reach(ctx context.Context, resolve Resolver, set proxyset.Set, r proxyset.Replica) ([]netip.AddrPort, proxyset.Part) {
	service := set.Namespace + "/" + r.Name
	if set.Foreign("Service", r.Name) != nil {
		return nil, proxyset.Part{Problem: v1alpha1.Problemf(reasons.NameCollision,
			"Service %s exists and is not this PeerRelay's; delete it, or give the PeerRelay another name", service)}
	}
	addresses, hostnames := published(set.Children.Services.Get(set.Namespace, r.Name))
	switch {
	case len(addresses) > 0:
		return withPort(addresses), proxyset.Part{}
	case len(hostnames) == 0:
		return nil, proxyset.Part{Problem: v1alpha1.Problemf(reasons.RelayEndpointsPending, "the load balancer of Service %s has no address yet", service)}
	}

	addresses, unanswered := lookUp(ctx, resolve, hostnames)
	part := proxyset.Part{Due: set.Now.Add(lookupRetry)}
	switch {
	case len(addresses) > 0:
		return withPort(addresses), proxyset.Part{}
	case unanswered && len(r.Config.StaticEndpoints) > 0:
		part.Warnings = append(part.Warnings, v1alpha1.Problemf(reasons.RelayLookupFailed,
			"DNS did not answer for %s, so %s keeps its last addresses", hostnames[0], r.Name))
		return r.Config.StaticEndpoints, part
	default:
		part.Problem = v1alpha1.Problemf(reasons.RelayEndpointsPending, "%s, the load balancer of Service %s, does not resolve yet", hostnames[0], service)
		return nil, part
	}
}

// published returns what the cloud says of a Service, which may be nil.
func published(service *corev1.Service) (addresses []netip.Addr, hostnames []string) {
	if service == nil {
		return nil, nil
	}
	for _, entry := range service.Status.LoadBalancer.Ingress {
		if address, err := netip.ParseAddr(entry.IP); err == nil {
			addresses = append(addresses, address)
		} else if entry.Hostname != "" {
			hostnames = append(hostnames, entry.Hostname)
		}
	}
	return addresses, hostnames
}

// lookUp returns the IPv4 addresses of the first name that has any. Failing that,
// unanswered says that one of them may have some all the same.
func lookUp(ctx context.Context, resolve Resolver, hostnames []string) (addresses []netip.Addr, unanswered bool) {
	for _, hostname := range hostnames {
		addresses, err := resolve(ctx, "ip4", hostname)
		if err == nil && len(addresses) > 0 {
			return addresses, false
		}
		failure, _ := errors.AsType[*net.DNSError](err)
		unanswered = unanswered || failure == nil || !failure.IsNotFound
	}
	return nil, unanswered
}

func withPort(addresses []netip.Addr) []netip.AddrPort {
	var all []netip.AddrPort
	for _, address := range addresses {
		all = append(all, netip.AddrPortFrom(address.Unmap(), port))
	}
	slices.SortFunc(all, netip.AddrPort.Compare)
	return slices.Compact(all)
}

// of leaves a replica that is on its way out the endpoints that it has.
func (e endpoints) of(r proxyset.Replica) []netip.AddrPort {
	if r.Ordinal < len(e.byReplica) {
		return e.byReplica[r.Ordinal]
	}
	return r.Config.StaticEndpoints
}

func (e endpoints) listed() []tailscale.RelayEndpoint {
	var entries []tailscale.RelayEndpoint
	for ordinal, own := range e.byReplica {
		for _, endpoint := range own {
			entries = append(entries, tailscale.RelayEndpoint{Replica: int32(ordinal), Address: endpoint.Addr().String(), Port: port}) //nolint:gosec // There are at most 256.
		}
	}
	return entries
}
