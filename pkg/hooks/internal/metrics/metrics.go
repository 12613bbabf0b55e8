// Package metrics exports what the hooks see of the cluster and of the Tailscale API.
package metrics

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Metrics are the collectors of one set of hooks.
type Metrics struct {
	// The default tailnet's series have no label tailnet.
	defaultCalls, namedCalls apiCalls
	inventory                *inventory
	objects                  *objects
}

// New returns the metrics of hooks that have done nothing yet.
func New(now func() time.Time) *Metrics {
	return &Metrics{
		defaultCalls: newAPICalls(),
		namedCalls:   newAPICalls("tailnet"),
		inventory:    &inventory{now: now},
		objects:      &objects{now: now, seen: map[types.UID]sighting{}},
	}
}

// Register adds the collectors to a registry.
func (m *Metrics) Register(registry prometheus.Registerer, health func() map[string]tailnet.Health) error {
	return errors.Join(registry.Register(m.defaultCalls.count), registry.Register(m.defaultCalls.duration), registry.Register(m.namedCalls),
		registry.Register(m.inventory), registry.Register(m.objects), registry.Register(apiHealth{health, m.inventory.now}))
}
