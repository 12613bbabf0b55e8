package model

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func TestClustersWithOneOperatorIDDeleteNothingOfEachOthers(t *testing.T) {
	for leaver := range 2 {
		w := &world{ctx: t.Context(), clock: engine.NewClock(), dice: rand.New(rand.NewPCG(1, 0))}
		w.build()
		shared := settings.Default()
		shared.OperatorID, shared.Exclusive = "shared", false
		db := claim{slot: slot{balancer, "blog", "db"}, hostname: "one", group: "red", port: 80}
		for _, c := range w.clusters {
			w.must(c.Reconfigure(shared))
			c.putGroup("red", 1)
			c.put("create", db)
			w.pass(0)
		}
		before, _ := w.tailnet.Service("svc:one")
		leave := func(c *cluster) {
			c.delete(c.keyOf(db.slot), metav1.DeletePropagationBackground)
			w.pass(0)
		}
		passChecks := func() {
			for range 4 {
				w.pass(shared.DriftInterval)
			}
		}

		// The first cluster leaves once both have noticed, and the second before that.
		if leaver == 0 {
			passChecks()
			for _, c := range w.clusters {
				if status := c.server.Get(c.keyOf(db.slot)).Annotations["tailsyncer.dev/status"]; !strings.Contains(status, "DuplicateOperatorID") {
					t.Errorf("%s says %q", c.name, status)
				}
			}
		}
		leave(w.clusters[leaver])
		passChecks()
		after, _ := w.tailnet.Service("svc:one")
		if !slices.Equal(after.Addrs, before.Addrs) || len(after.Addrs) == 0 || len(w.clusters[leaver].list("VIPService")) > 0 {
			t.Fatalf("cluster %d has left %+v, which was %+v", leaver, after, before)
		}
		leave(w.clusters[1-leaver])
		if left, exists := w.tailnet.Service("svc:one"); exists {
			t.Errorf("both have left %+v", left)
		}
	}
}
