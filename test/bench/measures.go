//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// measure records one or more results.
type measure struct {
	name string
	take func(*rig, context.Context) error
}

// ingressMeasures share one cluster, which the first of them fills. Memory is
// read before a restart resets its peak, and churn spoils the cluster for the rest.
var ingressMeasures = []measure{
	{"apply", (*rig).measureApply},
	singleChange("add", (*rig).addIngress),
	singleChange("backend", (*rig).changeBackend),
	singleChange("delete", (*rig).deleteIngress),
	singleChange("proxy-restart", (*rig).restartProxy),
	{"settled", (*rig).measureSettled},
	{"memory", (*rig).measureMemory},
	singleChange("restart", (*rig).restartController),
	{"outage", (*rig).measureOutage},
	{"churn", (*rig).measureChurn},
}

func singleChange(name string, prepare preparation) measure {
	return measure{name, func(r *rig, ctx context.Context) error { return r.measureChange(ctx, name, prepare) }}
}

// capacityMeasure is for tailsyncer alone, and runs only if it is asked for.
var capacityMeasure = measure{"capacity", (*rig).measureCapacity}

var servicesMeasure = measure{"services", (*rig).measureServices}

func measureNames() []string {
	var names []string
	for _, m := range append(slices.Clone(ingressMeasures), servicesMeasure) {
		names = append(names, m.name)
	}
	return names
}

// sequences returns the chosen measures, in one list for each cluster.
func (o *options) sequences() [][]measure {
	var sequences [][]measure
	unchosen := func(m measure) bool { return !slices.Contains(o.measures, m.name) }
	if rest := slices.DeleteFunc(slices.Clone(ingressMeasures[1:]), unchosen); len(rest) > 0 || !unchosen(ingressMeasures[0]) {
		sequences = append(sequences, slices.Concat(ingressMeasures[:1], rest))
	}
	if !unchosen(servicesMeasure) {
		sequences = append(sequences, []measure{servicesMeasure})
	}
	if o.dedicated {
		return [][]measure{{dedicatedMeasure}}
	}
	if o.capacity {
		return [][]measure{{capacityMeasure}}
	}
	return sequences
}

// sample is the cost of one timed action.
type sample struct {
	took, cpu time.Duration
	// calls counts all API calls, and ownCalls those about the newest Ingress.
	calls, ownCalls int
	// capped says that time ran out first.
	capped bool
	// laps are the times to points on the way, by name.
	laps map[string]time.Duration
}

// action is what the clock runs for.
type action func(context.Context) error

func (r *rig) time(ctx context.Context, limit time.Duration, act action) (sample, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	newest := names.TailscaleService(app(r.created - 1))
	start, cpu, calls, ownCalls := time.Now(), r.cpu(), r.tailnet.Calls(), r.calls.about(newest)
	r.laps.Clear()
	err := act(limited)
	cost := sample{took: time.Since(start), cpu: r.cpu() - cpu, calls: r.tailnet.Calls() - calls, ownCalls: r.calls.about(newest) - ownCalls}
	cost.laps = map[string]time.Duration{}
	for name, at := range r.laps.Range {
		cost.laps[name.(string)] = at.(time.Time).Sub(start)
	}
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		cost.capped, err = true, nil
	}
	return cost, err
}

// lap notes that the action under way has come to a point.
func (r *rig) lap(name string) action {
	return func(context.Context) error {
		r.laps.Store(name, time.Now())
		return nil
	}
}

func (r *rig) createBackends(ctx context.Context) error {
	if err := r.createNamespaces(ctx); err != nil {
		return err
	}
	return r.createAll(ctx, kube.Services, r.size, func(i int) string { return serviceManifest(appNamespace(i), app(i)) })
}

func (r *rig) measureApply(ctx context.Context) error {
	if err := r.createBackends(ctx); err != nil {
		return err
	}
	for range r.size {
		r.present = append(r.present, r.created)
		r.created++
	}

	cost, err := r.measureBulk(ctx, "apply", kube.Ingresses, ingressManifest, ingressReady)
	if err == nil && cost.capped {
		err = errors.New("not every Ingress became ready, so the other measures would mean nothing")
	}
	return err
}

func (r *rig) measureServices(ctx context.Context) error {
	if err := r.createNamespaces(ctx); err != nil {
		return err
	}
	if err := r.createAll(ctx, kube.EndpointSlices, r.size, func(i int) string { return sliceManifest(appNamespace(i), app(i)) }); err != nil {
		return err
	}
	_, err := r.measureBulk(ctx, "services", kube.Services, loadBalancerManifest, serviceReady)
	return err
}

// measureBulk creates every object, and waits until all are ready at once.
func (r *rig) measureBulk(
	ctx context.Context, name string, resource schema.GroupVersionResource, manifest func(int) string,
	test func(*unstructured.Unstructured) bool,
) (sample, error) {
	ready := r.track(ctx, resource, "", "", test)
	r.awaitQuiet(ctx)
	go func() {
		for sleep(ctx, 30*time.Second) == nil {
			log.Printf("%s: %d of %d ready", r.system, ready.count(), r.size)
		}
	}()

	cost, err := r.time(ctx, r.bulkCap, func(ctx context.Context) error {
		if err := r.createAll(ctx, resource, r.size, manifest); err != nil {
			return err
		}
		return ready.reach(ctx, r.size)
	})
	if err != nil {
		return cost, err
	}
	if cost.capped {
		log.Printf("%s: only %d of %d ready after %s", r.system, ready.count(), r.size, r.bulkCap)
	}
	return cost, r.record(cost.capped, 1, map[string]float64{
		name: cost.took.Seconds(), name + "-cpu": cost.cpu.Seconds(), name + "-calls": float64(cost.calls), name + "-memory": r.peakMemory(),
	})
}

// preparation sets up one change off the clock. Its watches end with ctx.
type preparation func(*rig, context.Context) (action, error)

// measureChange records the medians of several samples, or of fewer if they are slow.
// That of the CPU is taken apart, since a resync of every object can fall into any sample.
func (r *rig) measureChange(ctx context.Context, name string, prepare preparation) error {
	const patience = 90 * time.Second
	var samples []sample
	for start := time.Now(); len(samples) < r.repeats; {
		cpu := r.cpu()
		cost, err := r.sampleChange(ctx, prepare)
		if err != nil {
			return err
		}
		r.awaitQuiet(ctx)
		cost.cpu = r.cpu() - cpu // The work goes on after the change has arrived.
		if samples = append(samples, cost); cost.capped || time.Since(start) > patience {
			break
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.cpu, b.cpu) })
	cpu := samples[len(samples)/2].cpu
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.took, b.took) })
	median := samples[len(samples)/2]
	figures := map[string]float64{
		name: median.took.Seconds(), name + "-cpu": cpu.Seconds(),
		name + "-calls": float64(median.calls), name + "-own-calls": float64(median.ownCalls),
	}
	for lap, took := range median.laps {
		figures[name+"-"+lap] = took.Seconds()
	}
	return r.record(median.capped, len(samples), figures)
}

func (r *rig) sampleChange(ctx context.Context, prepare preparation) (sample, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	act, err := prepare(r, ctx)
	if err != nil {
		return sample{}, err
	}
	return r.time(ctx, r.changeCap, act)
}

func (r *rig) measureMemory(context.Context) error {
	return r.record(false, 1, map[string]float64{"memory": r.peakMemory()})
}

// measureSettled counts requests to write, even those that change nothing.
func (r *rig) measureSettled(ctx context.Context) error {
	before, err := r.clusterWrites(ctx)
	if err != nil {
		return err
	}
	apiWrites := r.tailnet.Writes()
	cost, err := r.time(ctx, 2*r.settled, func(ctx context.Context) error { return sleep(ctx, r.settled) })
	if err != nil {
		return err
	}
	after, err := r.clusterWrites(ctx)
	if err != nil {
		return fmt.Errorf("counting writes: %w", err)
	}
	minutes := r.settled.Minutes()
	return r.record(false, 1, map[string]float64{
		"settled-writes": (after.since(before).total() + float64(r.tailnet.Writes()-apiWrites)) / minutes,
		"settled-calls":  float64(cost.calls) / minutes,
		"settled-cpu":    cost.cpu.Seconds() / minutes,
	})
}
