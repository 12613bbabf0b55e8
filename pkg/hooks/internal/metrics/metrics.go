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
	apiCalls    *prometheus.CounterVec
	apiDuration *prometheus.HistogramVec
	inventory   *inventory
	objects     *objects
}

// New returns the metrics of hooks that have done nothing yet.
func New(now func() time.Time) *Metrics {
	return &Metrics{
		apiCalls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "tailsyncer_api_calls_total",
			Help: "Calls to the Tailscale API, by result.",
		}, []string{"operation", "result"}),
		apiDuration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "tailsyncer_api_duration_seconds",
			Help:    "Time taken by calls to the Tailscale API, waiting included.",
			Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 20},
		}, []string{"operation"}),
		inventory: &inventory{now: now},
		objects:   &objects{now: now, seen: map[types.UID]sighting{}},
	}
}

// Register adds the collectors to a registry.
func (m *Metrics) Register(registry prometheus.Registerer, health func() tailnet.Health) error {
	return errors.Join(registry.Register(m.apiCalls), registry.Register(m.apiDuration),
		registry.Register(m.inventory), registry.Register(m.objects), registry.Register(apiHealth{health, m.inventory.now}))
}

// ObserveAPI counts a call to the Tailscale API.
func (m *Metrics) ObserveAPI(operation tailnet.Operation, result tailnet.Result, took time.Duration) {
	m.apiCalls.WithLabelValues(string(operation), string(result)).Inc()
	m.apiDuration.WithLabelValues(string(operation)).Observe(took.Seconds())
}
