package proxyset

import (
	"cmp"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset/nodeport"
)

const (
	defaultWireGuardPort = 41641
	// portPatience is how long a node port is offered before the next is tried.
	portPatience = 15 * time.Second
)

// Endpoints are the Node addresses and ports that reach a set's replicas.
type Endpoints struct {
	Part
	Addresses []netip.Addr
	ByReplica map[int][]netip.AddrPort
	// Pending marks the replicas whose port the API server has yet to grant.
	Pending map[int]bool
	// WireGuardPort is set if the endpoints lead to WireGuard, and not to a relay.
	WireGuardPort int32
}

// NodePortRule selects the Services that show which node ports other sets have taken.
func (s Spec) NodePortRule() webhook.Rule {
	rule := webhook.All(Services).In(s.Namespace)
	rule.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{
		Key: names.LabelParentType, Operator: metav1.LabelSelectorOpIn, Values: []string{names.ParentTypeGroup, kinds.Connector.ParentType},
	}}}
	return rule
}

// PlanEndpoints returns the NodePort Services, if the class asks for them. They lead to relayPort or, if that is 0, to WireGuard.
func (s Set) PlanEndpoints(nodeAddresses []string, identities []tailscale.Identity, relayPort int32) Endpoints {
	if s.Class.StaticEndpoints == nil {
		return Endpoints{}
	}
	plan := Endpoints{Addresses: s.chooseAddresses(nodeAddresses), ByReplica: map[int][]netip.AddrPort{}, Pending: map[int]bool{}}
	if relayPort == 0 {
		// The stock operator picks a port at random; an adopted set keeps it.
		plan.WireGuardPort = cmp.Or(firstPort(s.nodePortService(0)).Port, defaultWireGuardPort)
	}
	podPort := cmp.Or(relayPort, plan.WireGuardPort)

	var exhausted, waiting *v1alpha1.Problem
	present := s.Present(identities)
	for index, port := range s.assignPorts(present) {
		r := present[index]
		if port == 0 {
			exhausted = cmp.Or(exhausted, v1alpha1.Problemf(s.Parent.NoEndpoints,
				"no node port is free for replica %s in %v; widen spec.staticEndpoints.nodePort.ports in the ProxyClass",
				r.Name, s.Class.StaticEndpoints.NodePort.Ports))
			continue
		}
		plan.Objects = append(plan.Objects, s.NodePortService(r.Ordinal, port, podPort))
		if firstPort(s.nodePortService(r.Ordinal)).NodePort == port {
			plan.ByReplica[r.Ordinal] = nodeport.Endpoints(plan.Addresses, port)
			continue
		}
		plan.Pending[r.Ordinal] = true
		plan.Due = s.Now.Add(portPatience)
		waiting = cmp.Or(waiting, v1alpha1.Problemf(s.Parent.Creating,
			"waiting for Service %s to get its node port; if this lasts, the %s's SyncError Events say why",
			s.NodePortName(r.Ordinal), s.Parent.Noun))
	}

	plan.Problem = cmp.Or(exhausted, s.checkAddresses(plan.Addresses), waiting)
	plan.Conditions = []metav1.Condition{
		conditions.Unless(plan.Problem, tailscale.ConditionStaticEndpoints, reasons.StaticEndpointsReady, "every replica has static endpoints"),
	}
	return plan
}

// addTo returns a plan whose proxies listen behind the endpoints, and announce them.
func (e Endpoints) addTo(plan Plan) Plan {
	if e.WireGuardPort == 0 {
		return plan
	}
	without := plan.Config
	plan.WireGuardPort, plan.Config = e.WireGuardPort, func(r Replica) proxyconfig.Replica {
		config := without(r)
		config.StaticEndpoints = e.ByReplica[r.Ordinal]
		return config
	}
	return plan
}

func (s Set) chooseAddresses(available []string) []netip.Addr {
	var inUse []netip.Addr
	for _, r := range s.Known {
		for _, endpoint := range r.Config.StaticEndpoints {
			inUse = append(inUse, endpoint.Addr())
		}
	}
	return nodeport.Addresses(available, inUse)
}

func (s Set) checkAddresses(addresses []netip.Addr) *v1alpha1.Problem {
	if len(addresses) > 0 {
		return nil
	}
	return v1alpha1.Problemf(s.Parent.NoEndpoints,
		"no Node that the ProxyClass selects has an ExternalIP; check spec.staticEndpoints.nodePort.selector")
}

func (s Set) assignPorts(replicas []Replica) []int32 {
	var current, taken []int32
	for _, r := range replicas {
		current = append(current, firstPort(s.nodePortService(r.Ordinal)).NodePort)
	}
	for _, service := range s.Related.Services {
		for _, port := range service.Spec.Ports {
			taken = append(taken, port.NodePort)
		}
	}

	// A Service in another namespace may have the port, and nothing here shows it.
	attempt := 0
	last := meta.FindStatusCondition(s.Parent.Conditions, tailscale.ConditionStaticEndpoints)
	if last != nil && last.Status != metav1.ConditionTrue {
		attempt = max(int(s.Now.Sub(last.LastTransitionTime.Time)/portPatience), 0)
	}
	return nodeport.Assign(s.Class.StaticEndpoints.NodePort.Ports, current, taken, attempt)
}

func (s Set) nodePortService(ordinal int) *corev1.Service {
	return s.Children.Services.Get(s.Namespace, s.NodePortName(ordinal))
}

func firstPort(service *corev1.Service) corev1.ServicePort {
	if service == nil || len(service.Spec.Ports) == 0 {
		return corev1.ServicePort{}
	}
	return service.Spec.Ports[0]
}
