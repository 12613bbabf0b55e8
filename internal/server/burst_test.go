package server

import (
	"cmp"
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALargeCallInABurstIsHeld(t *testing.T) {
	const mebibyte = 1 << 20
	for name, test := range map[string]struct {
		before, size int
		// from is the controller of the small calls, if not vipservice.
		from string
		// lasts is how long further small calls come, at 100 a second.
		lasts, deadline, want time.Duration
	}{
		"a single change":      {before: 10, size: 4 * mebibyte},
		"a small call":         {before: 100, size: 4 << 10, lasts: time.Minute},
		"a burst that ends":    {before: 100, size: 4 * mebibyte, want: lull},
		"many Pods refreshed":  {before: 100, from: "pod", size: 4 * mebibyte, lasts: time.Minute},
		"a burst that goes on": {before: 100, size: 4 * mebibyte, lasts: time.Minute, want: 4 * time.Second},
		"a very large call":    {before: 100, size: 100 * mebibyte, lasts: time.Minute, want: longestHold},
		"a call short of time": {before: 100, size: 4 * mebibyte, lasts: time.Minute, deadline: time.Second, want: time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			var b bursts
			small := &Call{Controller: cmp.Or(test.from, "vipservice")}
			for range test.before {
				b.hold(t.Context(), small)
			}
			go func() {
				for range test.lasts / (10 * time.Millisecond) {
					time.Sleep(10 * time.Millisecond)
					b.hold(context.Background(), small)
				}
			}()
			ctx := t.Context()
			if test.deadline > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, test.deadline)
				defer cancel()
			}

			start := time.Now()
			b.hold(ctx, &Call{Controller: "binder", RequestBytes: test.size})
			if held := time.Since(start); held != test.want {
				t.Errorf("%s: held for %v, want %v", name, held, test.want)
			}
			time.Sleep(2 * test.lasts)
		})
	}
}
