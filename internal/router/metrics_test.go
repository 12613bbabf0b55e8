package router

import (
	"flag"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/reference"
)

var update = flag.Bool("update", false, "rewrite the router's metrics in docs/reference.md")

func TestTheManualListsEveryMetric(t *testing.T) {
	m := newMetrics()
	m.requests.WithLabelValues("svc:app", "2xx")
	m.failures.WithLabelValues("no_route")
	m.refused.WithLabelValues("total")
	m.certificateExpiry.WithLabelValues("svc:app")
	families, err := m.registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	reference.Page{Root: "../..", Update: *update}.Check(t, "router-metrics", reference.Metrics(families))
}
