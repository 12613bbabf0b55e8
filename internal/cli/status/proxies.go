package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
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

// readSet adds the replicas of a StatefulSet.
func (p *pods) readSet(ctx context.Context, client dynamic.Interface, set string, count int) error {
	for ordinal := range count {
		name := replica.Name(set, ordinal)
		pod, podErr := kube.Get[corev1.Pod](ctx, client, kube.Pods, p.namespace, name)
		state, stateErr := kube.Get[corev1.Secret](ctx, client, kube.Secrets, p.namespace, name)
		if err := errors.Join(hideIfForbidden(podErr, &p.podsHidden), hideIfForbidden(stateErr, &p.stateHidden)); err != nil {
			return err
		}
		p.replicas = append(p.replicas, replica.New(name, ordinal, pod, cmp.Or(state, &corev1.Secret{}).Data))
	}
	return nil
}

// readDeployment adds a Deployment's Pods, and an empty replica for each that it lacks.
func (p *pods) readDeployment(ctx context.Context, client dynamic.Interface, deployment *appsv1.Deployment) error {
	found, err := kube.List[corev1.Pod](ctx, client, kube.Pods, p.namespace, metav1.FormatLabelSelector(deployment.Spec.Selector))
	for _, pod := range found {
		// A Pod that has ended stays until it is collected, and has been replaced.
		if pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			p.replicas = append(p.replicas, replica.New(pod.Name, len(p.replicas), pod, nil))
		}
	}
	for len(p.replicas) < int(ptr.Deref(deployment.Spec.Replicas, 1)) {
		p.replicas = append(p.replicas, replica.New(deployment.Name, len(p.replicas), nil, nil))
	}
	return hideIfForbidden(err, &p.podsHidden)
}

// readPods finds a parent's replicas by the label that Metacontroller gives its children.
func readPods(ctx context.Context, client dynamic.Interface, parent types.UID, namespace string) (*pods, error) {
	p, selector := &pods{namespace: namespace}, names.LabelControllerUID+"="+string(parent)
	sets, setsErr := kube.List[appsv1.StatefulSet](ctx, client, kube.StatefulSets, namespace, selector)
	for _, set := range sets {
		p.namespace = set.Namespace
		setsErr = errors.Join(setsErr, p.readSet(ctx, client, set.Name, int(ptr.Deref(set.Spec.Replicas, 1))))
	}
	if len(sets) > 0 || setsErr != nil {
		return p, hideIfForbidden(setsErr, &p.podsHidden)
	}
	deployments, err := kube.List[appsv1.Deployment](ctx, client, kube.Deployments, namespace, selector)
	for _, deployment := range deployments {
		p.namespace, p.stateless = deployment.Namespace, true
		err = errors.Join(err, p.readDeployment(ctx, client, deployment))
	}
	p.noWorkload = len(deployments) == 0 && err == nil
	return p, hideIfForbidden(err, &p.podsHidden)
}

// duty fills in the node of a replica that is up, by whether it does its job.
type duty func(*Node, *replica.Replica) *Node

// explain fills in a parent's node from its summary condition, and from its replicas, which
// have the last word. The node is OK only if one of them was seen to be up, or none is wanted.
func (p *pods) explain(node *Node, generation int64, summary *metav1.Condition, job duty) *Node {
	for _, proxy := range p.replicas {
		node.add(p.replicaNode(proxy, job))
	}
	up, down := p.count(OK), p.count(Problem)
	// A replica that is down says more about why than a parent that waits for it.
	waits := summary != nil && summary.ObservedGeneration == generation && down > 0 &&
		(reasons.Of(summary.Reason).Severity == reasons.Progress || summary.Reason == reasons.DeviceInvalid)
	if !waits {
		summaryNode(node, generation, summary)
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

func loggedIn(node *Node, proxy *replica.Replica) *Node {
	return node.fine("logged in as %s", cmp.Or(proxy.FQDN(), proxy.DeviceID()))
}
