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

// apiCalls counts and times calls to the Tailscale API.
type apiCalls struct {
	count    *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

func newAPICalls(moreLabels ...string) apiCalls {
	return apiCalls{
		count: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "tailsyncer_api_calls_total",
			Help: "Calls to the Tailscale API, by result.",
		}, append([]string{"operation", "result"}, moreLabels...)),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "tailsyncer_api_duration_seconds",
			Help:    "Time taken by calls to the Tailscale API, waiting included.",
			Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 20},
		}, append([]string{"operation"}, moreLabels...)),
	}
}

// Describe describes nothing, since a registry would refuse one name with two sets of labels.
func (apiCalls) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (a apiCalls) Collect(samples chan<- prometheus.Metric) {
	a.count.Collect(samples)
	a.duration.Collect(samples)
}

// ObserveAPI counts a call to the API of a Tailnet, or of the default tailnet if the name is empty.
func (m *Metrics) ObserveAPI(name string, operation tailnet.Operation, result tailnet.Result, took time.Duration) {
	if name == "" {
		m.defaultCalls.count.WithLabelValues(string(operation), string(result)).Inc()
		m.defaultCalls.duration.WithLabelValues(string(operation)).Observe(took.Seconds())
		return
	}
	m.namedCalls.count.WithLabelValues(string(operation), string(result), name).Inc()
	m.namedCalls.duration.WithLabelValues(string(operation), name).Observe(took.Seconds())
}

var apiFailing = prometheus.NewDesc("tailsyncer_api_failing",
	"Whether calls to the Tailscale API are failing as a whole, by cause.", []string{"cause", "tailnet"}, nil)

// apiHealth exports what has been seen of each tailnet's API.
type apiHealth struct {
	health func() map[string]tailnet.Health
	now    func() time.Time
}

// Describe implements prometheus.Collector.
func (apiHealth) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- apiFailing }

// Collect implements prometheus.Collector.
func (a apiHealth) Collect(samples chan<- prometheus.Metric) {
	for name, health := range a.health() {
		for _, cause := range tailnet.Causes {
			value := 0.0
			if health.Cause() == cause && health.Recent(a.now()) {
				value = 1
			}
			samples <- prometheus.MustNewConstMetric(apiFailing, prometheus.GaugeValue, value, string(cause), name)
		}
	}
}
