package model

import (
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

var cachedKinds = []string{
	"VIPService", "Exposure", "Secret", "ProxyGroup", "Ingress", "Service", "Pod", "Binder", "ConfigMap", "EgressRoute",
	"StatefulSet", "Connector",
	"Shard", "NameList", "Answer", "NameWatch", "Mark",
}

func (c *cluster) lag() { c.lagKind(pick(c.world, cachedKinds)) }

func (c *cluster) lagKind(kind string) {
	if running := c.Metacontroller(); running != nil {
		c.log("the cache of %s lags", kind)
		running.Lag(c.ctx, c.key(kind, "", "").Resource)
		c.lagging = append(c.lagging, kind)
	}
}

func (c *cluster) restart() {
	switch pick(c.world, []string{"syncer", "both", "stop"}) {
	case "syncer":
		c.log("restart the syncer")
		c.must(c.StartSyncer())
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
	c.open, c.lagging = nil, nil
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
	c.open, c.lagging = nil, nil
	if running := c.Metacontroller(); running != nil {
		running.CatchUp()
	}
}

// failAPI spares a few calls first, so that a fault can strike in the middle of an exchange.
func (c *cluster) failAPI() {
	fault, spared, count := pick(c.world, embedded.Faults), c.between(0, 2), c.between(1, 4)
	c.record("after %d calls, %d calls of the API meet the fault %q", spared, count, fault)
	c.faults = append(make([]embedded.Fault, spared), slices.Repeat([]embedded.Fault{fault}, count)...)
}

func (c *cluster) race() {
	c.log("will get in before the other cluster's next write of a Tailscale Service")
	c.racer = c
}

func (w *world) inject(call embedded.Call) (fault embedded.Fault) {
	if racer := w.racer; racer != nil && racer != w.calling &&
		(call.Operation == tailnet.OpPutService || call.Operation == tailnet.OpDeleteService) {
		w.racer = nil
		racer.log("runs ahead of a write to %s", call.Name)
		racer.hurry()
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
		c.correctMistakes()
	}
	w.clearSquatters()
}
