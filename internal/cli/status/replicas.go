package status

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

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

// pods are the replicas of one parent, of any kind.
type pods struct {
	namespace string
	replicas  []*replica.Replica
	// identities are the parent's record of its devices.
	identities []tailscale.Identity
	// stateless says that the Pods are no proxies, and so do not report their login.
	stateless bool
	// noWorkload says that the parent has neither a StatefulSet nor a Deployment.
	noWorkload bool

	podsHidden, stateHidden bool
}

// readPods adds to p the replicas of a parent, whose workloads it finds by the label that Metacontroller gives to children.
func readPods(r *kube.Reader, parent types.UID, p pods) *pods {
	selector := names.LabelControllerUID + "=" + string(parent)
	sets := kube.Select[appsv1.StatefulSet](r, kube.StatefulSets, p.namespace, selector)
	var deployments []*appsv1.Deployment
	if len(sets) == 0 {
		deployments = kube.Select[appsv1.Deployment](r, kube.Deployments, p.namespace, selector)
	}
	p.podsHidden = r.Forbidden()
	p.noWorkload = len(sets)+len(deployments) == 0 && !p.podsHidden
	for _, set := range sets {
		p.namespace = set.Namespace
		p.readSet(r, set.Name, int(ptr.Deref(set.Spec.Replicas, 1)))
	}
	for _, deployment := range deployments {
		p.namespace, p.stateless = deployment.Namespace, true
		p.readDeployment(r, deployment)
	}
	return &p
}

// readSet adds the replicas of a StatefulSet.
func (p *pods) readSet(r *kube.Reader, set string, count int) {
	for ordinal := range count {
		name := replica.Name(set, ordinal)
		pod := kube.One[corev1.Pod](r, kube.Pods, p.namespace, name)
		p.podsHidden = r.Forbidden() || p.podsHidden
		state := r.SecretData(p.namespace, name)
		p.stateHidden = r.Forbidden() || p.stateHidden
		p.replicas = append(p.replicas, replica.New(name, ordinal, pod, state))
	}
}

// readDeployment adds a Deployment's Pods, and an empty replica for each that it lacks.
func (p *pods) readDeployment(r *kube.Reader, deployment *appsv1.Deployment) {
	for _, pod := range kube.Select[corev1.Pod](r, kube.Pods, p.namespace, metav1.FormatLabelSelector(deployment.Spec.Selector)) {
		// A Pod that has ended stays until it is collected, and has been replaced.
		if pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			p.replicas = append(p.replicas, replica.New(pod.Name, len(p.replicas), pod, nil))
		}
	}
	p.podsHidden = r.Forbidden() || p.podsHidden
	for len(p.replicas) < int(ptr.Deref(deployment.Spec.Replicas, 1)) {
		p.replicas = append(p.replicas, replica.New(deployment.Name, len(p.replicas), nil, nil))
	}
}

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

// readGroup looks up the proxies' namespace if none is given, and falls back on the default if the user may not.
func readGroup(r *kube.Reader, name, namespace string) *groupFacts {
	item, stock := findItem(r, kinds.ProxyGroup, "", name)
	g := &groupFacts{name: name, stock: stock, hidden: r.Forbidden()}
	if item == nil {
		return g
	}
	g.group = kube.As[tailscale.ProxyGroup](r, item)
	if namespace == "" {
		selector := names.LabelControllerUID + "=" + string(g.group.UID)
		if sets := kube.Select[metav1.PartialObjectMetadata](r.Fork(), kube.StatefulSets, "", selector); len(sets) > 0 {
			namespace = sets[0].Namespace
		}
	}
	g.namespace, g.identities = cmp.Or(namespace, settings.Default().Namespace), g.group.Status.Identities
	g.readSet(r, name, g.group.Replicas())
	return g
}

func (g *groupFacts) node(job duty) *Node {
	node := newNode(kinds.ProxyGroup.Name, g.name)
	switch {
	case g.hidden:
		return node.hide("you may not read ProxyGroups")
	case g.group == nil:
		return node.failf(reasons.GroupNotFound, "it does not exist")
	}
	summary := meta.FindStatusCondition(g.group.Status.Conditions, kinds.ProxyGroup.Summary)
	if g.explain(node, g.group.Generation, summary, job); node.State == OK {
		node.fine("type %s, %d of %d replicas logged in", g.group.Spec.Type, g.count(OK), len(g.replicas))
	}
	return node
}

// explain fills in a parent's node from its summary condition and from its replicas, which overrule
// the condition. The node is OK only if a replica was seen to be up, or none is wanted.
func (p *pods) explain(node *Node, generation int64, summary *metav1.Condition, job duty) *Node {
	for _, proxy := range p.replicas {
		node.add(p.replicaNode(proxy, job))
	}
	up, down := p.count(OK), p.count(Problem)
	// If the parent only waits for a replica that is down, the replica's node tells the cause.
	waits := summary != nil && summary.ObservedGeneration == generation && down > 0 &&
		(reasons.Of(summary.Reason).Severity == reasons.Progress || summary.Reason == reasons.DeviceInvalid)
	if !waits {
		node.sumUp(verdict(generation, summary))
	}
	switch {
	case node.State == Problem:
		return node
	case p.noWorkload:
		return node.overrule(reasons.NoPod, "its status says that it works, but its workload is gone")
	case up == 0 && down > 0:
		node.Consequence = true
		return node.overrule(reasons.NoReplica, "none of its replicas is up")
	case node.State == OK && up == 0 && (p.podsHidden || len(p.replicas) > 0):
		return node.hide("it works, says its status; you may not read its replicas")
	}
	return node
}

// count returns how many replicas are in a state, whatever their duty.
func (p *pods) count(state State) (count int) {
	for _, proxy := range p.replicas {
		if p.replicaNode(proxy, loggedIn).State == state {
			count++
		}
	}
	return count
}

func (p *pods) replicaNode(proxy *replica.Replica, job duty) *Node {
	node := newNode(KindReplica, proxy.Name)
	node.namespace = p.namespace
	invalid := slices.IndexFunc(p.identities, func(identity tailscale.Identity) bool {
		return identity.DeviceID == proxy.DeviceID() && identity.State.Invalid()
	})
	switch {
	case p.podsHidden:
		return node.hide("you may not read Pods in namespace " + p.namespace)
	case invalid >= 0:
		return node.failf(reasons.DeviceInvalid, "its device %s is %s", proxy.DeviceID(), p.identities[invalid].State)
	case proxy.Pod == nil:
		return node.failf(reasons.NoPod, "there is no Pod %s/%s", p.namespace, proxy.Name)
	case podTrouble(proxy.Pod) != "":
		return node.failf(reasons.PodNotRunning, "%s", podTrouble(proxy.Pod))
	case p.stateless && slices.ContainsFunc(proxy.Pod.Status.Conditions, notReady):
		return node.failf(reasons.PodNotRunning, "its Pod is not ready")
	case p.stateless:
		return node.fine("running")
	case p.stateHidden:
		return node.hide("its Pod runs; you may not read its state Secret")
	case proxy.LoginFailed():
		return node.failf(reasons.NotLoggedIn, "its login failed; it gets a new auth key, or tries again if its device is still valid")
	case !proxy.Live() || proxy.DeviceID() == "":
		return node.failf(reasons.NotLoggedIn, "its Pod has not logged in to the tailnet")
	case !proxy.Ready():
		return node.failf(reasons.PodNotRunning, "its Pod fails the readiness probe")
	}
	return job(node, proxy)
}

func notReady(condition corev1.PodCondition) bool {
	return condition.Type == corev1.PodReady && condition.Status != corev1.ConditionTrue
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

// duty fills in the node of a replica that is up, by whether it does its job.
type duty func(*Node, *replica.Replica) *Node

func loggedIn(node *Node, proxy *replica.Replica) *Node {
	return node.fine("logged in as %s", cmp.Or(proxy.FQDN(), proxy.DeviceID()))
}

// advertises is the duty to advertise a hostname. If the VIPService can be seen, the replica must also have its latest config.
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

// routes is the duty to carry an egress route.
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
