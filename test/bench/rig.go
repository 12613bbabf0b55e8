//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/stock"
)

// These are inside the benchmark's own network namespace.
const (
	metacontrollerPprof = "127.0.0.1:6060"
	metricsPort         = "6061"
	syncerMetrics       = "127.0.0.1:" + metricsPort
)

// rig is one cluster with one of the two systems and a ready group.
type rig struct {
	*options
	system string
	size   int

	plane   *cluster.ControlPlane
	tailnet *embedded.Tailnet
	calls   callLog
	kubelet *cluster.Kubelet
	// controllers are the processes that count as the system, in starting order.
	controllers []*cluster.Process
	closers     []func()

	// present numbers the Ingresses that exist, and created counts all that ever did.
	present        []int
	created        int
	backendChanges int
	// laps holds the time of each lap of the action under way.
	laps sync.Map
	// churning says that the system will never be idle again.
	churning bool
}

// runSequence takes measures in turn on one fresh cluster.
func runSequence(ctx context.Context, o *options, system string, size int, sequence []measure) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &rig{options: o, system: system, size: size, tailnet: embedded.New(embedded.Options{Latency: o.latency})}
	r.calls.byName = map[string]int{}
	r.tailnet.Inject(r.calls.note)
	defer r.close()
	if err := r.start(ctx); err != nil {
		return r.withLogs(err)
	}

	for _, measure := range sequence {
		r.awaitQuiet(ctx)
		if err := r.inspect(ctx, measure); err != nil {
			return r.withLogs(fmt.Errorf("%s: %w", measure.name, err))
		}
	}
	return r.kubelet.Crashes()
}

func (r *rig) start(ctx context.Context) error {
	start := r.startOurs
	if r.system == systemStock {
		start = r.startStock
	}
	if err := start(ctx); err != nil {
		return err
	}
	r.kubelet = cluster.StartKubelet(r.plane.Client, r.tailnet, sim.Options{SkipMinReady: true})
	r.closers = append(r.closers, r.kubelet.Close)

	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	ready := r.track(ctx, tailscale.ProxyGroups(settings.StockAPIGroup), "", groupName, func(group *unstructured.Unstructured) bool {
		return hasCondition(group, tailscale.ConditionGroupReady)
	})
	if err := r.plane.Apply(ctx, groupManifest); err != nil {
		return err
	}
	if err := ready.reach(ctx, 1); err != nil {
		return fmt.Errorf("waiting for the group: %w", err)
	}
	return nil
}

func (r *rig) startStock(ctx context.Context) error {
	crds, err := stock.CRDs(ctx)
	if err != nil {
		return err
	}
	if r.plane, err = cluster.StartControlPlane(ctx, cluster.ControlPlaneOptions{CRDs: []string{crds}}); err != nil {
		return err
	}
	r.closers = append(r.closers, r.plane.Close)
	operator, err := stock.Start(ctx, r.plane, r.tailnet)
	if operator != nil {
		r.controllers, r.closers = []*cluster.Process{operator.Process}, append(r.closers, operator.Kill)
	}
	return err
}

func (r *rig) startOurs(ctx context.Context) error {
	options := cluster.Options{Tailnet: r.tailnet, NoKubelet: true, Syncer: r.syncer, Metacontroller: r.metacontroller}
	options.Syncer.Args, options.Syncer.MetricsPort = slices.Clone(r.syncer.Args), metricsPort
	options.Syncer.Env = append(cluster.ImageEnv(), r.syncer.Env...)
	if r.dedicated {
		options.Syncer.Args = append(options.Syncer.Args, "--ungrouped=dedicated", fmt.Sprint("--max-dedicated-per-namespace=", r.size))
	}
	if r.profiles != "" {
		options.Syncer.Args = append(options.Syncer.Args, "--pprof")
		options.Metacontroller.Args = append([]string{"--pprof-address=" + metacontrollerPprof}, r.metacontroller.Args...)
	}
	stack, err := cluster.Start(ctx, options)
	if err != nil {
		return err
	}
	r.plane, r.closers = stack.ControlPlane, append(r.closers, stack.Close)
	r.controllers = append(slices.Clone(stack.Syncer.Replicas), stack.Metacontroller.Process)
	return nil
}

func (r *rig) close() {
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
}

func (r *rig) withLogs(err error) error {
	for _, process := range r.controllers {
		err = fmt.Errorf("%w\n%s", err, process.LogTail(10))
	}
	if r.kubelet != nil {
		err = errors.Join(err, r.kubelet.Err(), r.kubelet.Crashes(), r.kubelet.Waiting())
	}
	return err
}

// awaitQuiet waits for a second in which the system all but idles. Its slow
// background checks never stop, so it can't wait for none.
func (r *rig) awaitQuiet(ctx context.Context) {
	const idleCPU, idleCalls = 50 * time.Millisecond, 4
	for deadline := time.Now().Add(r.quietCap); time.Now().Before(deadline); {
		cpu, calls := r.cpu(), r.tailnet.Calls()
		if sleep(ctx, time.Second) != nil {
			return
		}
		if (r.churning || r.cpu()-cpu <= idleCPU) && r.tailnet.Calls()-calls <= idleCalls+r.size/500 {
			return
		}
	}
	log.Printf("%s is still busy after %s; going on", r.system, r.quietCap)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
