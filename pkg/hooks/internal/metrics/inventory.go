package metrics

import (
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder"
)

// staleAfter spans three of the binder's resyncs. A replica that has had none
// of them is no longer the one being called, and its figures would mislead.
const staleAfter = 3 * time.Minute

var (
	hostnamesMetric = prometheus.NewDesc("tailsyncer_hostnames",
		"Hostnames that have a holder, by its kind and by readiness.", []string{"kind", "ready"}, nil)
	egressMetric = prometheus.NewDesc("tailsyncer_egress_services",
		"Egress Services, by whether a replica routes them.", []string{"ready"}, nil)
	groupsMetric = prometheus.NewDesc("tailsyncer_proxy_groups",
		"ProxyGroups, by type and readiness.", []string{"type", "ready"}, nil)
	certificateMetric = prometheus.NewDesc("tailsyncer_certificate_expiry_timestamp_seconds",
		"When a hostname's certificate expires.", []string{"hostname"}, nil)
	timestampMetric = prometheus.NewDesc("tailsyncer_inventory_timestamp_seconds",
		"When this replica last saw the whole cluster.", nil, nil)
)

// ObserveInventory takes stock of what a sync of the binder saw. It keeps no
// reference to the objects, which may run to many megabytes.
func (m *Metrics) ObserveInventory(seen binder.Inventory) {
	latest := &stock{
		seenAt:       m.inventory.now(),
		hostnames:    countHostnames(seen.Hostnames),
		groups:       countGroups(seen.Groups),
		egress:       map[bool]int{true: 0, false: 0},
		certificates: map[string]int64{},
	}
	for _, route := range seen.EgressRoutes {
		latest.egress[route.Spec.ReadyReplicas > 0]++
	}
	for _, census := range seen.Hostnames {
		maps.Copy(latest.certificates, census.Expiry)
	}
	m.inventory.mutex.Lock()
	defer m.inventory.mutex.Unlock()
	m.inventory.latest = latest
}

// stock is the whole cluster, counted.
type stock struct {
	seenAt            time.Time
	hostnames, groups tally
	egress            map[bool]int
	certificates      map[string]int64
}

// tally counts things of known kinds. It starts with zeros, so that a series
// does not vanish when its last object does.
type tally map[class]int

type class struct {
	kind  string
	ready bool
}

func (t tally) start(kind string) { t[class{kind, true}], t[class{kind, false}] = 0, 0 }

func (t tally) add(kind string, ready bool) {
	if _, known := t[class{kind, ready}]; known {
		t[class{kind, ready}]++
	}
}

func countHostnames(censuses []binder.Census) tally {
	counts := tally{}
	for _, kind := range kinds.Where(func(kind *kinds.Kind) bool { return kind.HoldsHostnames }) {
		counts.start(kind.Name)
		for _, census := range censuses {
			counts[class{kind.Name, true}] += census.Ready[kind.Name]
			counts[class{kind.Name, false}] += census.Unready[kind.Name]
		}
	}
	return counts
}

func countGroups(groups webhook.Set[tailscale.ProxyGroup]) tally {
	counts := tally{}
	for _, groupType := range []tailscale.GroupType{tailscale.TypeIngress, tailscale.TypeEgress, tailscale.TypeKubeAPIServer,
		tailscale.TypePeerRelay} {
		counts.start(string(groupType))
	}
	for _, group := range groups {
		counts.add(string(group.Spec.Type), meta.IsStatusConditionTrue(group.Status.Conditions, kinds.ProxyGroup.Summary))
	}
	return counts
}

// inventory exports the latest stock whole, so a deleted name leaves no series.
type inventory struct {
	now func() time.Time

	mutex  sync.Mutex
	latest *stock
}

func (i *inventory) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{hostnamesMetric, egressMetric, groupsMetric, certificateMetric, timestampMetric} {
		out <- metric
	}
}

func (i *inventory) Collect(out chan<- prometheus.Metric) {
	i.mutex.Lock()
	latest := i.latest
	i.mutex.Unlock()
	if latest == nil || i.now().Sub(latest.seenAt) > staleAfter {
		return
	}

	gauge := func(metric *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, labels...)
	}
	gauge(timestampMetric, float64(latest.seenAt.UnixMilli())/1000)
	for class, count := range latest.hostnames {
		gauge(hostnamesMetric, float64(count), class.kind, strconv.FormatBool(class.ready))
	}
	for class, count := range latest.groups {
		gauge(groupsMetric, float64(count), class.kind, strconv.FormatBool(class.ready))
	}
	for ready, count := range latest.egress {
		gauge(egressMetric, float64(count), strconv.FormatBool(ready))
	}
	for hostname, notAfter := range latest.certificates {
		gauge(certificateMetric, float64(notAfter), hostname)
	}
}
