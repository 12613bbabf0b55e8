package model

import (
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/embedded"
)

var (
	cachedKinds = []string{"VIPService", "Exposure", "Secret", "ProxyGroup", "Ingress", "Service", "Pod", "Binder", "ConfigMap", "EgressRoute", "StatefulSet"}
	apiFaults   = []embedded.Fault{embedded.LostReply, embedded.ServerError, embedded.RateLimited, embedded.ErrorPage, embedded.Down}
)

// proceed lets a cluster get some way with what just happened, or none.
func (c *cluster) proceed() {
	switch pick(c.world, []string{"none", "settle", "syncs", "rounds", "rounds"}) {
	case "settle":
		c.settle()
	case "rounds":
		rounds := c.between(1, 6)
		c.log("run %d rounds", rounds)
		c.rounds(rounds)
	case "syncs":
		for range c.between(1, 4) {
			if c.openSync(); len(c.open) > 0 {
				c.finishSync(len(c.open) - 1)
			}
		}
	}
	if len(c.open) > 0 && c.oneIn(2) {
		c.finishSync(c.between(0, len(c.open)-1))
	}
	if running := c.Metacontroller(); running != nil && c.lagging && c.oneIn(3) {
		c.log("the caches catch up")
		running.CatchUp()
		c.lagging = false
	}
	if c.Metacontroller() == nil && c.oneIn(3) {
		c.start()
	}
}

// settle is bounded, since a cluster that is being lied to need not come to rest.
func (c *cluster) settle() {
	c.log("settle")
	if c.rounds(60) && c.Metacontroller() != nil && !c.lagging && len(c.open) == 0 && len(c.Failures()) == 0 {
		c.certificates.noteServed()
	}
}

func (c *cluster) rounds(limit int) (atRest bool) {
	defer c.becomeCaller()()
	for range limit {
		busy, err := c.Round(c.ctx)
		if c.must(err); !busy {
			return true
		}
	}
	return false
}

// becomeCaller notes whose calls the Tailscale API is getting.
func (c *cluster) becomeCaller() (undo func()) {
	before := c.calling
	c.calling = c
	return func() { c.calling = before }
}

// openSync fixes the request of any waiting parent. Other syncs may overtake it
// before its hook is called, and again before its answer is acted on.
func (c *cluster) openSync() {
	running := c.Metacontroller()
	if running == nil || running.Waiting(c.ctx) == 0 {
		return
	}
	sync := &openSync{Sync: running.Begin(c.ctx, c.between(0, 7))}
	c.log("begin the sync of %s", sync)
	if c.open = append(c.open, sync); c.oneIn(2) {
		c.call(sync)
	}
}

func (c *cluster) call(sync *openSync) {
	defer c.becomeCaller()()
	c.log("call the hook of %s", sync)
	sync.Call(c.ctx)
	sync.called = true
}

func (c *cluster) finishSync(i int) {
	sync := c.open[i]
	c.open = slices.Delete(c.open, i, i+1)
	if !sync.called || c.oneIn(4) {
		c.call(sync)
	}
	if c.oneIn(5) {
		c.log("lose the answer for %s", sync)
		sync.Fail()
		return
	}
	c.log("act on the answer for %s", sync)
	sync.Finish()
}

func (c *cluster) lag() {
	if running := c.Metacontroller(); running != nil {
		kind := pick(c.world, cachedKinds)
		c.log("the cache of %s lags", kind)
		running.Lag(c.ctx, c.key(kind, "", "").Resource)
		c.lagging = true
	}
}

func (c *cluster) restart() {
	switch pick(c.world, []string{"syncer", "both", "stop"}) {
	case "syncer":
		c.log("restart the syncer")
		c.StartSyncer()
	case "both":
		c.start()
	default:
		c.log("stop Metacontroller and the syncer")
		c.open = nil
		c.Stop()
	}
}

func (c *cluster) start() {
	c.log("start Metacontroller and the syncer afresh")
	c.open, c.lagging = nil, false
	c.must(c.Start())
}

// wait also ends open syncs and lag if it is longer than they can last.
func (c *cluster) wait() {
	duration := pick(c.world, []time.Duration{time.Second, 6 * time.Second, 20 * time.Second, 3 * time.Minute})
	if duration > time.Minute {
		for _, each := range c.clusters {
			each.flush()
		}
	}
	c.record("%v pass", duration)
	c.clock.Skip(duration)
}

// flush times out the open syncs, and lets the caches catch up.
func (c *cluster) flush() {
	for _, sync := range c.open {
		sync.Fail()
	}
	c.open, c.lagging = nil, false
	if running := c.Metacontroller(); running != nil {
		running.CatchUp()
	}
}

// failAPI spares a few calls first, so that a fault can strike in the middle of an exchange.
func (c *cluster) failAPI() {
	fault, spared, count := pick(c.world, apiFaults), c.between(0, 2), c.between(1, 4)
	c.record("after %d calls, %d calls of the API meet the fault %q", spared, count, fault)
	c.faults = append(make([]embedded.Fault, spared), slices.Repeat([]embedded.Fault{fault}, count)...)
}

func (c *cluster) race() {
	c.log("will get in before the other cluster's next write of a Tailscale Service")
	c.racer = c
}

func (w *world) inject(call embedded.Call) (fault embedded.Fault) {
	if racer := w.racer; racer != nil && racer != w.calling && (call.Operation == tailnet.OpPutService || call.Operation == tailnet.OpDeleteService) {
		w.racer = nil
		racer.log("runs ahead of a write to %s", call.Name)
		racer.rounds(60)
	}
	if len(w.faults) > 0 {
		fault, w.faults = w.faults[0], w.faults[1:]
	}
	if fault != embedded.NoFault {
		w.failedCalls++
	}
	return fault
}

func (w *world) endFaults() {
	w.record("the faults end")
	w.faults, w.racer = nil, nil
	for _, c := range w.clusters {
		if c.flush(); c.Metacontroller() == nil {
			c.start()
		}
	}
}
