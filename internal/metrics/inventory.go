package metrics

import (
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// staleAfter spans three of the binder's resyncs. A replica that has had none
// of them is no longer the one being called, and its figures would mislead.
const staleAfter = 3 * time.Minute

var (
	hostnamesMetric = prometheus.NewDesc("tailsyncer_hostnames",
		"Claimed hostnames, by the kind of their holder and readiness.", []string{"kind", "ready"}, nil)
	groupsMetric = prometheus.NewDesc("tailsyncer_proxy_groups",
		"ProxyGroups, by type and readiness.", []string{"type", "ready"}, nil)
	certificateMetric = prometheus.NewDesc("tailsyncer_certificate_expiry_timestamp_seconds",
		"When a hostname's certificate expires.", []string{"hostname"}, nil)
	timestampMetric = prometheus.NewDesc("tailsyncer_inventory_timestamp_seconds",
		"When this replica last saw the whole cluster.", nil, nil)
)

// Class is a kind of thing, ready or not.
type Class struct {
	Kind  string
	Ready bool
}

// Inventory is the whole cluster as one sync of the binder saw it.
type Inventory struct {
	Hostnames, Groups map[Class]int
	// Certificates holds expiry times by hostname.
	Certificates map[string]time.Time
}

// ObserveInventory replaces the inventory. The caller must not change it afterwards.
func (m *Metrics) ObserveInventory(seen Inventory) {
	m.inventory.mutex.Lock()
	defer m.inventory.mutex.Unlock()
	m.inventory.latest, m.inventory.seenAt = seen, m.inventory.now()
}

// inventory exports the latest Inventory whole, so a deleted name leaves no series.
type inventory struct {
	now func() time.Time

	mutex  sync.Mutex
	latest Inventory
	seenAt time.Time
}

func (i *inventory) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{hostnamesMetric, groupsMetric, certificateMetric, timestampMetric} {
		out <- metric
	}
}

func (i *inventory) Collect(out chan<- prometheus.Metric) {
	i.mutex.Lock()
	latest, seenAt := i.latest, i.seenAt
	i.mutex.Unlock()
	if i.now().Sub(seenAt) > staleAfter {
		return
	}

	gauge := func(metric *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, labels...)
	}
	gauge(timestampMetric, float64(seenAt.UnixMilli())/1000)
	for class, count := range latest.Hostnames {
		gauge(hostnamesMetric, float64(count), class.Kind, strconv.FormatBool(class.Ready))
	}
	for class, count := range latest.Groups {
		gauge(groupsMetric, float64(count), class.Kind, strconv.FormatBool(class.Ready))
	}
	for hostname, notAfter := range latest.Certificates {
		gauge(certificateMetric, float64(notAfter.Unix()), hostname)
	}
}
