package takeover

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

const labelServiceType = "tailscale.com/svc-type"

// stockEgress is a ClusterIP Service that the stock operator put behind a user's egress Service.
type stockEgress struct {
	// name is the namespace/name of the user's Service.
	name, group string
	clusterIP   *corev1.Service
	// user and route are nil if they do not exist.
	user  *corev1.Service
	route *v1alpha1.EgressRoute
}

func isStockEgress(object managedObject) bool {
	return object.label(labelServiceType) == "egress" && !object.adopted()
}

func (s *survey) stockEgresses(drop []string) (egresses []stockEgress) {
	for _, object := range s.managed {
		namespace, name := object.label(names.LabelParentNamespace), object.label(names.LabelParent)
		egress := stockEgress{
			name:      namespace + "/" + name,
			group:     object.label(names.LabelProxyGroup),
			clusterIP: s.users[object.GetNamespace()+"/"+object.GetName()],
			user:      s.users[namespace+"/"+name],
			route:     s.routes[names.EgressService(namespace, name)],
		}
		if object.resource == kube.Services && isStockEgress(object) && egress.clusterIP != nil && !dropped(drop, egress.name) {
			egresses = append(egresses, egress)
		}
	}
	return egresses
}

func (e stockEgress) blocked(why string) string {
	return fmt.Sprintf("egress Service %s %s (see syncer status -A; --drop %s gives it up)", e.name, why, e.name)
}

// carryEgressPorts gives each route the ports on which the proxies take its
// traffic now, so that the old ClusterIP works on under the new config.
func (s *survey) carryEgressPorts(drop []string) (steps []step) {
	for _, egress := range s.stockEgresses(drop) {
		if !s.pending(egress.group) {
			continue
		}
		carry := step{description: "keep the proxy ports of egress Service " + egress.name}
		if egress.route == nil || egress.route.Spec.Egress == nil {
			carry.blocker = egress.blocked("has no bound EgressRoute")
		} else if bound := egress.withStockPorts(); slices.Equal(bound.Ports, egress.route.Spec.Egress.Ports) {
			continue
		} else {
			carry.change = patchSpec(v1alpha1.EgressRoutes, egress.route, map[string]v1alpha1.Egress{"egress": bound})
		}
		steps = append(steps, carry)
	}
	return steps
}

func (e stockEgress) withStockPorts() v1alpha1.Egress {
	bound := *e.route.Spec.Egress
	bound.Ports = slices.Clone(bound.Ports)
	for i, port := range bound.Ports {
		for _, stock := range e.clusterIP.Spec.Ports {
			if stock.Port == port.Number && stock.Protocol == port.Protocol && stock.Name != "tailscale-health-check" {
				bound.Ports[i].ProxyPort = stock.TargetPort.IntVal
			}
		}
	}
	return bound
}

// repointEgress moves each Service once its new ClusterIP carries traffic.
func (s *survey) repointEgress(drop []string) (steps []step) {
	for _, egress := range s.stockEgresses(drop) {
		if egress.user == nil {
			continue
		}
		domain, pointsAtStock := strings.CutPrefix(egress.user.Spec.ExternalName, egress.clusterIP.Name+".")
		if !pointsAtStock {
			continue
		}
		target := names.EgressService(egress.user.Namespace, egress.user.Name) + "." + domain
		repoint := step{
			description: fmt.Sprintf("set spec.externalName of Service %s to %s", egress.name, target),
			change:      patchSpec(kube.Services, egress.user, corev1.ServiceSpec{ExternalName: target}),
		}
		if !egress.routedOrHopeless() {
			repoint.blocker = egress.blocked("is routed by no replica yet")
		}
		steps = append(steps, repoint)
	}
	return steps
}

// routedOrHopeless reports whether the new route carries traffic, or fails for a reason that stops the old ClusterIP too.
func (e stockEgress) routedOrHopeless() bool {
	if e.route == nil || e.route.Spec.Egress == nil {
		return false
	}
	spec := &e.route.Spec
	return spec.ReadyReplicas > 0 || spec.Replicas == 0 || spec.Problem != nil && spec.Problem.Reason == reasons.TargetUnresolved
}

func (s *survey) removeEgressServices() (steps []step) {
	for _, object := range s.managed {
		switch {
		case !isStockEgress(object):
		case slices.ContainsFunc(object.GetFinalizers(), stockoperator.IsFinalizer):
			steps = append(steps, edit(object.resource, object, metadata{Finalizers: withoutStockFinalizers(object.GetFinalizers())},
				"remove the stock finalizer from %s, in order to delete it", object))
		case object.GetDeletionTimestamp() == nil:
			steps = append(steps, deletion(object))
		}
	}
	return steps
}
