package binder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/quota"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// bindDevices adds a DedicatedProxy for each claim of a device, and for each device
// that is kept without one. It returns the hostname of each source that is granted one.
func (p *planner) bindDevices(claims []*claim) (granted map[objectName]string) {
	counts := map[string]int{}
	for _, proxy := range p.observed.DedicatedProxies {
		if proxy.Spec.Device != nil {
			counts[proxy.Spec.Holder.Namespace]++
		}
	}
	claimed := sets.New[string]()
	for _, c := range claims {
		name := proxyName(c.source)
		current := cmp.Or(p.observed.DedicatedProxies[name], &v1alpha1.DedicatedProxy{})
		// Nothing can change a terminating child, and an earlier namespace's device
		// is not this one's. The claim waits for either to go.
		if current.DeletionTimestamp != nil || (current.Spec.Device != nil && !sameNamespace(p.holderOf(current, current.Spec.Holder), c.source)) {
			continue
		}
		claimed.Insert(name)
		refusal := p.refuseDevice(current, c, counts[c.source.Namespace])
		if refusal == nil && !c.Leaving {
			mak.Set(&granted, nameOf(c.source), c.Device.Hostname)
		}
		if refusal == nil && current.Spec.Device == nil {
			counts[c.source.Namespace]++
		}
		if spec, keep := p.claimedSpec(current, c, cmp.Or(refusal, p.awaitGroup(current, c))); keep {
			p.addProxy(name, spec)
		}
	}

	for _, current := range p.observed.DedicatedProxies.Sorted() {
		switch {
		case claimed.Has(current.Name) || current.Spec.Device == nil:
		case current.DeletionTimestamp != nil:
			p.extendReservation(deviceName(current), current.Spec.Holder)
		default:
			spec := current.Spec
			spec.Holder, spec.Problem, spec.Restored = p.holderOf(current, spec.Holder), nil, spec.Restored || p.owner.restored(current)
			if spec, keep := p.stop(current, spec, p.givenUp(current)); keep {
				p.addProxy(current.Name, spec)
			}
		}
	}
	return granted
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

// claimedSpec returns the spec that serves a claim, or that gives its refusal.
func (p *planner) claimedSpec(current *v1alpha1.DedicatedProxy, c *claim, refusal *v1alpha1.Problem) (v1alpha1.DedicatedProxySpec, bool) {
	spec, tenant := current.Spec, p.rules.For(c.source.Namespace)
	// A restored Exposure still has the old UID. Only a source with a new one is back.
	spec.Restored = (spec.Restored || p.owner.restored(current)) && spec.Holder.UID == c.source.UID
	spec.Holder, spec.Since, spec.Problem, spec.Unmatched = c.source, c.Since, refusal, tenant.Unmatched
	spec.CertificateLimit = p.limited[quota.OfDevice(current)]
	if refusal != nil {
		return p.stop(current, spec, false)
	}

	if spec.Device != nil && spec.Device.Hostname != c.Device.Hostname {
		p.reserve(deviceName(current), c.source, p.now)
	}
	spec.Device, spec.StoppedAt, spec.Released = new(*c.Device), nil, false
	spec.Private = c.Device.EgressTarget() != "" && p.rules.LimitEgress()
	if denied := tenant.CheckFunnel(c.Device, current.Spec.Device); denied != nil {
		spec.Device.Funnel, spec.Problem = false, v1alpha1.Problemf(denied.Reason, "%s. Meanwhile it is served on the tailnet only", denied.Message)
	}
	return spec, true
}

// refuseDevice says why a claim is not granted, in a namespace that has a number of devices so far.
func (p *planner) refuseDevice(current *v1alpha1.DedicatedProxy, c *claim, devices int) *v1alpha1.Problem {
	had, tenant := current.Spec.Device, p.rules.For(c.source.Namespace)
	problem := tenant.CheckDevice(c.Device, had)
	switch limit := p.settings.MaxDedicatedPerNamespace; {
	case problem != nil:
		return problem
	case had != nil && had.Hostname == c.Device.Hostname:
		return nil
	case had == nil && devices >= limit:
		return v1alpha1.Problemf(reasons.TooManyClaims,
			"namespace %s has the %d dedicated proxies that a namespace may have; name a ProxyGroup, "+
				"or ask an administrator to raise --max-dedicated-per-namespace", c.source.Namespace, limit)
	case had == nil && c.defaultApply:
		return needsServerSideApply
	}

	service := p.heldBy(c)
	if service != nil && service.Spec.Offer.Terms.DefaultGroup && !c.Device.Terms.DefaultGroup {
		return v1alpha1.Problemf(reasons.HostnameTaken,
			"hostname %q keeps its address in the default group; ask an administrator to set --ungrouped=group, or to delete VIPService %[1]s", service.Name)
	}
	// A place in a group is not given up for a device that lacks what it was wanted for, or that cannot start.
	if service != nil || p.moves.leavingGroup.Has(c.source.UID) {
		problem = cmp.Or(tenant.CheckFunnel(c.Device, had), p.checkClass(c.Device))
	}
	return cmp.Or(problem, p.checkReserved(c))
}

// heldBy returns the VIPService in which a source has the name that it wants for its device, or nil.
func (p *planner) heldBy(c *claim) *v1alpha1.VIPService {
	if service := p.observed.VIPServices[c.Device.Hostname]; service != nil && nameOf(service.Spec.Holder) == nameOf(c.source) {
		return service
	}
	return nil
}

func (p *planner) awaitGroup(current *v1alpha1.DedicatedProxy, c *claim) *v1alpha1.Problem {
	if current.Spec.Runs() || p.heldBy(c) == nil {
		return nil
	}
	return v1alpha1.Problemf(reasons.AwaitingMove, "waiting for the group to give up hostname %q", c.Device.Hostname)
}

func (p *planner) checkClass(device *v1alpha1.Device) *v1alpha1.Problem {
	name := cmp.Or(device.ProxyClass, p.settings.DefaultProxyClass)
	switch class := p.classes[name]; {
	case name == "":
		return nil
	case class == nil:
		return v1alpha1.Problemf(reasons.ClassNotFound, "ProxyClass %q does not exist, so the object stays in its group; correct %s", name, names.KeyProxyClass)
	case !meta.IsStatusConditionTrue(class.Status.Conditions, tailscale.ConditionClassReady):
		return v1alpha1.Problemf(reasons.ClassInvalid, "ProxyClass %q is not ready, so the object stays in its group; ask an administrator to correct it", name)
	default:
		return nil
	}
}

// stop takes a proxy that may not run one step towards its end, and reports whether it is to stay.
//
// A device is always seen released before it is dropped. That is how the finalize
// hook tells the binder's deletions from an accident.
func (p *planner) stop(current *v1alpha1.DedicatedProxy, spec v1alpha1.DedicatedProxySpec, givenUp bool) (v1alpha1.DedicatedProxySpec, bool) {
	switch {
	case spec.Device == nil:
	case spec.StoppedAt == nil:
		spec.StoppedAt = new(metav1.NewTime(p.now.Truncate(time.Second)))
	case spec.Released:
		return spec, !p.reserve(deviceName(current), spec.Holder, spec.StoppedAt.Time)
	case givenUp || !p.waitUntil(spec.StoppedAt.Add(p.settings.AddressRetention)):
		spec.Released = true
		p.reserve(deviceName(current), spec.Holder, p.now)
	}
	return spec, true
}

// givenUp reports whether the holder of a stopped proxy has gone, or gone to a group, or its namespace was made anew.
func (p *planner) givenUp(current *v1alpha1.DedicatedProxy) bool {
	left := current.Status.HolderLeft && current.Status.ObservedGeneration == current.Generation && !p.owner.restored(current)
	holder := p.holderOf(current, current.Spec.Holder)
	return left || p.moves.toGroup.Has(nameOf(holder)) || p.namespaces.replaced(holder.Namespace, holder.NamespaceUID)
}

func (p *planner) addProxy(name string, spec v1alpha1.DedicatedProxySpec) {
	proxy := &v1alpha1.DedicatedProxy{TypeMeta: dedicatedProxyType, ObjectMeta: p.owner.childMeta(name), Spec: spec}
	// Metacontroller would add this itself, at the cost of a read and a write.
	proxy.Finalizers = []string{names.DedicatedProxyFinalizer}
	p.response.Children = append(p.response.Children, proxy)
	// A proxy that someone deleted is made again here, and its device still has the name.
	if spec.Device != nil && p.observed.DedicatedProxies[name] == nil {
		p.moves.devices[spec.Device.Hostname] = proxy
	}
}

var dedicatedProxyType = webhook.TypeMeta(v1alpha1.GroupVersion, "DedicatedProxy")
