package binder

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// bindDevices adds a DedicatedProxy for each claim of a device, and for each
// device that is kept without one.
func (p *planner) bindDevices(claims []*claim) {
	counts := map[string]int{}
	for _, proxy := range p.observed.DedicatedProxies {
		if proxy.Spec.Device != nil {
			counts[proxy.Spec.Holder.Namespace]++
		}
	}

	claimed := map[string]bool{}
	for _, c := range claims {
		name := proxyName(c.source)
		claimed[name] = true
		current := p.observed.DedicatedProxies[name]
		if current == nil {
			current = &v1alpha1.DedicatedProxy{}
		}
		// Nothing can change a terminating child. Its claim waits for it to go.
		if current.DeletionTimestamp != nil {
			continue
		}
		spec, keep := p.claimedSpec(current, c, counts[c.source.Namespace])
		if current.Spec.Device == nil && spec.Device != nil {
			counts[c.source.Namespace]++
		}
		if keep {
			p.addProxy(name, spec)
		}
	}

	for _, current := range p.observed.DedicatedProxies.Sorted() {
		if claimed[current.Name] || current.DeletionTimestamp != nil || current.Spec.Device == nil {
			continue
		}
		spec := current.Spec
		spec.Problem, spec.Restored = nil, spec.Restored || p.owner.restored(current)
		if spec, keep := p.stop(spec, p.givenUp(current)); keep {
			p.addProxy(current.Name, spec)
		}
	}
}

func proxyName(source v1alpha1.Source) string {
	return names.DedicatedProxy(source.Kind, source.Namespace, source.Name)
}

// splitDevices parts the claims of devices from the rest. Of those it returns the
// newest for each proxy, since a deleted source may have left one that is not yet collected.
func splitDevices(claims []*claim) (devices, rest []*claim) {
	newest := map[string]*claim{}
	rest = slices.DeleteFunc(claims, func(c *claim) bool {
		if c.Device != nil {
			newest[proxyName(c.source)] = c
		}
		return c.Device != nil
	})
	return slices.SortedFunc(maps.Values(newest), byAge), rest
}

// claimedSpec returns the spec that serves a claim, or that says why it is refused.
// The namespace has a number of devices so far.
func (p *planner) claimedSpec(current *v1alpha1.DedicatedProxy, c *claim, devices int) (spec v1alpha1.DedicatedProxySpec, keep bool) {
	spec = current.Spec
	// A claim from the same backup is no sign that its source is back.
	spec.Restored = (spec.Restored || p.owner.restored(current)) && spec.Holder.UID == c.source.UID
	spec.Holder, spec.Since = c.source, c.Since
	if spec.Problem = p.refuseDevice(&current.Spec, c, devices); spec.Problem != nil {
		return p.stop(spec, false)
	}

	spec.Device, spec.StoppedAt, spec.Released = new(*c.Device), nil, false
	if spec.Device.Funnel {
		if denied := p.rules.CheckFunnel(c.source.Namespace, c.Device.Hostname); denied != nil {
			spec.Device.Funnel, spec.Problem = false, v1alpha1.Problemf(denied.Reason, "%s. Meanwhile it is served on the tailnet only", denied.Message)
		}
	}
	return spec, true
}

func (p *planner) refuseDevice(current *v1alpha1.DedicatedProxySpec, c *claim, devices int) *v1alpha1.Problem {
	if problem := p.rules.CheckDevice(c.source.Namespace, c.Device); problem != nil {
		return problem
	}
	if limit := p.settings.MaxDedicatedPerNamespace; current.Device == nil && devices >= limit {
		return v1alpha1.Problemf(reasons.TooManyClaims,
			"namespace %s has the %d dedicated proxies that a namespace may have; name a ProxyGroup, or ask an administrator to raise --max-dedicated-per-namespace",
			c.source.Namespace, limit)
	}
	if service := p.observed.VIPServices[c.Device.Hostname]; !current.Runs() && service != nil && sameObject(service.Spec.Holder, c.source) {
		return v1alpha1.Problemf(reasons.AwaitingMove, "waiting for the group to give up hostname %q", service.Name)
	}
	return nil
}

// stop takes a proxy that may not run one step towards its end, and reports whether it is to stay.
//
// A device is always seen released before it is dropped. That is how the finalize
// hook tells the binder's deletions from an accident.
func (p *planner) stop(spec v1alpha1.DedicatedProxySpec, givenUp bool) (stopped v1alpha1.DedicatedProxySpec, keep bool) {
	switch {
	case spec.Device == nil:
	case spec.StoppedAt == nil:
		spec.StoppedAt = new(metav1.NewTime(p.now.Truncate(time.Second)))
	case spec.Released:
		return spec, false
	default:
		spec.Released = givenUp || !p.waitUntil(spec.StoppedAt.Add(p.settings.AddressRetention))
	}
	return spec, true
}

// givenUp reports whether the holder of a stopped proxy has gone, or gone to a group.
func (p *planner) givenUp(current *v1alpha1.DedicatedProxy) bool {
	left := current.Status.HolderLeft && current.Status.ObservedGeneration == current.Generation && !p.owner.restored(current)
	return left || p.moves.toGroup[current.Name]
}

func (p *planner) addProxy(name string, spec v1alpha1.DedicatedProxySpec) {
	proxy := &v1alpha1.DedicatedProxy{TypeMeta: dedicatedProxyType, ObjectMeta: p.owner.childMeta(name), Spec: spec}
	// Metacontroller would add this itself, at the cost of a read and a write.
	proxy.Finalizers = []string{names.DedicatedProxyFinalizer}
	p.response.Children = append(p.response.Children, proxy)
}

var dedicatedProxyType = webhook.TypeMeta(v1alpha1.GroupVersion, "DedicatedProxy")
