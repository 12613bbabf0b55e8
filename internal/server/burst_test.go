package server

import (
	"cmp"
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const mebibyte = 1 << 20

func repeat(b *bursts, route string, times int) {
	ended, end := context.WithCancel(context.Background())
	end()
	for range times {
		b.hold(ended, &Call{Controller: route})
	}
}

// keepCalling makes 100 small calls a second.
func keepCalling(b *bursts, route string, span time.Duration) {
	for range span / (10 * time.Millisecond) {
		time.Sleep(10 * time.Millisecond)
		repeat(b, route, 1)
	}
}

func timeHold(ctx context.Context, b *bursts, call Call) time.Duration {
	start := time.Now()
	b.hold(ctx, &call)
	return time.Since(start)
}

func TestOnlyALargeCallInABurstGathers(t *testing.T) {
	for name, test := range map[string]struct {
		before, size int
		// from is the controller of the small calls, if not vipservice.
		from string
		// to is the controller of the timed call, if not binder.
		to string
		// lasts is how long further small calls come.
		lasts, deadline, want time.Duration
	}{
		"a single change":          {before: 10, size: 4 * mebibyte},
		"a small call":             {before: 100, size: 4 << 10, lasts: time.Minute},
		"a burst that ends":        {before: 100, size: 4 * mebibyte, want: lull},
		"many Pods refreshed":      {before: 100, from: "pod", size: 4 * mebibyte, lasts: time.Minute},
		"a burst that goes on":     {before: 100, size: 4 * mebibyte, lasts: time.Minute, want: 8 * time.Second},
		"a burst of Ingresses":     {before: 100, from: "ingress", size: 4 * mebibyte, lasts: time.Minute, want: 8 * time.Second},
		"an Ingress of many hosts": {before: 100, to: "ingress", size: mebibyte, lasts: time.Minute, want: 2 * time.Second},
		"a very large call":        {before: 100, size: 100 * mebibyte, lasts: time.Minute, want: longestGathering},
		"a call short of time":     {before: 100, size: 4 * mebibyte, lasts: time.Minute, deadline: time.Second, want: time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			var b bursts
			route := cmp.Or(test.from, "vipservice")
			repeat(&b, route, test.before)
			go keepCalling(&b, route, test.lasts)
			ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(test.deadline, time.Hour))
			defer cancel()

			if held := timeHold(ctx, &b, Call{Controller: cmp.Or(test.to, "binder"), RequestBytes: test.size}); held != test.want {
				t.Errorf("%s: held for %v, want %v", name, held, test.want)
			}
			time.Sleep(2 * test.lasts)
		})
	}
}

func TestOnlyABurstOfSourcesYieldsToLaterSteps(t *testing.T) {
	for name, test := range map[string]struct {
		// largest is the size of the binder's last call.
		largest, sources int
		idle             bool
		call             Call
		want             time.Duration
	}{
		"an Ingress":         {largest: 2 * mebibyte, sources: 100, call: Call{Controller: "ingress"}, want: 300 * time.Millisecond},
		"a Service":          {largest: 2 * mebibyte, sources: 100, call: Call{Controller: "service"}, want: 300 * time.Millisecond},
		"a very large group": {largest: 20 * mebibyte, sources: 100, call: Call{Controller: "ingress"}, want: longestYield},
		"a small group":      {largest: 4 << 10, sources: 100, call: Call{Controller: "ingress"}},
		"a single change":    {largest: 2 * mebibyte, sources: 5, call: Call{Controller: "ingress"}},
		"idle later steps":   {largest: 2 * mebibyte, sources: 100, idle: true, call: Call{Controller: "ingress"}},
		"a later step":       {largest: 2 * mebibyte, sources: 100, call: Call{Controller: "vipservice"}},
		"a call for rules":   {largest: 2 * mebibyte, sources: 100, call: Call{Controller: "ingress", Operation: webhook.Customize}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var b bursts
			b.hold(t.Context(), &Call{Controller: "binder", RequestBytes: test.largest})
			time.Sleep(betweenStages)
			repeat(&b, "ingress", test.sources)
			if !test.idle {
				repeat(&b, "vipservice", 1)
			}
			if held := timeHold(t.Context(), &b, test.call); held != test.want {
				t.Errorf("%s: held for %v, want %v", name, held, test.want)
			}
		})
	}
}
