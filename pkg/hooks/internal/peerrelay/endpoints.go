package peerrelay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// finder finds the endpoints of one PeerRelay's replicas.
type finder struct {
	resolve Resolver
	port    uint16
	// static are the endpoints that the spec gives to every replica.
	static []netip.AddrPort
}

// staticEndpoints parses those of a spec. The status can list an address only once for a replica.
func staticEndpoints(spec tailscale.PeerRelaySpec) ([]netip.AddrPort, error) {
	var static []netip.AddrPort
	for index, text := range spec.StaticEndpoints {
		endpoint, err := netip.ParseAddrPort(text)
		if err != nil || endpoint.Port() == 0 {
			return nil, fmt.Errorf("spec.staticEndpoints[%d] is %q; write an IP address and a port from 1 to 65535", index, text)
		}
		endpoint = netip.AddrPortFrom(endpoint.Addr().Unmap(), endpoint.Port())
		if hasAddress(static, endpoint) {
			return nil, fmt.Errorf("spec.staticEndpoints has the address %s twice; keep one of its ports", endpoint.Addr())
		}
		static = append(static, endpoint)
	}
	return static, nil
}

func hasAddress(endpoints []netip.AddrPort, of netip.AddrPort) bool {
	return slices.ContainsFunc(endpoints, func(endpoint netip.AddrPort) bool { return endpoint.Addr() == of.Addr() })
}

func findEndpoints(ctx context.Context, finder finder, set proxyset.Set) endpoints {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found := endpoints{byReplica: make([][]netip.AddrPort, set.Size())}
	parts := make([]proxyset.Part, set.Size())
	var lookups sync.WaitGroup
	for ordinal, r := range set.Wanted() {
		lookups.Go(func() { found.byReplica[ordinal], parts[ordinal] = finder.reach(ctx, set, r) })
	}
	lookups.Wait()

	found.Part = proxyset.Join(parts...)
	for _, r := range set.Wanted() {
		if !slices.Equal(r.Preferences().RelayServerStaticEndpoints, found.of(r)) {
			found.Problem = cmp.Or(found.Problem, v1alpha1.Problemf(reasons.RelayPodsPending, "%s has not loaded its new endpoints yet", r.Name))
		}
	}
	return found
}

// reach returns one replica's endpoints, sorted. With a static one, the replica need not wait for its load balancer.
func (f finder) reach(ctx context.Context, set proxyset.Set, r proxyset.Replica) ([]netip.AddrPort, proxyset.Part) {
	balanced, part := f.throughBalancer(ctx, set, r)
	if len(f.static) > 0 && part.Problem != nil && part.Problem.Reason == reasons.RelayEndpointsPending {
		part.Problem = nil
	}
	all := slices.Clone(f.static)
	for _, endpoint := range balanced {
		if !hasAddress(all, endpoint) {
			all = append(all, endpoint)
		}
	}
	slices.SortFunc(all, netip.AddrPort.Compare)
	return all, part
}

func (f finder) throughBalancer(ctx context.Context, set proxyset.Set, r proxyset.Replica) ([]netip.AddrPort, proxyset.Part) {
	service := set.Namespace + "/" + r.Name
	if set.Foreign("Service", r.Name) != nil {
		return nil, proxyset.Part{Problem: v1alpha1.Problemf(reasons.NameCollision,
			"Service %s exists and is not this PeerRelay's; delete it, or give the PeerRelay another name", service)}
	}
	addresses, hostnames := published(set.Children.Services.Get(set.Namespace, r.Name))
	switch {
	case len(addresses) > 0:
		return f.withPort(addresses), proxyset.Part{}
	case len(hostnames) == 0:
		return nil, proxyset.Part{Problem: v1alpha1.Problemf(reasons.RelayEndpointsPending,
			"the load balancer of Service %s has no address yet", service)}
	}

	addresses, unanswered := lookUp(ctx, f.resolve, hostnames)
	part := proxyset.Part{Due: set.Now.Add(lookupRetry)}
	switch {
	case len(addresses) > 0:
		return f.withPort(addresses), proxyset.Part{}
	case unanswered && len(r.Config.StaticEndpoints) > 0:
		part.Warnings = append(part.Warnings, v1alpha1.Problemf(reasons.RelayLookupFailed,
			"DNS did not answer for %s, so %s keeps its last addresses", hostnames[0], r.Name))
		return r.Config.StaticEndpoints, part
	default:
		part.Problem = v1alpha1.Problemf(reasons.RelayEndpointsPending,
			"%s, the load balancer of Service %s, does not resolve yet", hostnames[0], service)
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

// lookUp returns the addresses of the first name that has any. Failing that,
// unanswered says that one of them may have some all the same.
func lookUp(ctx context.Context, resolve Resolver, hostnames []string) (addresses []netip.Addr, unanswered bool) {
	for _, hostname := range hostnames {
		addresses, err := resolve(ctx, "ip", hostname)
		if err == nil && len(addresses) > 0 {
			return addresses, false
		}
		failure, _ := errors.AsType[*net.DNSError](err)
		unanswered = unanswered || failure == nil || !failure.IsNotFound
	}
	return nil, unanswered
}

func (f finder) withPort(addresses []netip.Addr) []netip.AddrPort {
	var all []netip.AddrPort
	for _, address := range addresses {
		all = append(all, netip.AddrPortFrom(address.Unmap(), f.port))
	}
	return all
}

// of returns a replica's endpoints. One that is no longer wanted keeps those of its config.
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
			entries = append(entries, tailscale.RelayEndpoint{
				Replica: int32(ordinal), //nolint:gosec // There are at most 256.
				Address: endpoint.Addr().String(),
				Port:    int32(endpoint.Port()),
			})
		}
	}
	return entries
}
