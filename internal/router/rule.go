package router

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

type rule struct {
	routing.Rule
	// prefixSegments is how many segments a prefix rewrite replaces.
	prefixSegments int
	timeout        time.Duration
	// backends leave out those of weight zero.
	backends    []backend
	totalWeight int64
}

type backend struct {
	// address is empty if the backend's share of the requests gets an error.
	address  string
	weight   int64
	protocol routing.Protocol
	// filters begin with the rule's.
	filters []routing.Filter
}

// newRule returns a rule even with an error. A bad backend fails only its own share of the requests.
func newRule(source routing.Rule) (*rule, error) {
	r := &rule{Rule: source, prefixSegments: len(splitPath(decodePath(source.Match.Path)))}
	// A request has one exchange with a backend, so the shorter bound is the one that counts.
	for _, millis := range []int64{source.TimeoutMillis, source.BackendTimeoutMillis} {
		if timeout := time.Duration(millis) * time.Millisecond; timeout > 0 && (r.timeout == 0 || timeout < r.timeout) {
			r.timeout = timeout
		}
	}
	var faults []error
	for i, given := range source.Backends {
		if given.Weight <= 0 {
			continue
		}
		b := backend{weight: int64(given.Weight), protocol: given.Protocol, filters: source.Filters}
		if err := cmp.Or(checkAddress(given), checkFilters(given.Filters)); err != nil {
			faults = append(faults, fmt.Errorf("backend %d: %w", i, err))
		} else if b.filters = slices.Concat(source.Filters, given.Filters); given.Host != "" {
			b.address = net.JoinHostPort(given.Host, strconv.Itoa(int(given.Port)))
		}
		r.backends, r.totalWeight = append(r.backends, b), r.totalWeight+b.weight
	}
	r.Backends = nil
	return r, errors.Join(faults...)
}

func checkAddress(b routing.Backend) error {
	switch {
	case b.Host != "" && (b.Port < 1 || b.Port > math.MaxUint16):
		return fmt.Errorf("%d is not a port", b.Port)
	case b.Protocol != "" && b.Protocol != routing.H2C && b.Protocol != routing.HTTPS:
		return fmt.Errorf("the protocol %q is not known", b.Protocol)
	}
	return nil
}

// pick chooses a backend by weight. For a rule that has none, the result has the rule's filters and no address.
func (r *rule) pick() *backend {
	if len(r.backends) == 0 {
		return &backend{filters: r.Filters}
	}
	i := 0
	for draw := rand.Int64N(r.totalWeight); draw >= r.backends[i].weight; i++ {
		draw -= r.backends[i].weight
	}
	return &r.backends[i]
}
