package binder

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// drain takes a name that has no claim one step towards release, and reports
// whether its VIPService is to stay.
//
// A name is always seen draining before it is dropped. That is how the finalize
// hook tells the binder's deletions, which release the name, from anyone else's.
func (p *planner) drain(current *v1alpha1.VIPService) (spec v1alpha1.VIPServiceSpec, keep bool) {
	spec = current.Spec
	spec.Parts = nil
	spec.OperatorID, spec.Holder = cmp.Or(spec.OperatorID, p.operatorID), p.holderOf(current, spec.Holder)
	switch restored := p.owner.restored(current); {
	case spec.Phase == v1alpha1.PhaseBound || spec.WithdrawnAt == nil:
		spec.Phase, spec.WithdrawnAt = v1alpha1.PhaseDraining, new(metav1.NewTime(p.now.Truncate(time.Second)))
		spec.KeepSeconds, spec.Restored = p.keepSeconds(current), spec.Restored || restored
		p.reserveName(current, &spec)
		return spec, true
	case restored && spec.KeepSeconds > 0 && !spec.Restored:
		spec.Restored = true
		return spec, true
	case spec.Phase == v1alpha1.PhaseDraining && (!p.reserveName(current, &spec) || p.stillDraining(current)):
		return spec, true
	}

	// A holder that was renamed keeps the old address until it has the new one.
	if holderLeft(current) && !p.moves.unsettled.Has(spec.Holder.UID) {
		spec.KeepSeconds = 0
	}
	if spec.Phase == v1alpha1.PhaseDraining {
		spec.Phase, spec.FormerGroups = v1alpha1.PhaseRetained, nil
		return spec, spec.KeepSeconds > 0 || (p.reserveRetention(&spec) && p.waitUntil(spec.RetainedUntil()))
	}
	if p.namespaces.replaced(spec.Holder.Namespace, spec.Holder.NamespaceUID) {
		return spec, false
	}
	if p.makesWayForDevice(&spec) || !p.waitUntil(spec.RetainedUntil()) {
		if current.Spec.KeepSeconds > 0 || p.makesWayForDevice(&spec) {
			// The holder goes only now, and the reservation from when the name drained may have run out.
			p.reserve(spec.Offer.Hostname, spec.Holder, p.now.Add(-reservationPatience))
		}
		return spec, false
	}
	return spec, true
}

// reserveName reserves a draining name, unless its holder never had it in the tailnet. It reports whether that is done.
func (p *planner) reserveName(current *v1alpha1.VIPService, spec *v1alpha1.VIPServiceSpec) bool {
	return blockedByDevice(current) || p.reserve(spec.Offer.Hostname, spec.Holder, spec.WithdrawnAt.Time)
}

// makesWayForDevice reports whether the holder of a retained name has been granted a device of that name.
func (p *planner) makesWayForDevice(spec *v1alpha1.VIPServiceSpec) bool {
	return p.moves.toDevice[nameOf(spec.Holder)] == spec.Offer.Hostname
}

// keepSeconds returns how long a name is kept if it turns out that its holder still wants it.
func (p *planner) keepSeconds(current *v1alpha1.VIPService) int64 {
	if current.Spec.FQDN == "" || blockedByDevice(current) {
		return 0 // It has no address.
	}
	return int64(p.settings.AddressRetention.Seconds())
}

// stillDraining waits for the replicas to stop advertising a name, and for its
// VIPService to say what became of the holder.
func (p *planner) stillDraining(current *v1alpha1.VIPService) bool {
	spec := &current.Spec
	advertised := slices.ContainsFunc(spec.Groups(), func(name string) bool {
		return p.groups[name].advertises(spec.Offer.Hostname)
	})
	return (advertised && p.waitUntil(spec.WithdrawnAt.Add(p.settings.DrainTimeout))) ||
		(spec.KeepSeconds > 0 && !statusIsCurrent(current))
}

func statusIsCurrent(service *v1alpha1.VIPService) bool {
	return service.Status.ObservedGeneration == service.Generation
}

func holderLeft(service *v1alpha1.VIPService) bool {
	return service.Status.HolderLeft && statusIsCurrent(service)
}

// awaitsHolder reports whether a name that has no claim is kept for the object that had it.
func (p *planner) awaitsHolder(current *v1alpha1.VIPService) bool {
	if current.Spec.Phase == v1alpha1.PhaseBound {
		return p.keepSeconds(current) > 0
	}
	yields := current.Status.HolderYields && statusIsCurrent(current)
	return current.Spec.KeepSeconds > 0 && ((!holderLeft(current) && !yields) || p.owner.restored(current))
}

// waitUntil reports whether a deadline is still ahead, and asks to be called then.
func (p *planner) waitUntil(deadline time.Time) bool {
	ahead := p.now.Before(deadline)
	if ahead {
		p.response.ResyncWithin(deadline.Sub(p.now))
	}
	return ahead
}

// reserveRetention reports whether a drained name is to be kept. A namespace
// keeps no more names than it may claim.
func (p *planner) reserveRetention(spec *v1alpha1.VIPServiceSpec) bool {
	namespace := spec.Holder.Namespace
	if spec.Offer.RetainSeconds == 0 || spec.FQDN == "" || p.retained[namespace] >= p.settings.MaxClaimsPerNamespace {
		return false
	}
	p.retained[namespace]++
	return true
}

func countRetained(services webhook.Set[v1alpha1.VIPService]) map[string]int {
	counts := map[string]int{}
	for _, service := range services {
		if service.Spec.Phase == v1alpha1.PhaseRetained {
			counts[service.Spec.Holder.Namespace]++
		}
	}
	return counts
}
