package server

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALargeCallInABurstIsHeld(t *testing.T) {
	const mebibyte = 1 << 20
	for name, test := range map[string]struct {
		before, size int
		// lasts is how long further small calls come, at 100 a second.
		lasts, deadline, want time.Duration
	}{
		"a single change":      {before: 10, size: 4 * mebibyte},
		"a small call":         {before: 100, size: 4 << 10, lasts: time.Minute},
		"a burst that ends":    {before: 100, size: 4 * mebibyte, want: burstWindow},
		"a burst that goes on": {before: 100, size: 4 * mebibyte, lasts: time.Minute, want: 2400 * time.Millisecond},
		"a very large call":    {before: 100, size: 100 * mebibyte, lasts: time.Minute, want: longestHold},
		"a call short of time": {before: 100, size: 4 * mebibyte, lasts: time.Minute, deadline: time.Second, want: time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			var b bursts
			for range test.before {
				b.hold(t.Context(), 0)
			}
			go func() {
				for range test.lasts / (10 * time.Millisecond) {
					time.Sleep(10 * time.Millisecond)
					b.hold(context.Background(), 0)
				}
			}()
			ctx := t.Context()
			if test.deadline > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, test.deadline)
				defer cancel()
			}

			start := time.Now()
			b.hold(ctx, test.size)
			if held := time.Since(start); held != test.want {
				t.Errorf("%s: held for %v, want %v", name, held, test.want)
			}
			time.Sleep(2 * test.lasts)
		})
	}
}
