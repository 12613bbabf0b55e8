package proxygroup

import (
	"cmp"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxygroup/nodeport"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const (
	defaultWireGuardPort = 41641
	// portPatience is how long a node port is offered before the next is tried.
	portPatience = 15 * time.Second
)

// staticEndpoints are the Node addresses and ports that reach a group's replicas.
type staticEndpoints struct {
	proxyset.Part
	addresses []netip.Addr
	byReplica map[int][]netip.AddrPort
	// pending marks the replicas whose port the API server has yet to grant.
	pending map[int]bool
	// wireGuardPort is set if the endpoints lead to WireGuard, and not to a relay.
	wireGuardPort int32
}

// planEndpoints returns the NodePort Services, if the class asks for them.
func planEndpoints(o observed, nodeAddresses []string, identities []tailscale.Identity) staticEndpoints {
	proxies := o.proxies
	if proxies.Class.StaticEndpoints == nil {
		return staticEndpoints{}
	}
	plan := staticEndpoints{addresses: chooseAddresses(proxies, nodeAddresses), byReplica: map[int][]netip.AddrPort{}, pending: map[int]bool{}}
	podPort := int32(relayPort)
	if o.group.Spec.Type != tailscale.TypePeerRelay {
		// The stock operator picks a port at random; an adopted group keeps it.
		podPort = cmp.Or(firstPort(nodePortService(proxies, 0)).Port, defaultWireGuardPort)
		plan.wireGuardPort = podPort
	}

	var exhausted, waiting *v1alpha1.Problem
	present := proxies.Present(identities)
	for index, port := range assignPorts(proxies, present) {
		r := present[index]
		if port == 0 {
			exhausted = cmp.Or(exhausted, v1alpha1.Problemf(reasons.GroupCreationFailed,
				"no node port is free for replica %s in %v; widen spec.staticEndpoints.nodePort.ports in the ProxyClass",
				r.Name, proxies.Class.StaticEndpoints.NodePort.Ports))
			continue
		}
		plan.Objects = append(plan.Objects, proxies.NodePortService(r.Ordinal, port, podPort))
		if firstPort(nodePortService(proxies, r.Ordinal)).NodePort == port {
			plan.byReplica[r.Ordinal] = nodeport.Endpoints(plan.addresses, port)
			continue
		}
		plan.pending[r.Ordinal] = true
		plan.Due = proxies.Now.Add(portPatience)
		waiting = cmp.Or(waiting, v1alpha1.Problemf(reasons.GroupCreating,
			"waiting for Service %s to get its node port; if this lasts, the group's SyncError Events say why", proxies.NodePortName(r.Ordinal)))
	}

	plan.Problem = cmp.Or(exhausted, checkAddresses(plan.addresses), waiting)
	plan.Conditions = []metav1.Condition{
		conditions.Unless(plan.Problem, tailscale.ConditionStaticEndpoints, reasons.StaticEndpointsReady, "every replica has static endpoints"),
	}
	return plan
}

func chooseAddresses(proxies proxyset.Set, available []string) []netip.Addr {
	var inUse []netip.Addr
	for _, r := range proxies.Known {
		for _, endpoint := range r.Config.StaticEndpoints {
			inUse = append(inUse, endpoint.Addr())
		}
	}
	return nodeport.Addresses(available, inUse)
}

func checkAddresses(addresses []netip.Addr) *v1alpha1.Problem {
	if len(addresses) > 0 {
		return nil
	}
	return v1alpha1.Problemf(reasons.GroupCreationFailed,
		"no Node that the ProxyClass selects has an ExternalIP; check spec.staticEndpoints.nodePort.selector")
}

func assignPorts(proxies proxyset.Set, replicas []proxyset.Replica) []int32 {
	var current, taken []int32
	for _, r := range replicas {
		current = append(current, firstPort(nodePortService(proxies, r.Ordinal)).NodePort)
	}
	for _, service := range proxies.Related.Services {
		for _, port := range service.Spec.Ports {
			taken = append(taken, port.NodePort)
		}
	}

	// A Service in another namespace may have the port, and nothing here shows it.
	attempt := 0
	if last := meta.FindStatusCondition(proxies.Parent.Conditions, tailscale.ConditionStaticEndpoints); last != nil && last.Status != metav1.ConditionTrue {
		attempt = max(int(proxies.Now.Sub(last.LastTransitionTime.Time)/portPatience), 0)
	}
	return nodeport.Assign(proxies.Class.StaticEndpoints.NodePort.Ports, current, taken, attempt)
}

func nodePortService(proxies proxyset.Set, ordinal int) *corev1.Service {
	return proxies.Children.Services.Get(proxies.Namespace, proxies.NodePortName(ordinal))
}

func firstPort(service *corev1.Service) corev1.ServicePort {
	if service == nil || len(service.Spec.Ports) == 0 {
		return corev1.ServicePort{}
	}
	return service.Spec.Ports[0]
}
