package engine

import (
	"context"
	"time"
)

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
