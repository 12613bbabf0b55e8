package dnsconfig

import (
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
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

// shadowed names a port that is lost with the name. Two ways to one host are common, and otherwise harmless.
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
