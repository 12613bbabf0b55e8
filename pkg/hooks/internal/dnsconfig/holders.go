package dnsconfig

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

const (
	// absentFile says whose a record is again if that holder comes back. The nameserver does not read it.
	absentFile = "absent.json"
	// absenceAllowed covers a proxy's restart or its move to another Node.
	absenceAllowed = 10 * time.Minute
)

// holding is who had each name in the last answer.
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
//  3. Within that namespace, a way to the tailnet was asked for, and so comes before the exposed Service itself.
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
