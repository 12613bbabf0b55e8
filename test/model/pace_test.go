package model

import "slices"

// proceed lets a cluster get some way with what just happened, or none.
func (c *cluster) proceed() {
	switch pick(c.world, []string{"none", "none", "settle", "syncs", "rounds"}) {
	case "settle":
		c.settle()
	case "rounds":
		c.rounds(c.between(1, 4))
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
	if running := c.Metacontroller(); running != nil && c.lagging != nil && c.oneIn(3) {
		c.log("the caches catch up")
		running.CatchUp()
		c.lagging = nil
	}
	if c.Metacontroller() == nil && c.oneIn(3) {
		c.start()
	}
}

func (c *cluster) settle() {
	c.log("settle")
	if c.hurry() && c.Metacontroller() != nil && c.lagging == nil && len(c.open) == 0 && len(c.Failures()) == 0 {
		c.noteServed()
	}
}

// hurry runs the cluster by the order that takes the fewest large syncs, which
// are most of a history's cost. It gives up in the end, since a cluster that is
// being lied to need not come to rest.
func (c *cluster) hurry() (atRest bool) {
	defer c.becomeCaller()()
	for range 1500 {
		var queue []string
		if running := c.Metacontroller(); running != nil {
			queue = running.Queue(c.ctx)
		}
		next := slices.IndexFunc(queue, func(route string) bool { return route != "binder" && route != "shard" && route != "proxygroup" })
		if next < 0 {
			before := c.server.Revision()
			if c.must(c.StepKubernetes(c.ctx)); c.server.Revision() != before {
				continue
			}
			next = max(slices.Index(queue, "binder"), 0)
		}
		if len(queue) == 0 {
			return true
		}
		sync := c.Metacontroller().Begin(c.ctx, next)
		sync.Call(c.ctx)
		sync.Finish()
	}
	return false
}

// rounds runs the cluster in the order of its queues.
func (c *cluster) rounds(count int) {
	defer c.becomeCaller()()
	c.log("run %d rounds", count)
	for range count {
		_, err := c.Round(c.ctx)
		c.must(err)
	}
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
