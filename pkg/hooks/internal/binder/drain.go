package binder

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// drain takes a name that has no claim one step towards release, and reports
// whether its VIPService is to stay.
//
// A name is always seen draining before it is dropped. That is how the finalize
// hook tells the Shard's deletions, which release the name, from anyone else's.
func (f *facts) drain(c *contest, budget *budget, later *followUp) (spec v1alpha1.VIPServiceSpec, keep bool) {
	current := c.current
	spec = current.Spec
	spec.Parts = nil
	spec.OperatorID, spec.Holder = cmp.Or(spec.OperatorID, f.view.OperatorID), f.holderOf(current, spec.Holder)
	switch restored := f.owner.restored(current); {
	case spec.Phase == v1alpha1.PhaseBound || spec.WithdrawnAt == nil:
		spec.Phase, spec.WithdrawnAt = v1alpha1.PhaseDraining, new(metav1.NewTime(f.now.Truncate(time.Second)))
		spec.KeepSeconds, spec.Restored = f.keepSeconds(current), spec.Restored || restored
		f.reserveName(current, &spec, later)
		return spec, true
	case restored && spec.KeepSeconds > 0 && !spec.Restored:
		spec.Restored = true
		return spec, true
	case spec.Phase == v1alpha1.PhaseDraining && (!f.reserveName(current, &spec, later) || f.stillDraining(current, later)):
		return spec, true
	}

	// A holder that was renamed keeps the old address until it has the new one.
	if holderLeft(current) && !c.unsettled {
		spec.KeepSeconds = 0
	}
	if spec.Phase == v1alpha1.PhaseDraining {
		spec.Phase, spec.FormerGroups = v1alpha1.PhaseRetained, nil
		// A namespace retains no more names than it may claim.
		return spec, spec.KeepSeconds > 0 || spec.Offer.RetainSeconds > 0 && spec.FQDN != "" &&
			later.waitUntil(spec.RetainedUntil()) && budget.takeOne(retainedOf, spec.Holder.Account())
	}
	if f.namespaces.replaced(spec.Holder.Namespace, spec.Holder.NamespaceUID) {
		return spec, false
	}
	if f.succeeded(&spec) || !later.waitUntil(spec.RetainedUntil()) {
		if current.Spec.KeepSeconds > 0 || f.succeeded(&spec) {
			// The holder goes only now, and the reservation from when the name drained may have run out.
			f.reserve(spec.Offer.Hostname, spec.Holder, f.now.Add(-reservationPatience), later)
		}
		return spec, false
	}
	return spec, true
}

// reserveName reserves a draining name, unless its holder never had it in the tailnet. It reports whether that is done.
func (f *facts) reserveName(current *v1alpha1.VIPService, spec *v1alpha1.VIPServiceSpec, later *followUp) bool {
	return blockedByDevice(current) || f.reserve(spec.Offer.Hostname, spec.Holder, spec.WithdrawnAt.Time, later)
}

// keepSeconds returns how long a name is kept if it turns out that its holder still wants it.
func (f *facts) keepSeconds(current *v1alpha1.VIPService) int64 {
	if current.Spec.FQDN == "" || blockedByDevice(current) {
		return 0 // It has no address.
	}
	return int64(f.settings.AddressRetention.Seconds())
}

// stillDraining waits for the replicas to stop advertising a name, and for its
// VIPService to say what became of the holder.
func (f *facts) stillDraining(current *v1alpha1.VIPService, later *followUp) bool {
	spec := &current.Spec
	advertised := slices.ContainsFunc(spec.Groups(), func(name string) bool {
		return f.groups[name].advert(spec.Offer.Hostname).Advertised
	})
	return (advertised && later.waitUntil(spec.WithdrawnAt.Add(f.settings.DrainTimeout))) ||
		(spec.KeepSeconds > 0 && !statusIsCurrent(current))
}

func statusIsCurrent(service *v1alpha1.VIPService) bool {
	return service.Status.ObservedGeneration == service.Generation && !service.Status.Unwatched
}

func holderLeft(service *v1alpha1.VIPService) bool {
	return service.Status.HolderLeft && statusIsCurrent(service)
}

// awaitsHolder reports whether a name that has no claim is kept for the object that had it.
func (f *facts) awaitsHolder(current *v1alpha1.VIPService) bool {
	if current.Spec.Phase == v1alpha1.PhaseBound {
		return f.keepSeconds(current) > 0
	}
	yields := current.Status.HolderYields && statusIsCurrent(current)
	return current.Spec.KeepSeconds > 0 && ((!holderLeft(current) && !yields) || f.owner.restored(current))
}
