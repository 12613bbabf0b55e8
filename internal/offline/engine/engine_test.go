package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// operatorID is what the binder has written, which shows whether it has run.
func operatorID(e *engine.Engine) any {
	binders := e.Server().ResourceOf(v1alpha1.GroupVersion.String(), "Binder")
	return e.Server().Get(binders.Key("", v1alpha1.BinderName)).Field("status", "operatorID")
}

func TestEnginesOnOneClockAdvanceTogether(t *testing.T) {
	east, err := engine.New(engine.Options{})
	must(t, err)
	west, err := engine.New(engine.Options{Clock: east.Clock(), Tailnet: east.Tailnet()})
	must(t, err)

	start := west.Clock().Now()
	must(t, east.Advance(t.Context(), time.Hour))
	if passed := west.Clock().Now().Sub(start); passed != time.Hour {
		t.Errorf("%v passed, want an hour", passed)
	}
	if ids := []any{operatorID(east), operatorID(west)}; slices.Contains(ids, nil) || ids[0] == ids[1] {
		t.Errorf("the operator IDs are %v, want two different ones", ids)
	}
}

func TestSyncsFailWhileTheSyncerIsDown(t *testing.T) {
	e, err := engine.New(engine.Options{})
	must(t, err)
	e.StopSyncer()
	must(t, e.Settle(t.Context()))
	if operatorID(e) != nil || len(e.Failures()) != 2 {
		t.Fatalf("the ID is %v and the failures are %v, want only the anchor's and the binder's", operatorID(e), e.Failures())
	}
	if err := e.StartSyncer(); err != nil {
		t.Fatal(err)
	}
	must(t, e.Advance(t.Context(), time.Second))
	if operatorID(e) == nil || len(e.Failures()) != 0 {
		t.Errorf("the ID is %v and the failures are %v, want a recovery", operatorID(e), e.Failures())
	}
}
