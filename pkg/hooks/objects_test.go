package hooks_test

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

func TestObjectsAreCountedFromTheirSyncs(t *testing.T) {
	registry, now := prometheus.NewRegistry(), time.Now()
	all, err := hooks.New(hooks.Options{
		Settings: hooks.DefaultSettings(), API: engine.API(embedded.New(embedded.Options{})), Metrics: registry, Now: func() time.Time { return now },
	})
	if err != nil {
		t.Fatal(err)
	}
	expect := func(hook, example string, ready, unready float64) {
		t.Helper()
		if _, err := all.Call(t.Context(), "connector", hook, readExample(t, example)); err != nil {
			t.Fatal(err)
		}
		counts := map[string]float64{}
		families, _ := registry.Gather()
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				if labels := metric.GetLabel(); family.GetName() == "tailsyncer_objects" && labels[0].GetValue() == "Connector" {
					counts[labels[1].GetValue()] = metric.GetGauge().GetValue()
				}
			}
		}
		if counts["true"] != ready || counts["false"] != unready {
			t.Errorf("after %s the counts are %v, want %v ready and %v not", example, counts, ready, unready)
		}
	}
	expect("sync", "minimal/connector-sync", 0, 1)
	expect("sync", "connector-sync", 1, 1)
	expect("finalize", "connector-finalize", 0, 1)
	now = now.Add(time.Hour)
	expect("customize", "connector-customize", 0, 0)
}
