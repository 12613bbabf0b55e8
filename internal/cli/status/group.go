package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// groupFacts is a ProxyGroup and its replicas.
type groupFacts struct {
	name string
	// group is nil if it is absent or hidden.
	group *tailscale.ProxyGroup
	// stock says that the group belongs to the stock operator, which runs beside us.
	stock     bool
	namespace string
	replicas  []*replica.Replica

	hidden, podsHidden, stateHidden bool
}

func gatherGroup(ctx context.Context, client dynamic.Interface, name, namespace string) (*groupFacts, error) {
	g := &groupFacts{name: name}
	var err error
	if g.group, g.stock, err = findCustom[tailscale.ProxyGroup](ctx, client, kinds.ProxyGroup, "", name); g.group == nil {
		return g, hideIfForbidden(err, &g.hidden)
	}

	g.namespace = cmp.Or(namespace, findNamespace(ctx, client, g.group), settings.Default().Namespace)
	for ordinal := range g.group.Replicas() {
		name := replica.Name(name, ordinal)
		pod, podErr := kube.Get[corev1.Pod](ctx, client, kube.Pods, g.namespace, name)
		state, stateErr := kube.Get[corev1.Secret](ctx, client, kube.Secrets, g.namespace, name)
		if err := errors.Join(hideIfForbidden(podErr, &g.podsHidden), hideIfForbidden(stateErr, &g.stateHidden)); err != nil {
			return nil, err
		}
		g.replicas = append(g.replicas, replica.New(name, ordinal, pod, cmp.Or(state, &corev1.Secret{}).Data))
	}
	return g, nil
}

// findNamespace returns that of the group's StatefulSet, or "" if it can't be seen.
func findNamespace(ctx context.Context, client dynamic.Interface, group *tailscale.ProxyGroup) string {
	sets, _ := kube.List[metav1.PartialObjectMetadata](ctx, client, kube.StatefulSets, "", names.LabelControllerUID+"="+string(group.UID))
	if len(sets) == 0 {
		return ""
	}
	return sets[0].Namespace
}

// duty fills in the node of a replica that is up, by whether it does its job.
type duty func(*Node, *replica.Replica) *Node

func (g *groupFacts) node(job duty) *Node {
	node := newNode(kinds.ProxyGroup.Name, g.name)
	switch {
	case g.hidden:
		return node.unknown("you may not read ProxyGroups")
	case g.group == nil:
		return node.failf(reasons.GroupNotFound, "it does not exist")
	}

	switch ready := meta.FindStatusCondition(g.group.Status.Conditions, kinds.ProxyGroup.Summary); {
	case ready == nil:
		node.failf(reasons.NotSeen, "it has no status from tailsyncer")
	case ready.Status == metav1.ConditionTrue || ready.Reason == reasons.GroupCreating && len(g.replicas) > 0 && g.someReplicaDown():
		// A replica that is down says more about why than its group does.
		node.fine("type %s, %d of %d replicas logged in", g.group.Spec.Type, len(g.group.Status.Devices), len(g.replicas))
	default:
		node.failf(ready.Reason, "%s", ready.Message)
	}
	for _, proxy := range g.replicas {
		node.add(g.replicaNode(proxy, job))
	}
	return node
}

func (g *groupFacts) someReplicaDown() bool {
	for _, proxy := range g.replicas {
		if g.replicaNode(proxy, loggedIn).State == Problem {
			return true
		}
	}
	return false
}

func (g *groupFacts) replicaNode(proxy *replica.Replica, job duty) *Node {
	node := newNode(kindReplica, proxy.Name)
	switch {
	case g.podsHidden:
		return node.unknown("you may not read Pods in namespace " + g.namespace)
	case proxy.Pod == nil:
		return node.failf(reasons.NoPod, "there is no Pod %s/%s", g.namespace, proxy.Name)
	case podTrouble(proxy.Pod) != "":
		return node.failf(reasons.PodNotRunning, "%s", podTrouble(proxy.Pod))
	case g.stateHidden:
		return node.unknown("its Pod runs; you may not read its state Secret")
	case proxy.LoginFailed():
		return node.failf(reasons.NotLoggedIn, "its login failed; it gets a new auth key, or tries again if its device is still valid")
	case !proxy.Live() || proxy.DeviceID() == "":
		return node.failf(reasons.NotLoggedIn, "its Pod has not logged in to the tailnet")
	case !proxy.Ready():
		return node.failf(reasons.PodNotRunning, "its Pod fails the readiness probe")
	}
	return job(node, proxy)
}

// podTrouble says why a Pod does not run, or returns "".
func podTrouble(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return "its Pod is terminating"
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "its Pod can't be scheduled: " + condition.Message
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for _, container := range statuses {
			if waiting := container.State.Waiting; waiting != nil {
				return fmt.Sprintf("container %s is waiting: %s %s", container.Name, waiting.Reason, waiting.Message)
			}
		}
	}
	if pod.Status.Phase != corev1.PodRunning {
		return fmt.Sprintf("its Pod is %s", cmp.Or(pod.Status.Phase, corev1.PodPending))
	}
	return ""
}

func loggedIn(node *Node, proxy *replica.Replica) *Node {
	return node.fine("logged in as %s", proxy.FQDN())
}

func advertises(hostname string) duty {
	return func(node *Node, proxy *replica.Replica) *Node {
		if !proxy.Advertises(hostname) {
			return node.failf(reasons.WaitingForProxies, "logged in, but not advertising %s", hostname)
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
