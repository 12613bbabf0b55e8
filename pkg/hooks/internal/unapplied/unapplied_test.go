package unapplied_test

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

func TestOnlyADifferenceThatStandsStillIsReported(t *testing.T) {
	var now time.Time
	tracker := unapplied.NewTracker(func() time.Time { return now })
	start := time.Unix(1e9, 0)
	missing := unapplied.Difference{Kind: "Role", Name: "tailscale/edge"}
	busy := unapplied.Difference{Kind: "ConfigMap", Name: "tailscale/edge", Version: "1"}

	now = start
	lasting, due := tracker.Lasting("edge", []unapplied.Difference{missing, busy}, nil)
	if len(lasting) > 0 || !due.Equal(start.Add(unapplied.Patience)) {
		t.Fatalf("at first sight: %v, due %v", lasting, due)
	}
	busy.Version = "2"
	now = due
	if lasting, _ = tracker.Lasting("edge", []unapplied.Difference{missing, busy}, nil); !slices.Equal(lasting,
		[]unapplied.Difference{missing}) {
		t.Errorf("later: %v", lasting)
	}
}

func TestAReportOutlastsARestart(t *testing.T) {
	missing := unapplied.Difference{Kind: "Role", Name: "tailscale/edge"}
	told := []metav1.Condition{{Message: missing.Problem().Message}}
	if lasting, _ := unapplied.NewTracker(time.Now).Lasting("edge", []unapplied.Difference{missing}, told); len(lasting) != 1 {
		t.Errorf("got %v", lasting)
	}
}
