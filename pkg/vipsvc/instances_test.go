package vipsvc

import (
	"errors"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

const patience = 30 * time.Minute

// twins is a tailnet whose clusters all have the operator ID "us". Each call takes a second.
type twins struct {
	*embedded.Tailnet
	t   *testing.T
	now time.Time
}

type twin struct {
	*twins
	want      Want
	releasing bool
}

func newTwins(t *testing.T) *twins {
	return &twins{embedded.New(embedded.Options{Anonymous: true}), t, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func (w *twins) start(id string) *twin {
	w.now = w.now.Add(time.Second)
	return &twin{twins: w, want: want(func(want *Want) { want.Owner.Instance = Instance{ID: id, Since: w.now, Patience: patience} })}
}

func (c *twin) tick() {
	c.now = c.now.Add(time.Second)
	c.want.Owner.Instance.Now = c.now
}

func (c *twin) claim() Outcome {
	c.t.Helper()
	c.tick()
	outcome, err := Claim(c.t.Context(), stock(c.Tailnet), c.want)
	same(c.t, "error", err, nil)
	same(c.t, "addresses", outcome.Addresses, addresses)
	c.want.KnownAddresses = outcome.Addresses
	return outcome
}

func (c *twin) release(state State) {
	c.t.Helper()
	if c.tick(); !c.releasing {
		c.releasing, c.want.Owner.Instance.Since = true, c.now
	}
	outcome, err := Release(c.t.Context(), stock(c.Tailnet), c.want.Membership())
	same(c.t, "state", outcome.State, state)
	same(c.t, "waiting", errors.Is(err, ErrWaiting), state == Owned)
	same(c.t, "exists", len(c.Services()) == 1, state != Absent)
}

func TestTwoRunningInstancesNoticeEachOtherAndSettle(t *testing.T) {
	w := newTwins(t)
	a := w.start("a")
	a.claim()
	b := w.start("b")
	same(t, "before an answer", b.claim().Duplicates, nil)
	same(t, "a sees", a.claim().Duplicates, []string{"b"})
	same(t, "b sees", b.claim().Duplicates, []string{"a"})
	w.now = w.now.Add(2 * patience)
	same(t, "wrote", a.claim().Wrote || b.claim().Wrote, false)

	b.release(Owned)
	a.claim()
	b.release(Foreign)
	b.release(Foreign)
	same(t, "afterwards", a.claim(), owned(false))
	a.release(Absent)
}

func TestANewcomerLosesAnExclusiveServiceOnceTheFirstAnswers(t *testing.T) {
	w := newTwins(t)
	a := w.start("a")
	exclusive(&a.want)
	a.claim()
	b := w.start("b")
	b.want.Exclusive = &Resource{UID: "another"}
	b.claim()
	same(t, "a sees", a.claim().Duplicates, []string{"b"})

	b.tick()
	outcome, err := Claim(t.Context(), stock(w.Tailnet), b.want)
	same(t, "refused", errors.Is(err, ErrForeign), true)
	same(t, "its addresses", outcome.Addresses, nil)
	a.claim()
}

func TestARestoredInstanceTakesOver(t *testing.T) {
	for _, original := range []string{"a", ""} {
		w := newTwins(t)
		w.start(original).claim()
		b := w.start("b")
		b.claim()
		b.release(Owned)
		w.now = w.now.Add(patience)
		b.release(Absent)
	}
}

func TestALostInstanceIsNotWaitedFor(t *testing.T) {
	w := newTwins(t)
	w.start("a").claim()
	b := w.start("b")
	b.want.Owner.Lost = []string{"a"}
	b.release(Absent)
}

func TestAServiceWithNoRecordsIsGuardedWithoutAWrite(t *testing.T) {
	w := newTwins(t)
	w.start("").claim()
	a := w.start("a")
	known(&a.want)
	same(t, "the upgraded cluster", a.claim(), owned(false))

	b := w.start("b")
	b.release(Owned)
	a.claim()
	b.release(Foreign)
	same(t, "owners", ownersOf(w.Tailnet), onlyUs)
}

func TestANewIDLeavesTheOldOneToTheDuplicate(t *testing.T) {
	w := newTwins(t)
	a := w.start("a")
	a.claim()
	b := w.start("b")
	b.claim()
	a.claim()
	b.want.Owner.ID, b.want.Owner.FormerID = "them", "us"
	same(t, "b's co-owners", b.claim().CoOwners, []string{"us"})
	same(t, "a's duplicates", a.claim().Duplicates, nil)
	same(t, "owners", ownersOf(w.Tailnet), usFirst)
}
