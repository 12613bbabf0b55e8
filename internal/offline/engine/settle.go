package engine

import (
	"context"
	"fmt"
	"time"
)

// maxRounds is many times what the longest honest sequence takes, a rollout of a large group.
const maxRounds = 2000

// Settle runs everything until nothing changes, without moving the clock. A sync
// that keeps failing is no error here: see Failures.
func (e *Engine) Settle(ctx context.Context) error {
	for range maxRounds {
		if busy, err := e.Round(ctx); !busy || err != nil {
			return err
		}
	}
	return fmt.Errorf("the cluster does not settle: the last write was to %s", e.lastWritten)
}

// Round syncs the parents that are waiting and then takes a StepKubernetes. It
// reports whether there may be more to do.
func (e *Engine) Round(ctx context.Context) (busy bool, err error) {
	before := e.server.Revision()
	for range e.waiting(ctx) {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		sync := e.metacontroller.Begin(ctx, 0)
		sync.Call(ctx)
		sync.Finish()
	}
	err = e.StepKubernetes(ctx)
	return e.server.Revision() != before || e.waiting(ctx) > 0, err
}

func (e *Engine) waiting(ctx context.Context) int {
	if e.metacontroller == nil {
		return 0
	}
	return e.metacontroller.Waiting(ctx)
}

// StepKubernetes gives a turn to all that is not tailsyncer. The workload
// controllers come last, so that hooks get to see a Pod that is starting or stopping.
func (e *Engine) StepKubernetes(ctx context.Context) error {
	for range maxRounds {
		changed, err := e.proxies.Step(ctx)
		if err != nil {
			return err
		}
		if !changed {
			break
		}
	}
	e.collector.Step()
	e.workloads.Step()
	return nil
}

// Clock is virtual time, which stands still until an engine advances it.
type Clock struct {
	now     time.Time
	engines []*Engine
}

// NewClock returns a clock at the start of 2026.
func NewClock() *Clock { return &Clock{now: time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)} }

// Now returns the time.
func (c *Clock) Now() time.Time { return c.now }

// Skip moves the clock at a stroke, and runs nothing. Syncs that fall due join their queues.
func (c *Clock) Skip(duration time.Duration) {
	c.now = c.now.Add(duration)
	for _, e := range c.engines {
		if e.metacontroller != nil {
			e.metacontroller.FireTimers()
		}
	}
}

// Advance lets time pass for every engine on the clock. They settle first, at
// each moment when a sync falls due, and at the end.
func (e *Engine) Advance(ctx context.Context, duration time.Duration) error {
	clock := e.options.Clock
	for end := clock.now.Add(duration); ; clock.Skip(clock.nextTimer(end).Sub(clock.now)) {
		for _, engine := range clock.engines {
			if err := engine.Settle(ctx); err != nil {
				return err
			}
		}
		if !clock.now.Before(end) {
			return nil
		}
	}
}

func (c *Clock) nextTimer(limit time.Time) time.Time {
	for _, e := range c.engines {
		if e.metacontroller != nil {
			limit = e.metacontroller.NextTimer(limit)
		}
	}
	return limit
}
