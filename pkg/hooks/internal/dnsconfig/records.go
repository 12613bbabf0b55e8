package dnsconfig

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const maxWarnings = 8

// records has the source that each name stands for.
type records struct {
	byName   map[string]source
	absent   map[string]absence
	warnings []*v1alpha1.Problem
}

// chooseRecords gives each name to one of its sources, so that no tenant can redirect a name that is in use.
func chooseRecords(sources []source, current holding, now time.Time) records {
	rivals := map[string][]source{}
	for _, next := range sources {
		rivals[next.fqdn] = append(rivals[next.fqdn], next)
	}
	chosen := records{byName: map[string]source{}, absent: map[string]absence{}}
	for _, fqdn := range slices.Sorted(maps.Keys(rivals)) {
		winner, absent := current.choose(fqdn, rivals[fqdn], now)
		if absent != nil {
			chosen.absent[fqdn] = *absent
		}
		// A source that never had an address must not become the holder.
		if winner.state() == addressless && current.holders[fqdn] != winner.holder.String() {
			continue
		}
		chosen.byName[fqdn] = winner
		if !names.UnderTSNet(fqdn) && len(chosen.warnings) < maxWarnings {
			chosen.warnings = append(chosen.warnings, v1alpha1.Problemf(reasons.RecordNotServed,
				"%s, of %s, does not resolve: the nameserver answers only for names under ts.net; use the Service's name", fqdn, winner.holder))
		}
		for _, loser := range rivals[fqdn] {
			if warning := shadowed(loser, winner); warning != nil && len(chosen.warnings) < maxWarnings {
				chosen.warnings = append(chosen.warnings, warning)
			}
		}
	}
	return chosen
}

// shadowed warns of a port that the losing source has and the winner lacks. Two routes to one host are otherwise harmless.
func shadowed(loser, winner source) *v1alpha1.Problem {
	for _, port := range loser.ports {
		same := func(other v1alpha1.EgressPort) bool {
			return other.Number == port.Number && other.Protocol == port.Protocol
		}
		if winner.ports != nil && !slices.ContainsFunc(winner.ports, same) {
			return v1alpha1.Problemf(reasons.RecordShadowed, "%s resolves to %s, which lacks port %d/%s of %s; add the port to the first",
				winner.fqdn, winner.holder, port.Number, port.Protocol, loser.holder)
		}
	}
	return nil
}

// recordsFile is what the nameserver reads. It exits on any other version.
type recordsFile struct {
	Version string              `json:"version"`
	IP4     map[string][]string `json:"ip4"`
	IP6     map[string][]string `json:"ip6,omitempty"`
}

func (r records) files() map[string]string {
	file := recordsFile{Version: "v1alpha1", IP4: map[string][]string{}, IP6: map[string][]string{}}
	holders := map[string]string{}
	for fqdn, from := range r.byName {
		holders[fqdn] = from.holder.String()
		for _, text := range from.addresses {
			switch address, _ := netip.ParseAddr(text); {
			case address.Is4():
				file.IP4[fqdn] = append(file.IP4[fqdn], text)
			case address.Is6():
				file.IP6[fqdn] = append(file.IP6[fqdn], text)
			}
		}
	}
	// Strings and times always marshal.
	recordsText, _ := json.Marshal(file)
	holdersText, _ := json.Marshal(holders)
	files := map[string]string{names.RecordsFile: string(recordsText), names.HoldersFile: string(holdersText)}
	if len(r.absent) > 0 {
		absentText, _ := json.Marshal(r.absent)
		files[absentFile] = string(absentText)
	}
	return files
}

const (
	// absentFile lists the former holders that get their records back if they work again soon. The nameserver does not read it.
	absentFile = "absent.json"
	// absenceAllowed covers a proxy's restart or its move to another Node.
	absenceAllowed = 10 * time.Minute
)

// holding says which source had each name in the last answer.
type holding struct {
	holders map[string]string
	absent  map[string]absence
}

// absence is a holder that has stopped working, and whose name another namespace serves meanwhile.
type absence struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// currentHolding reads a file that is missing or damaged as empty.
func currentHolding(o observed) (current holding) {
	if configMap := o.Related.ConfigMaps.Get(o.namespace, names.RecordsConfigMap); configMap != nil {
		_ = json.Unmarshal([]byte(configMap.Data[names.HoldersFile]), &current.holders)
		_ = json.Unmarshal([]byte(configMap.Data[absentFile]), &current.absent)
	}
	return current
}

// choose picks one of the sources of a name, and says who is absent, if anyone.
//
//  1. Only the sources in the best state count, so none hides one that works.
//  2. The namespace that has the name keeps it, or gets it back after a short absence. Otherwise it goes to the namespace
//     that exposes the name, or else has the oldest source.
//  3. Within that namespace, an egress proxy comes before the exposed Service itself, since someone asked for that route.
func (h holding) choose(fqdn string, sources []source, now time.Time) (source, *absence) {
	incumbent := absence{Holder: h.holders[fqdn], Until: now.Add(absenceAllowed).UTC().Truncate(time.Second)}
	holder := incumbent.Holder
	if absent := h.absent[fqdn]; now.Before(absent.Until) && slices.ContainsFunc(sources, isIn(namespaceOf(absent.Holder))) {
		incumbent = absent
	}

	best := slices.MaxFunc(sources, func(a, b source) int { return cmp.Compare(a.state(), b.state()) }).state()
	fit := slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return s.state() < best })
	slices.SortFunc(fit, func(a, b source) int {
		return cmp.Or(
			first(a, b, isIn(namespaceOf(incumbent.Holder))),
			first(a, b, isIn(namespaceOf(holder))),
			first(a, b, func(s source) bool { return s.direct }),
			a.since.Compare(b.since),
			strings.Compare(a.holder.String(), b.holder.String()))
	})
	isNeighbour := isIn(fit[0].holder.Namespace)
	winner := slices.MinFunc(fit, func(a, b source) int {
		return cmp.Or(
			first(a, b, isNeighbour),
			first(a, b, func(s source) bool { return !s.direct }),
			first(a, b, func(s source) bool { return s.holder.String() == holder }))
	})

	if home := isIn(namespaceOf(incumbent.Holder)); !home(winner) && slices.ContainsFunc(sources, home) {
		return winner, &incumbent
	}
	return winner, nil
}

// first orders a source that passes a test before one that does not.
func first(a, b source, test func(source) bool) int {
	switch {
	case test(a) == test(b):
		return 0
	case test(a):
		return -1
	default:
		return 1
	}
}

func isIn(namespace string) func(source) bool {
	return func(s source) bool { return s.holder.Namespace == namespace }
}

// namespaceOf reads a holder such as "Service shop/db".
func namespaceOf(holder string) string {
	_, path, _ := strings.Cut(holder, " ")
	namespace, _, _ := strings.Cut(path, "/")
	return namespace
}
