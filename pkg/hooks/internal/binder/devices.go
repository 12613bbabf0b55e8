package binder

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// bindDevices returns a DedicatedProxy for each claim of a device, and for each device
// that is kept without one. It also returns the sources that are granted one.
func (f *facts) bindDevices(
	m moves, limited map[string]*v1alpha1.Problem, later *followUp,
) (proxies []*v1alpha1.DedicatedProxy, granted sets.Set[objectName]) {
	counts := map[string]int{}
	for _, proxy := range f.records.DedicatedProxies {
		if proxy.Spec.Device != nil {
			counts[proxy.Spec.Holder.Namespace]++
		}
	}
	claimed, granted := sets.New[string](), sets.New[objectName]()
	for _, c := range m.devices {
		name := proxyName(c.source)
		current := cmp.Or(f.records.DedicatedProxies[name], &v1alpha1.DedicatedProxy{})
		// Nothing can change a terminating child, and an earlier namespace's device
		// is not this one's. The claim waits for either to go.
		if current.DeletionTimestamp != nil ||
			(current.Spec.Device != nil && !sameNamespace(f.holderOf(current, current.Spec.Holder), c.source)) {
			continue
		}
		claimed.Insert(name)
		refusal := f.refuseDevice(current, c, counts[c.source.Namespace], m, later)
		if refusal == nil && current.Spec.Device == nil {
			counts[c.source.Namespace]++
		}
		succeeds, waits := f.leaveGroup(current, c, m)
		spec, keep := f.claimedSpec(current, c, cmp.Or(refusal, waits), later)
		spec.CertificateLimit = limited[current.Status.FQDN]
		if refusal == nil && !c.Leaving {
			granted.Insert(nameOf(c.source))
			spec.Succeeds = succeeds
		}
		if keep {
			proxies = append(proxies, f.dedicatedProxy(current, spec, m.offers))
		}
	}
	return append(proxies, f.unclaimedDevices(claimed, m, later)...), granted
}

// unclaimedDevices returns the proxies that stay for now, of those that no claim names.
func (f *facts) unclaimedDevices(claimed sets.Set[string], m moves, later *followUp) (proxies []*v1alpha1.DedicatedProxy) {
	for _, current := range f.records.DedicatedProxies.Sorted() {
		switch {
		case claimed.Has(current.Name) || current.Spec.Device == nil:
		case current.DeletionTimestamp != nil:
			f.extendReservation(deviceName(current), current.Spec.Holder, slices.Concat(m.devices, m.offers), later)
		default:
			spec := current.Spec
			spec.Holder, spec.Restored = f.holderOf(current, spec.Holder), spec.Restored || f.owner.restored(current)
			spec.Problem, spec.Succeeds = nil, ""
			if spec, keep := f.stop(current, spec, f.givenUp(current, m), later); keep {
				proxies = append(proxies, f.dedicatedProxy(current, spec, m.offers))
			}
		}
	}
	return proxies
}

func proxyName(source v1alpha1.Source) string {
	return names.DedicatedProxy(source.Kind, source.Namespace, source.Name)
}

// claimedSpec returns the spec that serves a claim, or that gives its refusal.
func (f *facts) claimedSpec(
	current *v1alpha1.DedicatedProxy, c *claim, refusal *v1alpha1.Problem, later *followUp,
) (v1alpha1.DedicatedProxySpec, bool) {
	spec, tenant := current.Spec, f.rules.For(c.source.Namespace)
	// A restored Exposure still has the old UID. Only a source with a new one is back.
	spec.Restored = (spec.Restored || f.owner.restored(current)) && spec.Holder.UID == c.source.UID
	spec.Holder, spec.Since, spec.Problem, spec.Unmatched = c.source, c.Since, refusal, tenant.Unmatched
	spec.Succeeds = ""
	if refusal != nil {
		return f.stop(current, spec, false, later)
	}

	if spec.Device != nil && spec.Device.Hostname != c.Device.Hostname {
		f.reserve(deviceName(current), c.source, f.now, later)
	}
	spec.Device, spec.StoppedAt, spec.Released = new(*c.Device), nil, false
	spec.Private = c.Device.EgressTarget() != "" && f.rules.LimitEgress()
	if denied := tenant.CheckFunnel(c.Device, current.Spec.Device); denied != nil {
		spec.Device.Funnel = false
		spec.Problem = v1alpha1.Problemf(denied.Reason, "%s. Meanwhile it is served on the tailnet only", denied.Message)
	}
	return spec, true
}

// refuseDevice says why a claim is not granted, in a namespace that has a number of devices so far.
func (f *facts) refuseDevice(current *v1alpha1.DedicatedProxy, c *claim, devices int, m moves, later *followUp) *v1alpha1.Problem {
	had, tenant := current.Spec.Device, f.rules.For(c.source.Namespace)
	problem := tenant.CheckDevice(c.Device, had)
	switch limit := f.settings.MaxDedicatedPerNamespace; {
	case problem != nil:
		return problem
	case had != nil && had.Hostname == c.Device.Hostname:
		return nil
	case had == nil && devices >= limit:
		return v1alpha1.Problemf(reasons.TooManyClaims,
			"namespace %s has the %d dedicated proxies that a namespace may have; name a ProxyGroup, "+
				"or ask an administrator to raise --max-dedicated-per-namespace", c.source.Namespace, limit)
	case had == nil && c.defaultApply():
		return needsServerSideApply
	}

	held := f.heldName(c, m.offers)
	if held != nil && held.DefaultGroup && !c.Device.Terms.DefaultGroup {
		return v1alpha1.Problemf(reasons.HostnameTaken,
			"hostname %q keeps its address in the default group; "+
				"ask an administrator to set --ungrouped=group, or to delete VIPService %[1]s", c.Device.Hostname)
	}
	// A place in a group is not given up for a device that lacks what it was wanted for, or that cannot start.
	if held != nil || m.leavesGroup(c.source) {
		problem = cmp.Or(tenant.CheckFunnel(c.Device, had), f.checkClass(c.Device))
	}
	return cmp.Or(problem, f.checkReserved(c, slices.Concat(m.devices, m.offers), later))
}

func (f *facts) checkClass(device *v1alpha1.Device) *v1alpha1.Problem {
	name := cmp.Or(device.ProxyClass, f.settings.DefaultProxyClass)
	switch class := f.classes[name]; {
	case name == "":
		return nil
	case class == nil:
		return v1alpha1.Problemf(reasons.ClassNotFound,
			"ProxyClass %q does not exist, so the object stays in its group; correct %s", name, names.KeyProxyClass)
	case !meta.IsStatusConditionTrue(class.Status.Conditions, tailscale.ConditionClassReady):
		return v1alpha1.Problemf(reasons.ClassInvalid,
			"ProxyClass %q is not ready, so the object stays in its group; ask an administrator to correct it", name)
	default:
		return nil
	}
}

// stop takes a proxy that may not run one step towards its end, and reports whether it is to stay.
//
// A device is always seen released before it is dropped. That is how the finalize
// hook tells the binder's deletions from an accident.
func (f *facts) stop(
	current *v1alpha1.DedicatedProxy, spec v1alpha1.DedicatedProxySpec, givenUp bool, later *followUp,
) (v1alpha1.DedicatedProxySpec, bool) {
	switch {
	case spec.Device == nil:
	case spec.StoppedAt == nil:
		spec.StoppedAt = new(metav1.NewTime(f.now.Truncate(time.Second)))
	case spec.Released:
		return spec, !f.reserve(deviceName(current), spec.Holder, spec.StoppedAt.Time, later)
	case givenUp || !later.waitUntil(spec.StoppedAt.Add(f.settings.AddressRetention)):
		spec.Released = true
		f.reserve(deviceName(current), spec.Holder, f.now, later)
	}
	return spec, true
}

// givenUp reports whether the holder of a stopped proxy has gone, or gone to a group, or its namespace was made anew.
func (f *facts) givenUp(current *v1alpha1.DedicatedProxy, m moves) bool {
	left := current.Status.HolderLeft && current.Status.ObservedGeneration == current.Generation && !f.owner.restored(current)
	holder := f.holderOf(current, current.Spec.Holder)
	return left || m.toGroup.Has(nameOf(holder)) || f.namespaces.replaced(holder.Namespace, holder.NamespaceUID)
}

// dedicatedProxy labels a proxy for the Shards of its device's name, and of the hostnames that its holder is moving to or from.
func (f *facts) dedicatedProxy(
	current *v1alpha1.DedicatedProxy, spec v1alpha1.DedicatedProxySpec, offers []*claim,
) *v1alpha1.DedicatedProxy {
	proxy := &v1alpha1.DedicatedProxy{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "DedicatedProxy"), ObjectMeta: f.owner.recordMeta(proxyName(spec.Holder)), Spec: spec,
	}
	// Metacontroller would add this itself, at the cost of a read and a write.
	proxy.Finalizers = []string{names.DedicatedProxyFinalizer}
	given, _, _ := strings.Cut(current.Status.FQDN, ".")
	hostnames := []string{given, spec.Succeeds}
	if spec.Device != nil {
		hostnames = append(hostnames, spec.Device.Hostname)
	}
	for _, c := range offers {
		if nameOf(c.source) == nameOf(spec.Holder) {
			hostnames = append(hostnames, c.hostname())
		}
	}
	for _, hostname := range hostnames {
		if hostname != "" {
			proxy.Labels[names.SeenBy(names.ShardOf(hostname))] = ""
		}
	}
	return proxy
}
