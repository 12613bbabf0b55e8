package sim

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pod is the kubelet's part: addresses, volumes, restarts and status.
type pod struct {
	*corev1.Pod
	sim *Sim

	bound, finished bool
	ipv4, ipv6      netip.Addr
	env             map[string]string
	volumes         map[string]files
	roles           []*rbacv1.Role
	rights          access

	// proxy is nil while the container is not running.
	proxy *proxy
	// resolving says that the Pod is a nameserver, and is running.
	resolving bool
	// crashedOn is the configuration that the container last died of.
	crashedOn *inputs
	waiting   error
}

func (p *pod) step(ctx context.Context, observed *corev1.Pod) error {
	p.Pod = observed
	if p.finished {
		return nil
	}
	if err := p.bind(ctx); err != nil || p.sim.knobs.frozen[p.Name] {
		return ignoreStale(err)
	}
	if p.DeletionTimestamp != nil {
		return ignoreStale(p.terminate(ctx))
	}
	err := p.run(ctx)
	p.waiting = nil
	if _, waits := errors.AsType[wait](err); waits {
		p.waiting, err = err, nil
	}
	return errors.Join(err, ignoreStale(p.report(ctx)))
}

// ignoreStale drops the errors that come of acting on an old view of a Pod.
func ignoreStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (p *pod) bind(ctx context.Context) error {
	if p.bound || p.Spec.NodeName != "" || p.sim.options.Node == "" {
		return nil
	}
	binding, err := encode(&corev1.Binding{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Binding"},
		ObjectMeta: metav1.ObjectMeta{Name: p.Name, UID: p.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: p.sim.options.Node},
	})
	if err == nil {
		_, err = p.sim.api.resource(pods).Create(ctx, binding, metav1.CreateOptions{}, "binding")
	}
	p.bound = err == nil
	return p.sim.api.written(err)
}

func (p *pod) run(ctx context.Context) error {
	if err := p.mountVolumes(ctx); err != nil {
		return err
	}
	if !p.ipv4.IsValid() {
		if p.sim.knobs.podsHeld {
			return waitf("Pods are held")
		}
		p.assignAddresses()
		p.env = p.environment()
	}
	if isRecorder(p.Pod) {
		return p.runRecorder(ctx)
	}
	if p.isNameserver() {
		return p.loadRecords()
	}
	in, err := p.inputs(ctx)
	if err != nil {
		return err
	}
	if p.crashedOn != nil && p.crashedOn.equal(in) {
		return waitf("its container keeps crashing")
	}
	p.crashedOn = nil
	if p.proxy == nil {
		p.proxy = &proxy{pod: p}
	}

	err = p.proxy.step(ctx, in)
	if errors.Is(err, errExit) {
		p.proxy = nil
		return nil
	}
	if _, crashed := errors.AsType[crash](err); crashed {
		p.proxy, p.crashedOn = nil, &in
		p.sim.crashes = append(p.sim.crashes, fmt.Errorf("proxy %s crashed: %w", p.Name, err))
		return wait{err}
	}
	return err
}

// assignAddresses never reuses one, so a stale report can't pass for a new Pod's.
func (p *pod) assignAddresses() {
	p.sim.started++
	high, low := byte(p.sim.started>>8), byte(p.sim.started)
	p.ipv4 = netip.AddrFrom4([4]byte{10, 244, high, low})
	p.ipv6 = netip.AddrFrom16([16]byte{0: 0xfd, 3: 0x10, 4: 0x02, 5: 0x44, 14: high, 15: low})
}

func (p *pod) terminate(ctx context.Context) error {
	if p.proxy != nil {
		p.proxy.shutDown(ctx)
		p.proxy.disconnect()
		p.proxy = nil
	}
	if grace := p.DeletionGracePeriodSeconds; grace != nil && *grace == 0 && len(p.Finalizers) > 0 {
		return nil // The kubelet's part is done.
	}
	err := p.sim.api.resource(pods).Delete(ctx, p.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64),
		Preconditions:      metav1.NewUIDPreconditions(string(p.UID)),
	})
	p.finished = err == nil
	return p.sim.api.written(err)
}

func (p *pod) ready() bool {
	for _, gate := range p.Spec.ReadinessGates {
		if !hasCondition(p.Pod, gate.ConditionType, corev1.ConditionTrue) {
			return false
		}
	}
	return p.resolving || p.proxy != nil && (p.Spec.Containers[0].ReadinessProbe == nil || p.proxy.healthy())
}

func hasCondition(pod *corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == kind && c.Status == status
	})
}

// report writes the Pod's status if it has changed.
func (p *pod) report(ctx context.Context) error {
	ready := corev1.ConditionFalse
	if p.ready() {
		ready = corev1.ConditionTrue
	}
	if !p.ipv4.IsValid() || p.Status.PodIP == p.ipv4.String() && hasCondition(p.Pod, corev1.PodReady, ready) {
		return nil
	}
	since := p.sim.options.Now()
	if p.sim.options.SkipMinReady {
		since = since.Add(-time.Hour)
	}
	updated := p.DeepCopy()
	status := &updated.Status
	status.Phase = corev1.PodRunning
	status.PodIP = p.ipv4.String()
	status.PodIPs = []corev1.PodIP{{IP: p.ipv4.String()}, {IP: p.ipv6.String()}}
	status.Conditions = append(
		slices.DeleteFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady }),
		corev1.PodCondition{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.NewTime(since)},
	)
	object, err := encode(updated)
	if err == nil {
		_, err = p.sim.api.resource(pods).UpdateStatus(ctx, object, metav1.UpdateOptions{FieldManager: "kubelet"})
	}
	return p.sim.api.written(err)
}
