package binder

import (
	"cmp"
	"slices"
	"strings"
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
func (p *planner) drain(spec v1alpha1.VIPServiceSpec, denied bool) (next v1alpha1.VIPServiceSpec, keep bool) {
	if spec.Phase == v1alpha1.PhaseBound || spec.WithdrawnAt == nil {
		spec.Phase, spec.WithdrawnAt = v1alpha1.PhaseDraining, new(metav1.NewTime(p.now.Truncate(time.Second)))
		spec.OperatorID = cmp.Or(spec.OperatorID, p.operatorID)
		return spec, true
	}

	if spec.Phase == v1alpha1.PhaseDraining {
		advertised := slices.ContainsFunc(spec.Groups(), func(name string) bool {
			return p.groups[name].advertises(spec.Offer.Hostname)
		})
		if advertised && p.waitUntil(spec.WithdrawnAt.Add(p.settings.DrainTimeout)) {
			return spec, true
		}
		if denied || !p.reserveRetention(&spec) {
			return spec, false
		}
		spec.Phase, spec.FormerGroups = v1alpha1.PhaseRetained, nil
	}
	return spec, p.waitUntil(spec.RetainedUntil())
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

// restorations lists the bound VIPServices that someone else is deleting, and
// those of an earlier list that are not back yet. Such a VIPService goes, without
// releasing its name, only once it is listed: its claim could vanish before it
// is made again, and then nothing else would know of the Tailscale Service.
func restorations(earlier []v1alpha1.Restoration, services webhook.Set[v1alpha1.VIPService]) []v1alpha1.Restoration {
	var list []v1alpha1.Restoration
	for _, record := range earlier {
		if services[record.Hostname] == nil {
			list = append(list, record)
		}
	}
	for name, service := range services {
		if service.NeedsRestoring() {
			list = append(list, v1alpha1.Restoration{Hostname: name, FQDN: service.Spec.FQDN, Holder: service.Spec.Holder})
		}
	}
	slices.SortFunc(list, func(a, b v1alpha1.Restoration) int { return strings.Compare(a.Hostname, b.Hostname) })
	return list
}

// restored stands in for a VIPService of which only a record is left.
func restored(record v1alpha1.Restoration) *v1alpha1.VIPService {
	return &v1alpha1.VIPService{Spec: v1alpha1.VIPServiceSpec{
		Phase:  v1alpha1.PhaseBound,
		Holder: record.Holder,
		FQDN:   record.FQDN,
		Offer:  v1alpha1.Offer{Hostname: record.Hostname},
	}}
}
