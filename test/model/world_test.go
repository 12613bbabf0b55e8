package model

import (
	"context"
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/tailsyncer/tailsyncer/internal/engine"
	"github.com/tailsyncer/tailsyncer/internal/engine/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/engine/metacontroller"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/embedded"
)

const proxyNamespace = "tailscale"

// world is one history as it unfolds.
type world struct {
	t        *rapid.T
	ctx      context.Context
	clock    *engine.Clock
	tailnet  *embedded.Tailnet
	clusters []*cluster
	foreign  foreign

	history []string
	// faults are for the next calls of the Tailscale API, one each.
	faults      []embedded.Fault
	failedCalls int
	// racer runs between another cluster's read of a Tailscale Service and its write.
	racer, calling *cluster
}

type cluster struct {
	*engine.Engine
	*world
	// name is also the operator ID.
	name   string
	server *apiserver.Server
	// claims has what was last applied to each slot.
	claims map[slot]claim
	// open are syncs that have begun and not finished.
	open         []*openSync
	lagging      bool
	certificates *certificateWatch
}

type openSync struct {
	*metacontroller.Sync
	called bool
}

func newWorld(t *rapid.T) *world {
	w := &world{t: t, ctx: t.Context(), clock: engine.NewClock()}
	w.tailnet = embedded.New(embedded.Options{Now: w.clock.Now})
	w.tailnet.Inject(w.inject)
	for _, name := range []string{"east", "west"} {
		options := engine.Options{Settings: settings.Default(), Clock: w.clock, Tailnet: w.tailnet}
		options.Settings.OperatorID = name
		// Shrinking leads to server-side apply, which is the recommended strategy.
		if options.DefaultApply = w.oneIn(6, "default apply"); options.DefaultApply {
			w.record("%s uses the default apply", name)
		}
		running, err := engine.New(options)
		w.must(err)
		c := &cluster{Engine: running, world: w, name: name, server: running.Server(), claims: map[slot]claim{}}
		c.certificates = watchCertificates(c)
		c.install()
		w.clusters = append(w.clusters, c)
	}
	w.plantForeign()
	return w
}

// begin gives most histories something to break.
func (w *world) begin() {
	for _, c := range w.clusters {
		if !w.oneIn(5, "no group at first") {
			c.putGroup(ingressGroups[0], 1)
			c.create(pick(w, "object", slots))
			c.settle()
		}
	}
}

// actions weights its entries by repeating them.
func (w *world) actions() map[string]func(*rapid.T) {
	actions := map[string]func(*rapid.T){}
	add := func(weight int, name string, act func(*cluster)) {
		for i := range weight {
			actions[fmt.Sprint(name, " ", i+1)] = func(*rapid.T) {
				c := pick(w, "cluster", w.clusters)
				act(c)
				c.proceed()
			}
		}
	}
	add(6, "change a claim", (*cluster).changeClaim)
	add(3, "delete a claim", (*cluster).deleteClaim)
	add(3, "change a group", (*cluster).changeGroup)
	add(1, "delete a group", (*cluster).deleteGroup)
	add(1, "delete a Pod", (*cluster).deletePod)
	add(2, "lag", (*cluster).lag)
	add(2, "open a sync", (*cluster).openSync)
	add(1, "restart", (*cluster).restart)
	add(2, "fail the API", (*cluster).failAPI)
	add(1, "race", (*cluster).race)
	add(1, "wait", (*cluster).wait)
	return actions
}

func (w *world) record(format string, args ...any) {
	w.history = append(w.history, fmt.Sprintf(format, args...))
}

func (c *cluster) log(format string, args ...any) { c.record(c.name+": "+format, args...) }

// must ends the test with the history in words, which is easier to read than rapid's draws.
func (w *world) must(err error) {
	if err != nil {
		w.t.Helper()
		w.t.Fatalf("%v\nhistory:\n  %s", err, strings.Join(w.history, "\n  "))
	}
}

func pick[T any](w *world, label string, choices []T) T {
	return choices[w.number(0, len(choices)-1, label)]
}

func (w *world) oneIn(n int, label string) bool { return w.number(1, n, label) == n }

// number draws evenly, where rapid's integers favour the ends of their range.
func (w *world) number(least, most int, label string) int {
	return least + rapid.IntRange(0, 1<<10).Draw(w.t, label)%(most-least+1)
}

// tally shows that a run was not idle.
type tally struct{ histories, steps, writes, calls, failedCalls, served, shared int }

func (t *tally) add(w *world) {
	t.histories++
	t.steps += len(w.history)
	t.calls += w.tailnet.Calls()
	t.failedCalls += w.failedCalls
	for _, c := range w.clusters {
		t.writes += c.server.Revision()
	}
	for _, service := range w.tailnet.Services() {
		east, west := w.clusters[0].owns(service), w.clusters[1].owns(service)
		if east || west {
			t.served++
		}
		if east && west {
			t.shared++
		}
	}
}

func (t tally) String() string {
	return fmt.Sprintf("%d histories, %d steps, %d cluster writes, %d Tailscale API calls of which %d were made to fail; "+
		"they ended with %d Tailscale Services, %d of them shared by both clusters",
		t.histories, t.steps, t.writes, t.calls, t.failedCalls, t.served, t.shared)
}
