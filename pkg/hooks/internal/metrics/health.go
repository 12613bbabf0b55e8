package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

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
