package model

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/offline/metacontroller"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

const proxyNamespace = "tailscale"

// world is one history as it unfolds.
type world struct {
	// dice make the choices of the current step.
	dice      *rand.Rand
	ctx       context.Context
	clock     *engine.Clock
	tailnet   *embedded.Tailnet
	clusters  []*cluster
	foreign   foreign
	squatters squatters
	// gatewayAPI, if set, is installed in each cluster.
	gatewayAPI *engine.GatewayAPI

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
	name     string
	settings settings.Settings
	server   *apiserver.Server
	// claims has what was last applied to each slot.
	claims map[slot]claim
	// earned has the addresses that no accident may cost.
	earned map[slot]earning
	// open are syncs that have begun and not finished.
	open []*openSync
	// lagging names the kinds whose caches are behind.
	lagging      []string
	certificates *certificateWatch
	// tornDown says that a group was deleted in the foreground.
	tornDown bool
	// restored says that the cluster came from a backup.
	restored bool
}

type openSync struct {
	*metacontroller.Sync
	called bool
}

// violation ends a history from wherever it is found.
type violation struct{ error }

// play runs a history: a seed for the start, and one for each step. As steps
// share no random numbers, any of them can be left out to shrink a failure.
func play(ctx context.Context, start uint64, steps []uint64) (*world, error) {
	w := &world{ctx: ctx, clock: engine.NewClock(), dice: rand.New(rand.NewPCG(start, 0))}
	return w, w.attempt(func() { w.play(steps) })
}

// attempt runs a history, and returns the violation that ended it, if any.
func (w *world) attempt(history func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			found, ok := cause.(violation)
			if !ok {
				panic(cause)
			}
			err = found.error
		}
	}()
	history()
	return nil
}

func (w *world) play(steps []uint64) {
	w.build()
	w.begin()
	for _, seed := range steps {
		w.dice = rand.New(rand.NewPCG(seed, 1))
		c := pick(w, w.clusters)
		pick(w, actions)(c)
		c.proceed()
	}
	w.endFaults()
	w.converge()
	w.checkQuiet()
}

func (w *world) build() {
	w.tailnet = embedded.New(embedded.Options{Now: w.clock.Now})
	w.tailnet.Inject(w.inject)
	exclusive := w.oneIn(3)
	w.record("names are exclusive: %t", exclusive)
	for _, name := range []string{"east", "west"} {
		config := settings.Default()
		config.OperatorID, config.Ungrouped, config.Exclusive = name, settings.UngroupedIgnore, exclusive
		w.addCluster(name, config)
	}
	w.plantForeign()
}

// addCluster adds one with two syncers, which take turns at the calls.
func (w *world) addCluster(name string, config settings.Settings) *cluster {
	running, err := engine.New(engine.Options{Settings: config, Clock: w.clock, Tailnet: w.tailnet, Replicas: 2, GatewayAPI: w.gatewayAPI})
	w.must(err)
	c := &cluster{
		Engine: running, world: w, name: name, settings: config, server: running.Server(), claims: map[slot]claim{}, earned: map[slot]earning{},
	}
	c.certificates = watchCertificates(c)
	c.install()
	w.clusters = append(w.clusters, c)
	return c
}

// begin gives most histories something to break.
func (w *world) begin() {
	for _, c := range w.clusters {
		if !w.oneIn(5) {
			c.putGroup(ingressGroups[0], 1)
			c.create(pick(w, slots))
		}
		if !w.oneIn(4) {
			c.settle()
		}
	}
}

var actions = slices.Concat(
	weighted(6, (*cluster).changeClaim),
	weighted(3, (*cluster).deleteClaim),
	weighted(3, (*cluster).changeGroup),
	weighted(1, (*cluster).deleteGroup),
	weighted(3, (*cluster).changeSet),
	weighted(2, (*cluster).meddle),
	weighted(4, (*cluster).haveAccident),
	weighted(2, (*cluster).lag),
	weighted(2, (*cluster).openSync),
	weighted(1, (*cluster).restart),
	weighted(2, (*cluster).failAPI),
	weighted(1, (*cluster).race),
	weighted(1, (*cluster).useConsole),
	weighted(1, (*cluster).mistypeFlag),
	weighted(1, (*cluster).deleteDevice),
	weighted(1, (*cluster).wait),
)

func weighted(weight int, action func(*cluster)) []func(*cluster) {
	return slices.Repeat([]func(*cluster){action}, weight)
}

func (w *world) record(format string, args ...any) {
	w.history = append(w.history, fmt.Sprintf(format, args...))
}

func (c *cluster) log(format string, args ...any) { c.record(c.name+": "+format, args...) }

func (w *world) String() string { return "\t" + strings.Join(w.history, "\n\t") }

func (w *world) must(err error) {
	if err != nil {
		panic(violation{err})
	}
}

func pick[T any](w *world, choices []T) T { return choices[w.dice.IntN(len(choices))] }

func (w *world) oneIn(n int) bool { return w.dice.IntN(n) == 0 }

func (w *world) between(least, most int) int { return least + w.dice.IntN(most-least+1) }

// tally shows that a run was not idle.
type tally struct{ histories, steps, writes, calls, failedCalls, served, shared int }

func (t *tally) add(w *world, steps int) {
	t.histories++
	t.steps += steps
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
