package binder

import (
	"slices"
	"strings"

	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// restorations lists the VIPServices that someone else is deleting, and those of
// an earlier list that are not back yet. Such a VIPService goes, without releasing
// its name, only once it is listed: its claim could vanish before it is made
// again, and then nothing else would know of the Tailscale Service.
func (p *planner) restorations(earlier []v1alpha1.Restoration) []v1alpha1.Restoration {
	var list []v1alpha1.Restoration
	for _, record := range earlier {
		if p.observed.VIPServices[record.Hostname] == nil {
			list = append(list, record)
		}
	}
	for name, service := range p.observed.VIPServices {
		if spec := &service.Spec; service.NeedsRestoring() {
			list = append(list, v1alpha1.Restoration{
				Hostname: name, FQDN: spec.FQDN, Tailnet: spec.Tailnet, Holder: p.holderOf(service, spec.Holder),
				RetainSeconds: spec.Offer.RetainSeconds, Restored: spec.Restored || p.owner.restored(service),
			})
		}
	}
	slices.SortFunc(list, func(a, b v1alpha1.Restoration) int { return strings.Compare(a.Hostname, b.Hostname) })
	return list
}

// remade returns a stand-in for each listed VIPService that has gone.
func remade(restoring []v1alpha1.Restoration, observed webhook.Set[v1alpha1.VIPService]) (standIns webhook.Set[v1alpha1.VIPService]) {
	for _, record := range restoring {
		if observed[record.Hostname] == nil {
			mak.Set(&standIns, record.Hostname, fromRecord(record))
		}
	}
	return standIns
}

// fromRecord stands in for a VIPService of which only a record is left.
func fromRecord(record v1alpha1.Restoration) *v1alpha1.VIPService {
	return &v1alpha1.VIPService{Spec: v1alpha1.VIPServiceSpec{
		Phase:    v1alpha1.PhaseBound,
		Holder:   record.Holder,
		FQDN:     record.FQDN,
		Tailnet:  record.Tailnet,
		Offer:    v1alpha1.Offer{Hostname: record.Hostname, RetainSeconds: record.RetainSeconds},
		Restored: record.Restored, Inherited: true,
	}}
}
