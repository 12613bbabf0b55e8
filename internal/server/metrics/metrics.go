// Package metrics serves the syncer's metrics, and keeps those of its HTTP server.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tailsyncer/tailsyncer/internal/server"
)

var (
	durationBuckets = []float64{0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 20}
	// sizeBuckets run from 1 KiB to 256 MiB.
	sizeBuckets = prometheus.ExponentialBuckets(1<<10, 4, 10)
)

// Metrics is one replica's registry.
type Metrics struct {
	registry *prometheus.Registry

	hookCalls                   *prometheus.CounterVec
	hookDuration                *prometheus.HistogramVec
	requestBytes, responseBytes *prometheus.HistogramVec
}

// New returns the metrics of a replica that has done nothing yet.
func New(version string) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}

	m.hookCalls = counter("tailsyncer_hook_calls_total", "Hook calls, by HTTP status.", "controller", "hook", "code")
	m.hookDuration = histogram("tailsyncer_hook_duration_seconds", "Time from a hook call's arrival to its answer.", durationBuckets,
		"controller", "hook")
	m.requestBytes = histogram("tailsyncer_hook_request_bytes", "Size of hook requests.", sizeBuckets, "controller", "hook")
	m.responseBytes = histogram("tailsyncer_hook_response_bytes", "Size of hook responses.", sizeBuckets, "controller", "hook")
	build := prometheus.Labels{"version": version}
	factory.NewGauge(prometheus.GaugeOpts{Name: "tailsyncer_build_info", Help: "Always 1.", ConstLabels: build}).Set(1)
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}

// ObserveHook counts a hook call. Only answered calls are measured, so that a
// run of quick refusals does not look like good latency.
func (m *Metrics) ObserveHook(call server.Call) {
	controller, operation := call.Controller, string(call.Operation)
	m.hookCalls.WithLabelValues(controller, operation, strconv.Itoa(call.Status)).Inc()
	if call.Status == http.StatusOK {
		m.hookDuration.WithLabelValues(controller, operation).Observe(call.Took.Seconds())
		m.requestBytes.WithLabelValues(controller, operation).Observe(float64(call.RequestBytes))
		m.responseBytes.WithLabelValues(controller, operation).Observe(float64(call.ResponseBytes))
	}
}

// Registerer is where the hooks add their own metrics.
func (m *Metrics) Registerer() prometheus.Registerer { return m.registry }

// WatchServer exports how close a server is to its limits.
func (m *Metrics) WatchServer(hooks *server.Server) {
	m.gauge("tailsyncer_hook_calls_in_flight", "Hook calls under way.", func() int64 {
		calls, _ := hooks.Load()
		return calls
	})
	m.gauge("tailsyncer_hook_bytes_in_flight", "Size of the hook requests under way.", func() int64 {
		_, bytes := hooks.Load()
		return bytes
	})
}

// WatchCertificate exports the expiry of the hooks' own TLS certificate.
func (m *Metrics) WatchCertificate(notAfter func() time.Time) {
	m.gauge("tailsyncer_hook_certificate_expiry_timestamp_seconds", "When the hooks' TLS certificate expires.", func() int64 {
		return notAfter().Unix()
	})
}

func (m *Metrics) gauge(name, help string, read func() int64) {
	m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) }))
}
