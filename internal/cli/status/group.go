package status

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// groupFacts is a ProxyGroup and its replicas.
type groupFacts struct {
	name string
	// group is nil if it is absent or hidden.
	group *tailscale.ProxyGroup
	// stock says that the group belongs to the stock operator, which runs beside us.
	stock  bool
	hidden bool
	pods
}

func gatherGroup(ctx context.Context, client dynamic.Interface, name, namespace string) (*groupFacts, error) {
	g := &groupFacts{name: name}
	var err error
	if g.group, g.stock, err = findCustom[tailscale.ProxyGroup](ctx, client, kinds.ProxyGroup, "", name); g.group == nil {
		return g, hideIfForbidden(err, &g.hidden)
	}

	g.namespace = cmp.Or(namespace, findNamespace(ctx, client, g.group), settings.Default().Namespace)
	g.identities = g.group.Status.Identities
	return g, g.readSet(ctx, client, name, g.group.Replicas())
}

// findNamespace returns that of the group's StatefulSet, or "" if it can't be seen.
func findNamespace(ctx context.Context, client dynamic.Interface, group *tailscale.ProxyGroup) string {
	sets, _ := kube.List[metav1.PartialObjectMetadata](ctx, client, kube.StatefulSets, "", names.LabelControllerUID+"="+string(group.UID))
	if len(sets) == 0 {
		return ""
	}
	return sets[0].Namespace
}

func (g *groupFacts) node(job duty) *Node {
	node := newNode(kinds.ProxyGroup.Name, g.name)
	switch {
	case g.hidden:
		return node.hide("you may not read ProxyGroups")
	case g.group == nil:
		return node.failf(reasons.GroupNotFound, "it does not exist")
	}
	if g.explain(node, g.group.Generation, meta.FindStatusCondition(g.group.Status.Conditions, kinds.ProxyGroup.Summary), job); node.State == OK {
		node.fine("type %s, %d of %d replicas logged in", g.group.Spec.Type, g.count(OK), len(g.replicas))
	}
	return node
}

// advertises also checks the replica's config, if the name's VIPService can be seen.
func advertises(hostname string, service *v1alpha1.VIPService) duty {
	return func(node *Node, proxy *replica.Replica) *Node {
		switch {
		case !proxy.Advertises(hostname):
			return node.failf(reasons.WaitingForProxies, "logged in, but not advertising %s", hostname)
		case service != nil && !ingressconfig.AppliedBy(proxy, service):
			return node.failf(reasons.NotAnswered, "it advertises %s, but has not applied its latest change", hostname)
		}
		return node.fine("advertising")
	}
}

func routes(route *v1alpha1.EgressRoute) duty {
	return func(node *Node, proxy *replica.Replica) *Node {
		switch {
		case proxy.RoutesEgress(route):
			return node.fine("routing")
		case proxy.CannotResolve(route):
			return node.failf(reasons.TargetUnresolved, "it knows no tailnet host of that name")
		default:
			return node.failf(reasons.WaitingForProxies, "logged in, but has not applied the route")
		}
	}
}
