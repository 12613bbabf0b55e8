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
	spec.OperatorID = cmp.Or(spec.OperatorID, p.operatorID)
	switch restored := p.owner.restored(current); {
	case spec.Phase == v1alpha1.PhaseBound || spec.WithdrawnAt == nil:
		spec.Phase, spec.WithdrawnAt = v1alpha1.PhaseDraining, new(metav1.NewTime(p.now.Truncate(time.Second)))
		spec.KeepSeconds, spec.Restored = p.keepSeconds(&spec), spec.Restored || restored
		return spec, true
	case restored && spec.KeepSeconds > 0 && !spec.Restored:
		spec.Restored = true
		return spec, true
	case spec.Phase == v1alpha1.PhaseDraining && p.stillDraining(current):
		return spec, true
	}

	if holderLeft(current) {
		spec.KeepSeconds = 0
	}
	if spec.Phase == v1alpha1.PhaseRetained {
		return spec, p.waitUntil(spec.RetainedUntil())
	}
	spec.Phase, spec.FormerGroups = v1alpha1.PhaseRetained, nil
	return spec, spec.KeepSeconds > 0 || (p.reserveRetention(&spec) && p.waitUntil(spec.RetainedUntil()))
}

// keepSeconds returns how long a name is kept if it turns out that its holder still wants it.
func (p *planner) keepSeconds(spec *v1alpha1.VIPServiceSpec) int64 {
	if spec.FQDN == "" {
		return 0 // It has no address yet.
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
		return p.keepSeconds(&current.Spec) > 0
	}
	return current.Spec.KeepSeconds > 0 && (!holderLeft(current) || p.owner.restored(current))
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
