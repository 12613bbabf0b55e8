package binder

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// heirsWait is how long a hostname that was given up is reserved for its namespace.
	heirsWait = 10 * time.Minute
	// maxReservations keeps their ConfigMap under 1 MiB, with the longest names.
	maxReservations = 6000
	// reservationPatience is how long a ConfigMap that is refused, or full, may hold a deletion up.
	reservationPatience = 30 * time.Second
)

// reservation outlives the VIPService or the device that had a hostname, so that
// deleting an object and applying it again, or moving it, does not give the name away.
type reservation struct {
	Namespace string `json:"namespace"`
	// Holder is a digest of the object's kind and name.
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// reservations are by hostname. The Binder stores them in one ConfigMap, and drops those that have
// run out only with the next write, so that a settled cluster is not written to.
type reservations map[string]reservation

func readReservations(configMaps webhook.Set[corev1.ConfigMap]) reservations {
	stored := reservations{}
	for _, configMap := range configMaps.Sorted() {
		if !strings.HasPrefix(configMap.Name, names.ReservationsPrefix) {
			continue
		}
		for hostname, text := range configMap.Data {
			if fields := strings.Fields(text); len(fields) == 3 {
				until, _ := time.Parse(time.RFC3339, fields[2]) // Anything else has run out.
				if until.After(stored[hostname].Until) {
					stored[hostname] = reservation{fields[0], fields[1], until.UTC()}
				}
			}
		}
	}
	return stored
}

func holderDigest(source v1alpha1.Source) string { return names.Digest(10, source.Kind, source.Name) }

func (r reservation) isFor(source v1alpha1.Source) bool {
	return r.Namespace == source.Account() && r.Holder == holderDigest(source)
}

// reservationOf also knows a reservation that a Shard has asked for and not yet seen stored.
func (f *facts) reservationOf(hostname string) (reservation, bool) {
	if asked, found := f.reserving[hostname]; found {
		return asked, true
	}
	stored, found := f.reservations[hostname]
	return stored, found
}

// reserve keeps a hostname for a holder that lost its claim at some time. It reports whether the holder's
// record may go, which is when the reservation is in view: a lagging cache must not show neither.
func (f *facts) reserve(hostname string, holder v1alpha1.Source, since time.Time, later *followUp) (done bool) {
	stored := f.reservations[hostname]
	if stored.isFor(holder) && !stored.Until.Before(since.Add(heirsWait)) && stored.Until.After(f.now) {
		return true
	}
	later.reserve[hostname] = reservation{holder.Account(), holderDigest(holder), f.now.Add(heirsWait).Truncate(time.Second).UTC()}
	return !later.waitUntil(since.Add(reservationPatience))
}

// carryReservations asks again for the reservations of earlier syncs that are not stored yet. The record that needed one may have gone.
func (f *followUp) carryReservations(asked, stored reservations) {
	for hostname, wanted := range asked {
		if _, renewed := f.reserve[hostname]; !renewed && stored[hostname].Until.Before(wanted.Until) &&
			f.waitUntil(wanted.Until.Add(reservationPatience-heirsWait)) {
			f.reserve[hostname] = wanted
		}
	}
}

// comingBack reports whether the object for which a hostname is reserved claims it, in a group or for a device.
func (f *facts) comingBack(hostname string, claims []*claim) bool {
	reserved, _ := f.reservationOf(hostname)
	for _, proxy := range f.records.DedicatedProxies {
		if proxy.Spec.Succeeds == hostname && reserved.isFor(proxy.Spec.Holder) {
			return true
		}
	}
	return slices.ContainsFunc(claims, func(c *claim) bool { return c.wantedName() == hostname && reserved.isFor(c.source) })
}

// extendReservation covers a move for as long as the old record takes to go, as while the API is down.
func (f *facts) extendReservation(hostname string, holder v1alpha1.Source, claims []*claim, later *followUp) {
	if f.comingBack(hostname, claims) {
		f.reserve(hostname, holder, f.now.Add(-heirsWait/2), later)
	}
}

// renewForMoves covers the end of a move to a device, given the claims that a Shard is only shown. The reservation may have run
// out during an outage, and the Binder grants the device only once the source has heard that its VIPService has gone.
func (f *facts) renewForMoves(others []*claim, later *followUp) {
	for _, c := range others {
		hostname := c.wantedName()
		reserved, _ := f.reservationOf(hostname)
		service := f.records.VIPServices[hostname]
		if !c.FromGroup || !reserved.isFor(c.source) || service != nil && service.Spec.Phase != v1alpha1.PhaseUnbound {
			continue
		}
		f.reserve(hostname, c.source, f.now.Add(-heirsWait/2), later)
		if renewed, asked := later.reserve[hostname]; asked {
			mak.Set(&f.reserving, hostname, renewed)
		}
	}
}

// checkReserved says why a claim may not have a free hostname yet, or returns nil. The namespace
// of the last holder need not wait, unless that holder itself is among the rivals.
func (f *facts) checkReserved(c *claim, rivals []*claim, later *followUp) *v1alpha1.Problem {
	hostname := c.wantedName()
	reserved, found := f.reservationOf(hostname)
	if !found || reserved.isFor(c.source) || (reserved.Namespace == c.source.Account() && !f.comingBack(hostname, rivals)) ||
		!later.waitUntil(reserved.Until) {
		return nil
	}
	return v1alpha1.Problemf(reasons.HostnameTaken,
		"hostname %q is reserved for its last holder, in namespace %s, until %s; wait, or choose another",
		hostname, reserved.Namespace, reserved.Until.Format(time.RFC3339))
}

// reservationRecord returns the ConfigMap with what the Binder and the Shards ask for, if there is anything to put in it.
func (f *facts) reservationRecord(later *followUp, shards tallies) []metav1.Object {
	added := maps.Clone(later.reserve)
	for _, t := range shards {
		for hostname, asked := range t.Reserve {
			if !asked.Until.Before(f.reservations[hostname].Until) {
				added[hostname] = asked
			}
		}
	}
	all := maps.Clone(f.reservations)
	if len(added) > 0 {
		maps.DeleteFunc(all, func(_ string, old reservation) bool { return !old.Until.After(f.now) })
	}
	counts := map[string]int{}
	for _, kept := range all {
		counts[kept.Namespace]++
	}
	for _, hostname := range slices.Sorted(maps.Keys(added)) {
		next := added[hostname]
		if _, renewed := all[hostname]; renewed || (len(all) < maxReservations && counts[next.Namespace] < f.settings.MaxClaimsPerNamespace) {
			all[hostname] = next
			counts[next.Namespace]++
		}
	}
	if len(all) == 0 {
		return nil
	}
	data := make(map[string]string, len(all))
	for hostname, kept := range all {
		data[hostname] = kept.Namespace + " " + kept.Holder + " " + kept.Until.Format(time.RFC3339)
	}
	record := f.configMap(names.ReservationsPrefix+f.owner.id, data)
	record.Labels[names.LabelReservations] = ""
	return []metav1.Object{record}
}
