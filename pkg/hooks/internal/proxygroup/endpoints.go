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
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxygroup/nodeport"
)

const (
	defaultWireGuardPort = 41641
	// portPatience is how long a node port is offered before the next is tried.
	portPatience = 15 * time.Second
)

// staticEndpoints are the Node addresses and ports that reach a group's replicas.
type staticEndpoints struct {
	addresses []netip.Addr
	byReplica map[int][]netip.AddrPort
	// pending marks the replicas whose port the API server has yet to grant.
	pending map[int]bool
	// wireGuardPort is set if the endpoints lead to WireGuard, and not to a relay.
	wireGuardPort int32
	problem       *v1alpha1.Problem
}

// planStaticEndpoints adds the NodePort Services, if the class asks for them.
func (g *group) planStaticEndpoints() staticEndpoints {
	if g.Class.StaticEndpoints == nil {
		return staticEndpoints{}
	}
	plan := staticEndpoints{addresses: g.chooseAddresses(), byReplica: map[int][]netip.AddrPort{}, pending: map[int]bool{}}
	podPort := int32(workload.RelayPort)
	if !g.Is(tailscale.TypePeerRelay) {
		// The stock operator picks a port at random; an adopted group keeps it.
		podPort = cmp.Or(firstPort(g.nodePortService(0)).Port, defaultWireGuardPort)
		plan.wireGuardPort = podPort
	}

	var exhausted, waiting *v1alpha1.Problem
	present := g.present()
	for index, port := range g.assignPorts(present) {
		m := present[index]
		if port == 0 {
			exhausted = cmp.Or(exhausted, v1alpha1.Problemf(reasons.GroupCreationFailed,
				"no node port is free for replica %s in %v; widen spec.staticEndpoints.nodePort.ports in the ProxyClass",
				m.Name, g.Class.StaticEndpoints.NodePort.Ports))
			continue
		}
		g.add(g.NodePortService(m.Ordinal, port, podPort))
		if firstPort(g.nodePortService(m.Ordinal)).NodePort == port {
			plan.byReplica[m.Ordinal] = nodeport.Endpoints(plan.addresses, port)
			continue
		}
		plan.pending[m.Ordinal] = true
		g.response.ResyncWithin(portPatience)
		waiting = cmp.Or(waiting, v1alpha1.Problemf(reasons.GroupCreating,
			"waiting for Service %s to get its node port; if this lasts, the group's SyncError Events say why", g.NodePortName(m.Ordinal)))
	}

	plan.problem = cmp.Or(exhausted, g.checkAddresses(plan.addresses), waiting)
	g.board.Set(tailscale.ConditionStaticEndpoints, plan.problem, reasons.StaticEndpointsReady, "every replica has static endpoints")
	return plan
}

func (g *group) chooseAddresses() []netip.Addr {
	var inUse []netip.Addr
	for _, m := range g.members {
		for _, endpoint := range m.config.StaticEndpoints {
			inUse = append(inUse, endpoint.Addr())
		}
	}
	return nodeport.Addresses(g.nodeAddresses, inUse)
}

func (g *group) checkAddresses(addresses []netip.Addr) *v1alpha1.Problem {
	if len(addresses) > 0 {
		return nil
	}
	return v1alpha1.Problemf(reasons.GroupCreationFailed,
		"no Node that the ProxyClass selects has an ExternalIP; check spec.staticEndpoints.nodePort.selector")
}

func (g *group) assignPorts(members []member) []int32 {
	var current, taken []int32
	for _, m := range members {
		current = append(current, firstPort(g.nodePortService(m.Ordinal)).NodePort)
	}
	for _, service := range g.Related.Services {
		for _, port := range service.Spec.Ports {
			taken = append(taken, port.NodePort)
		}
	}

	// A Service in another namespace may have the port, and nothing here shows it.
	attempt := 0
	if last := meta.FindStatusCondition(g.Status.Conditions, tailscale.ConditionStaticEndpoints); last != nil && last.Status != metav1.ConditionTrue {
		attempt = max(int(g.now.Sub(last.LastTransitionTime.Time)/portPatience), 0)
	}
	return nodeport.Assign(g.Class.StaticEndpoints.NodePort.Ports, current, taken, attempt)
}

func (g *group) nodePortService(ordinal int) *corev1.Service {
	return g.Children.Services.Get(g.namespace, g.NodePortName(ordinal))
}

func firstPort(service *corev1.Service) corev1.ServicePort {
	if service == nil || len(service.Spec.Ports) == 0 {
		return corev1.ServicePort{}
	}
	return service.Spec.Ports[0]
}
