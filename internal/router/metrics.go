package router

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The limits for which a connection is refused.
const (
	refusedTotal  = "total"
	refusedClient = "client"
)

// metrics have no label that a client or a backend chooses. A Tailscale Service's series go when it leaves the table.
type metrics struct {
	registry                                *prometheus.Registry
	requests, failures, refused             *prometheus.CounterVec
	duration                                prometheus.Histogram
	connections, tableRejected, tableFaults prometheus.Gauge
	certificateExpiry                       *prometheus.GaugeVec
}

func newMetrics() *metrics {
	const prefix = "tailsyncer_router_"
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
	}
	gauge := func(name, help string) prometheus.Gauge {
		return factory.NewGauge(prometheus.GaugeOpts{Name: prefix + name, Help: help})
	}
	m.requests = counter("requests_total", "Requests, by Tailscale Service and class of status.", "tailscale_service", "code")
	m.failures = counter("failures_total", "Requests that the router itself answered with an error.", "reason")
	m.refused = counter("refused_connections_total", "Connections past the total limit, or past that of one client.", "limit")
	m.connections = gauge("connections", "Open connections from clients.")
	m.tableRejected = gauge("table_rejected", "1 while the latest table cannot be read, and an earlier one is served.")
	m.tableFaults = gauge("table_faults", "Ports, listeners, rules and certificates of the table that cannot be served.")
	m.duration = factory.NewHistogram(prometheus.HistogramOpts{
		Name: prefix + "request_duration_seconds", Help: "Time from a request's headers to the end of its response, without upgrades.",
		Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60},
	})
	m.certificateExpiry = factory.NewGaugeVec(prometheus.GaugeOpts{
		Name: prefix + "certificate_expiry_timestamp_seconds", Help: "When the first of a Tailscale Service's certificates expires.",
	}, []string{"tailscale_service"})
	return m
}

// requestCounters are a Tailscale Service's counters for 1xx to 5xx. A request that outlives its table counts on them unseen,
// and so cannot bring a deleted series back.
type requestCounters [5]prometheus.Counter

func (c *requestCounters) count(status int) { c[min(max(status/100, 1), len(c))-1].Inc() }

// observeTable gives the ports of the next table their counters.
func (m *metrics) observeTable(last, next *table) {
	counters, expiries := map[string]*requestCounters{}, map[string]int64{}
	for id, p := range next.ports {
		if counters[id.service] == nil {
			counters[id.service] = new(requestCounters)
			for i := range counters[id.service] {
				counters[id.service][i] = m.requests.WithLabelValues(id.service, strconv.Itoa(i+1)+"xx")
			}
		}
		p.requests = counters[id.service]
		for _, l := range p.listeners {
			for _, certificate := range l.certificates {
				if first, has := expiries[id.service]; !has || certificate.Leaf.NotAfter.Unix() < first {
					expiries[id.service] = certificate.Leaf.NotAfter.Unix()
				}
			}
		}
	}
	for id := range last.ports {
		if counters[id.service] == nil {
			m.requests.DeletePartialMatch(prometheus.Labels{"tailscale_service": id.service})
		}
		if _, has := expiries[id.service]; !has {
			m.certificateExpiry.DeleteLabelValues(id.service)
		}
	}
	for service, expiry := range expiries {
		m.certificateExpiry.WithLabelValues(service).Set(float64(expiry))
	}
	m.tableRejected.Set(0)
}
