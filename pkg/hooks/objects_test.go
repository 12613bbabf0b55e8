package hooks_test

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/offline/storytest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

func TestObjectsAreCountedFromTheirSyncs(t *testing.T) {
	registry, now := prometheus.NewRegistry(), fixedTime()
	all, err := hooks.New(hooks.Options{
		Settings: hooks.DefaultSettings(), API: engine.API(newTailnet()), Metrics: registry, Now: func() time.Time { return now },
	})
	if err != nil {
		t.Fatal(err)
	}
	expect := func(hook string, request []byte, ready, unready float64) {
		t.Helper()
		if _, err := all.Call(t.Context(), "connector", hook, request); err != nil {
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
			t.Errorf("after %s the counts are %v, want %v ready and %v not", hook, counts, ready, unready)
		}
	}
	expect("sync", readExample(t, "minimal/connector-sync"), 0, 1)
	expect("sync", storytest.Fullest(t)["connector-sync"], 1, 1)
	expect("finalize", readExample(t, "minimal/connector-finalize"), 1, 0)
	now = now.Add(time.Hour)
	expect("customize", readExample(t, "minimal/connector-customize"), 0, 0)
}
