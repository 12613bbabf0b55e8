package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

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
