package binder

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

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
)

// reservation outlives the VIPService or the device that had a hostname, so that
// deleting an object and applying it again, or moving it, does not give the name away.
type reservation struct {
	namespace string
	// holder is a digest of the object's kind and name.
	holder string
	until  time.Time
}

// reservations are stored in one ConfigMap, by hostname. Those that have run out
// are dropped with the next write, so that a settled cluster is not written to.
type reservations struct {
	stored, added map[string]reservation
	// claimed has each hostname that is claimed by the object for which it is reserved.
	claimed      sets.Set[string]
	perNamespace int
}

func readReservations(configMaps webhook.Set[corev1.ConfigMap], claims []*claim, perNamespace int) *reservations {
	r := &reservations{map[string]reservation{}, map[string]reservation{}, sets.New[string](), perNamespace}
	for _, configMap := range configMaps.Sorted() {
		if !strings.HasPrefix(configMap.Name, names.ReservationsPrefix) {
			continue
		}
		for hostname, text := range configMap.Data {
			if fields := strings.Fields(text); len(fields) == 3 {
				until, _ := time.Parse(time.RFC3339, fields[2]) // Anything else has run out.
				if until.After(r.stored[hostname].until) {
					r.stored[hostname] = reservation{fields[0], fields[1], until}
				}
			}
		}
	}
	for _, c := range claims {
		if stored, found := r.stored[c.wantedName()]; found && stored.isFor(c.source) {
			r.claimed.Insert(c.wantedName())
		}
	}
	return r
}

func holderDigest(source v1alpha1.Source) string { return names.Digest(10, source.Kind, source.Name) }

func (r reservation) isFor(source v1alpha1.Source) bool {
	return r.namespace == source.Namespace && r.holder == holderDigest(source)
}

// reserve keeps a hostname for a holder that lost its claim at some time. It reports whether the holder's
// record may go, which is when the reservation is in view: a lagging cache must not show neither.
func (p *planner) reserve(hostname string, holder v1alpha1.Source, since time.Time) (done bool) {
	stored := p.reservations.stored[hostname]
	if stored.isFor(holder) && !stored.until.Before(since.Add(heirsWait)) && stored.until.After(p.now) {
		return true
	}
	p.reservations.added[hostname] = reservation{holder.Namespace, holderDigest(holder), p.now.Add(heirsWait).Truncate(time.Second)}
	// A ConfigMap that is refused, or full, must not hold a deletion up for long.
	return !p.waitUntil(since.Add(reservationPatience))
}

const reservationPatience = 30 * time.Second

// extendReservation covers a move for as long as the old record takes to go, as while the API is down.
func (p *planner) extendReservation(hostname string, holder v1alpha1.Source) {
	if p.reservations.claimed.Has(hostname) {
		p.reserve(hostname, holder, p.now.Add(-heirsWait/2))
	}
}

// checkReserved says why a claim may not have a free hostname yet, or returns nil. The namespace
// of the last holder need not wait, unless that holder itself is coming back.
func (p *planner) checkReserved(c *claim) *v1alpha1.Problem {
	hostname := c.wantedName()
	stored, found := p.reservations.stored[hostname]
	if !found || stored.isFor(c.source) || (stored.namespace == c.source.Namespace && !p.reservations.claimed.Has(hostname)) ||
		!p.waitUntil(stored.until) {
		return nil
	}
	return v1alpha1.Problemf(reasons.HostnameTaken, "hostname %q is reserved for its last holder, in namespace %s, until %s; wait, or choose another",
		hostname, stored.namespace, stored.until.UTC().Format(time.RFC3339))
}

// reservationRecord returns the ConfigMap, if there is anything to put in it.
func (p *planner) reservationRecord() []metav1.Object {
	all := maps.Clone(p.reservations.stored)
	if len(p.reservations.added) > 0 {
		maps.DeleteFunc(all, func(_ string, old reservation) bool { return !old.until.After(p.now) })
	}
	counts := map[string]int{}
	for _, kept := range all {
		counts[kept.namespace]++
	}
	for _, hostname := range slices.Sorted(maps.Keys(p.reservations.added)) {
		next := p.reservations.added[hostname]
		if _, renewed := all[hostname]; renewed || (len(all) < maxReservations && counts[next.namespace] < p.reservations.perNamespace) {
			all[hostname] = next
			counts[next.namespace]++
		}
	}
	if len(all) == 0 {
		return nil
	}
	data := make(map[string]string, len(all))
	for hostname, kept := range all {
		data[hostname] = kept.namespace + " " + kept.holder + " " + kept.until.UTC().Format(time.RFC3339)
	}
	record := p.configMap(names.ReservationsPrefix+p.owner.binderID, data)
	record.Labels[names.LabelReservations] = ""
	return []metav1.Object{record}
}
