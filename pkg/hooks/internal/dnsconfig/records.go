package dnsconfig

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const (
	// holdersFile says whose each record is. The nameserver does not read it.
	holdersFile = "holders.json"
	maxWarnings = 8
)

// records has the source that each name stands for.
type records struct {
	byName   map[string]source
	warnings []*v1alpha1.Problem
}

// currentHolders reads as empty if the file is missing or damaged.
func currentHolders(o observed) (holders map[string]string) {
	if current := o.Related.ConfigMaps.Get(o.namespace, names.RecordsConfigMap); current != nil {
		_ = json.Unmarshal([]byte(current.Data[holdersFile]), &holders)
	}
	return holders
}

// chooseRecords leaves a name with its holder, and otherwise picks the oldest
// claim, so that no tenant can redirect a name that is in use. A way to the
// tailnet was asked for, and so comes before a direct or unanswered record.
func chooseRecords(sources []source, holders map[string]string) records {
	rank := func(s source) int {
		switch {
		case s.direct || s.unanswered:
			return 2
		case holders[s.fqdn] == s.holder.String():
			return 0
		default:
			return 1
		}
	}
	sources = slices.SortedStableFunc(slices.Values(sources), func(a, b source) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.since.Compare(b.since), strings.Compare(a.holder.String(), b.holder.String()))
	})

	chosen := records{byName: map[string]source{}}
	for _, next := range sources {
		winner, taken := chosen.byName[next.fqdn]
		if !taken {
			chosen.byName[next.fqdn] = next
		} else if warning := shadowed(next, winner); warning != nil && len(chosen.warnings) < maxWarnings {
			chosen.warnings = append(chosen.warnings, warning)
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
	// Strings always marshal.
	recordsText, _ := json.Marshal(file)
	holdersText, _ := json.Marshal(holders)
	return map[string]string{names.RecordsFile: string(recordsText), holdersFile: string(holdersText)}
}
