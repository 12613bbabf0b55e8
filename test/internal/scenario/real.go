package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const (
	// realPatience is below the shortest resync period, so that none can make up for a lost event.
	realPatience = 55 * time.Second
	// quiet is how long nothing has to be written for a cluster to count as settled.
	quiet = 700 * time.Millisecond
	// longestWait is the most real time that one step may ask for.
	longestWait = 30 * time.Second
)

// shortTimers are for the scenarios that wait for them. The others keep the
// defaults, lest a deadline or a drift check hide a fault.
var shortTimers = map[Timer]string{Drain: "--drain-timeout=6s", Drift: "--drift-interval=2s"}

// Real is a stack on a real control plane, as a Backend for one scenario after another.
type Real struct {
	stack    *cluster.Stack
	timers   []string
	settings settings.Settings
}

// StartReal starts a stack with that many replicas of the syncer.
// The caller must close it.
func StartReal(ctx context.Context, replicas int) (*Real, error) {
	options := cluster.Options{NoKubelet: true, Syncer: cluster.SyncerOptions{Replicas: replicas}}
	options.ControlPlane.Controllers = cluster.DeploymentControllers
	options.Metacontroller.Env = []string{"GOGC=400"}
	stack, err := cluster.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Real{stack: stack}, nil
}

// Prepare gives a scenario an empty tailnet and its flags, and undoes what an
// earlier one leaves behind even when it passes.
func (b *Real) Prepare(ctx context.Context, scenario *Scenario) error {
	stack := b.stack
	if stack.Kubelet != nil {
		stack.Kubelet.Close()
	}
	stack.Tailnet = embedded.New(embedded.Options{})
	stack.API.Serve(stack.Tailnet)
	stack.Kubelet = cluster.StartKubelet(stack.Client, stack.Tailnet, sim.Options{SkipMinReady: true})

	if scenario.GatewayAPI {
		if err := b.installGatewayAPI(ctx); err != nil {
			return err
		}
	}

	b.timers = nil
	for timer, flag := range shortTimers {
		if scenario.WaitsFor(timer) {
			b.timers = append(b.timers, flag)
		}
	}
	// A restart takes a few hundredths of a second, and also drops the old tailnet's token.
	if err := b.Configure(ctx, scenario.Flags); err != nil {
		return err
	}
	return errors.Join(b.resetBinder(ctx), b.deleteEvents(ctx))
}

func (b *Real) resetBinder(ctx context.Context) error {
	if err := b.stack.ApplyFiles(ctx, cluster.RepoPath("manifests", "binder.yaml")); err != nil {
		return err
	}
	binders := b.Client().Resource(v1alpha1.Binders)
	_, err := binders.Patch(ctx, v1alpha1.BinderName, types.MergePatchType, []byte(`{"spec":{"operatorID":null}}`), metav1.PatchOptions{})
	if err != nil {
		return err
	}
	// The status tells of the flags, and nothing else would have it written again for the new ones.
	outdated := []byte(`{"status":{"observedGeneration":null}}`)
	_, err = binders.Patch(ctx, v1alpha1.BinderName, types.MergePatchType, outdated, metav1.PatchOptions{}, "status")
	if err != nil {
		return err
	}
	// Once the Binder's status is current, the controllers are known to be at work.
	return b.Eventually(ctx, func() error {
		binder, err := binders.Get(ctx, v1alpha1.BinderName, metav1.GetOptions{})
		if err == nil && field(binder.Object, "status", "observedGeneration") != binder.GetGeneration() {
			err = errors.New("the Binder is not being synced")
		}
		return err
	})
}

func (b *Real) deleteEvents(ctx context.Context) error {
	events := b.Client().Resource(mustKind("Event").groupVersionResource())
	list, err := events.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	done := map[string]bool{}
	for _, event := range list.Items {
		if namespace := event.GetNamespace(); !done[namespace] {
			done[namespace] = true
			err = errors.Join(err, events.Namespace(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
		}
	}
	return err
}

// Logs returns the last of what the controllers had to say.
func (b *Real) Logs() string { return b.stack.Logs() }

// Close ends the stack.
func (b *Real) Close() { b.stack.Close() }

// Place implements Backend.
func (*Real) Place() Place { return ControlPlane }

// Client implements Backend.
func (b *Real) Client() dynamic.Interface { return b.stack.Client }

// Tailnet implements Backend.
func (b *Real) Tailnet() *embedded.Tailnet { return b.stack.Tailnet }

// LoginServer implements Backend.
func (b *Real) LoginServer() string { return b.stack.API.URL }

// Sim implements Backend.
func (b *Real) Sim() *sim.Sim { return b.stack.Kubelet.Sim }

// Eventually implements Backend.
func (b *Real) Eventually(ctx context.Context, check func() error) error {
	return cluster.Eventually(ctx, realPatience, check)
}

// Settle implements Backend.
func (b *Real) Settle(ctx context.Context) error { return b.stack.Settle(ctx, quiet, realPatience) }

// Pass implements Backend.
func (b *Real) Pass(_ context.Context, duration time.Duration) error {
	if duration > longestWait {
		return fmt.Errorf("%s is too long for the real clock: shorten it, or mark the scenario `only offline`", duration)
	}
	time.Sleep(duration)
	return nil
}

// Span implements Backend.
func (b *Real) Span(timer Timer) time.Duration { return span(timer, b.settings) }

// Provoke implements Backend. It only waits: resync periods are out of reach.
func (b *Real) Provoke(ctx context.Context) error { return b.Pass(ctx, time.Second) }

// Stop implements Backend.
func (b *Real) Stop(program Program) error {
	processes, err := b.processes(program)
	for _, process := range processes {
		process.Kill()
	}
	return err
}

// Start implements Backend.
func (b *Real) Start(ctx context.Context, program Program) error {
	processes, err := b.processes(program)
	for _, process := range processes {
		err = errors.Join(err, process.Start(ctx))
	}
	return err
}

// processes also knows single replicas, as syncer-0 and so on.
func (b *Real) processes(program Program) ([]*cluster.Process, error) {
	if program == Syncer {
		return b.stack.Syncer.Replicas, nil
	}
	for _, process := range append(slices.Clone(b.stack.Syncer.Replicas), b.stack.Metacontroller.Process) {
		if process.Name == string(program) {
			return []*cluster.Process{process}, nil
		}
	}
	return nil, mistakef("there is no program %q", program)
}

// Configure implements Backend.
func (b *Real) Configure(ctx context.Context, flags []string) (err error) {
	flags = slices.Concat(b.timers, flags)
	if b.settings, err = parseFlags(flags); err != nil {
		return err
	}
	return b.stack.Syncer.Restart(ctx, flags...)
}

// ReplaceSystemNamespace implements Backend.
func (b *Real) ReplaceSystemNamespace(ctx context.Context) error {
	return b.stack.ReplaceSystemNamespace(ctx)
}
