package proxyset

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

const (
	defaultWireGuardPort = 41641
	// portPatience is how long a node port is offered before the next is tried.
	portPatience = 15 * time.Second
	// maxAddresses gives peers a second Node to try, without making them probe many.
	maxAddresses = 2
)

// Endpoints are the Node addresses and ports that reach a set's replicas.
type Endpoints struct {
	Part
	Addresses []netip.Addr
	ByReplica map[int][]netip.AddrPort
	// Pending marks the replicas whose port the API server has yet to grant.
	Pending map[int]bool
	// wireGuardPort is set if the endpoints lead to WireGuard, and not to a relay.
	wireGuardPort int32
}

// planEndpoints returns a NodePort Service for each present replica, if the class asks for them.
func planEndpoints(set Set, present Replicas, nodeAddresses []string) Endpoints {
	if set.Class.StaticEndpoints == nil {
		return Endpoints{}
	}
	observedPort := func(ordinal int) corev1.ServicePort {
		return firstPort(set.Children.Services.Get(set.Namespace, set.NodePortName(ordinal)))
	}
	plan := Endpoints{
		Addresses: chooseAddresses(nodeAddresses, addressesInUse(set.Known)), ByReplica: map[int][]netip.AddrPort{}, Pending: map[int]bool{},
	}
	if set.RelayPort == 0 {
		// The stock operator picks a port at random; an adopted set keeps it.
		plan.wireGuardPort = cmp.Or(observedPort(0).Port, defaultWireGuardPort)
	}
	var current []int32
	for _, r := range present {
		current = append(current, observedPort(r.Ordinal).NodePort)
	}

	var exhausted, noAddress, waiting *v1alpha1.Problem
	ranges := set.Class.StaticEndpoints.NodePort.Ports
	for index, port := range assignPorts(ranges, current, takenPorts(set.Related.Services), portAttempt(set.Status.Conditions, set.Now)) {
		r := present[index]
		if port == 0 {
			exhausted = cmp.Or(exhausted, v1alpha1.Problemf(set.Kind.NoEndpoints,
				"no node port is free for replica %s in %v; widen spec.staticEndpoints.nodePort.ports in the ProxyClass", r.Name, ranges))
			continue
		}
		plan.Objects = append(plan.Objects, set.NodePortService(r.Ordinal, port, cmp.Or(int32(set.RelayPort), plan.wireGuardPort)))
		if port != current[index] {
			plan.Pending[r.Ordinal], plan.Due = true, set.Now.Add(portPatience)
			waiting = cmp.Or(waiting, v1alpha1.Problemf(set.Kind.Creating,
				"waiting for Service %s to get its node port; if this lasts, the %s's SyncError Events say why",
				set.NodePortName(r.Ordinal), set.Kind.Noun))
			continue
		}
		for _, address := range plan.Addresses {
			endpoint := netip.AddrPortFrom(address, uint16(port)) //nolint:gosec // assignPorts bounds it.
			plan.ByReplica[r.Ordinal] = append(plan.ByReplica[r.Ordinal], endpoint)
		}
	}
	if len(plan.Addresses) == 0 {
		noAddress = v1alpha1.Problemf(set.Kind.NoEndpoints,
			"no Node that the ProxyClass selects has an ExternalIP; check spec.staticEndpoints.nodePort.selector")
	}

	plan.Problem = cmp.Or(exhausted, noAddress, waiting)
	plan.Conditions = []metav1.Condition{
		conditions.Unless(plan.Problem, tailscale.ConditionStaticEndpoints, reasons.StaticEndpointsReady, "every replica has static endpoints"),
	}
	return plan
}

func firstPort(service *corev1.Service) corev1.ServicePort {
	if service == nil || len(service.Spec.Ports) == 0 {
		return corev1.ServicePort{}
	}
	return service.Spec.Ports[0]
}

func takenPorts(services webhook.Set[corev1.Service]) (taken []int32) {
	for _, service := range services {
		for _, port := range service.Spec.Ports {
			taken = append(taken, port.NodePort)
		}
	}
	return taken
}

// portAttempt counts the ports that were offered in vain. A Service in another namespace may have one, and no request shows that.
func portAttempt(status []metav1.Condition, now time.Time) int {
	last := meta.FindStatusCondition(status, tailscale.ConditionStaticEndpoints)
	if last == nil || last.Status == metav1.ConditionTrue {
		return 0
	}
	return max(int(now.Sub(last.LastTransitionTime.Time)/portPatience), 0)
}

// assignPorts returns a port for each replica, or 0 once the ranges have run out. A
// replica keeps its current port while that is in range.
//
// The API server has the last word: it refuses a port that another Service has,
// even one made a moment ago. Each attempt offers the next free ports.
func assignPorts(ranges []tailscale.PortRange, current, taken []int32, attempt int) []int32 {
	used := map[int32]bool{}
	for _, port := range slices.Concat(current, taken) {
		used[port] = true
	}
	var free []int32
	inRange := map[int32]bool{}
	for _, portRange := range ranges {
		for number := max(portRange.Port, 1); number <= min(portRange.Last(), math.MaxUint16); number++ {
			port := int32(number) //nolint:gosec // The loop bounds it.
			if !used[port] && !inRange[port] {
				free = append(free, port)
			}
			inRange[port] = true
		}
	}
	if len(free) > 0 {
		first := attempt % len(free)
		free = slices.Concat(free[first:], free[:first])
	}

	assigned := make([]int32, len(current))
	for i, port := range current {
		if inRange[port] {
			assigned[i] = port
		} else if len(free) > 0 {
			assigned[i], free = free[0], free[1:]
		}
	}
	return assigned
}

func addressesInUse(replicas Replicas) (inUse []netip.Addr) {
	for _, r := range replicas {
		for _, endpoint := range r.Config.StaticEndpoints {
			inUse = append(inUse, endpoint.Addr())
		}
	}
	return inUse
}

// chooseAddresses picks up to two of the available addresses, sorted. It prefers
// those in use, which peers already know, and keeps to them if available is nil.
func chooseAddresses(available []string, inUse []netip.Addr) []netip.Addr {
	var kept, others []netip.Addr
	if available == nil {
		kept = slices.Compact(slices.SortedFunc(slices.Values(inUse), netip.Addr.Compare))
	}
	for _, text := range available {
		switch address, err := netip.ParseAddr(text); {
		case err != nil:
		case slices.Contains(inUse, address):
			kept = append(kept, address)
		default:
			others = append(others, address)
		}
	}
	chosen := slices.Concat(kept, others)
	chosen = chosen[:min(len(chosen), maxAddresses)]
	slices.SortFunc(chosen, netip.Addr.Compare)
	return chosen
}
