package scenario

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
)

// proxyNamespace is the syncer's default, which scenarios keep.
const proxyNamespace = "tailscale"

// Program is one half of the controllers.
type Program string

// The programs.
const (
	Syncer         Program = "syncer"
	Metacontroller Program = "metacontroller"
)

// Timer is a setting of the syncer that a scenario can wait for by name.
type Timer string

// The timers.
const (
	Drain Timer = "drain"
	Drift Timer = "drift"
)

// Backend is a cluster with tailsyncer installed, the scenario's flags in
// force, the namespaces default and tailscale, and an empty tailnet.
type Backend interface {
	Place() Place
	Client() dynamic.Interface
	Tailnet() *embedded.Tailnet
	// LoginServer is the URL of that tailnet.
	LoginServer() string
	Sim() *sim.Sim

	// Eventually lets the controllers work, and a little time pass, until check
	// returns nil. It gives up with the last error.
	Eventually(ctx context.Context, check func() error) error
	// Settle returns once the controllers have nothing more to do for now.
	Settle(ctx context.Context) error
	// Pass lets time go by.
	Pass(ctx context.Context, duration time.Duration) error
	// Span is how long it takes until a timer has surely run out.
	Span(timer Timer) time.Duration
	// Provoke gives the controllers a fair chance to change what they should not.
	Provoke(ctx context.Context) error

	// Stop kills a program, and Start starts it unless it is running.
	Stop(program Program) error
	Start(ctx context.Context, program Program) error
	// Configure restarts the syncer with other flags.
	Configure(ctx context.Context, flags []string) error
	// ReplaceSystemNamespace gives kube-system a new UID.
	ReplaceSystemNamespace(ctx context.Context) error
}

// run is a scenario in progress.
type run struct {
	Backend
	ctx       context.Context
	variables variables
	// on names the tailnet that the steps are about. It is empty for the default one.
	on string

	// applied is what was last applied of each object, and created their order.
	applied map[ref]object
	created []ref
	// foreign has the operator IDs, Tailscale Services and device IDs that the
	// scenario put on the tailnet itself.
	foreign  map[string]bool
	snapshot snapshot
	// backup is what has been backed up and not yet restored.
	backup []unstructured.Unstructured
}

// Run plays a scenario. It then deletes what the scenario made and checks that
// nothing is left, so after a nil result the back end can be used again.
func Run(ctx context.Context, scenario *Scenario, backend Backend) error {
	r := &run{Backend: backend, ctx: ctx, variables: variables{}, applied: map[ref]object{}, foreign: map[string]bool{}}
	err := r.play(scenario)
	if err != nil {
		err = fmt.Errorf("%w\n\n%s", err, r.describe())
	}
	return err
}

func (r *run) play(scenario *Scenario) error {
	if err := r.prelude(); err != nil {
		return fmt.Errorf("before %s: %w", scenario.Name, err)
	}
	for _, written := range scenario.steps {
		step, err := written.expanded(r.variables)
		if err == nil {
			err = step.run(r, step)
		}
		if err = errors.Join(r.Sim().Crashes(), r.audited(), err); err != nil {
			return fmt.Errorf("%s.yaml:%d: %s: %w", scenario.Name, step.line, step.text, err)
		}
	}
	if err := errors.Join(r.epilogue(), r.Sim().Crashes(), r.audited()); err != nil {
		return fmt.Errorf("after %s: %w", scenario.Name, err)
	}
	return nil
}

func (r *run) prelude() error {
	system, err := r.get(mustKind("Namespace").ref("", "kube-system"))
	if err != nil {
		return err
	}
	r.variables["us"], r.variables["api"] = string(system.GetUID()), r.LoginServer()
	return r.apply(object{
		"kind":     "IngressClass",
		"metadata": object{"name": "tailscale"},
		"spec":     object{"controller": "tailscale.com/ts-ingress"},
	})
}

func (r *run) epilogue() error {
	r.Sim().Reset()
	r.on = ""
	for _, tailnet := range r.Tailnet().All() {
		tailnet.Inject(nil)
	}
	if err := errors.Join(r.Start(r.ctx, Syncer), r.Start(r.ctx, Metacontroller)); err != nil {
		return err
	}
	if err := r.eventually(r.checkStatusRules); err != nil {
		return fmt.Errorf("checking the status rules: %w", err)
	}
	if err := r.checkIdle(); err != nil {
		return fmt.Errorf("restarting on a settled cluster: %w", err)
	}
	if err := r.deleteEverything(); err != nil {
		return fmt.Errorf("deleting everything: %w", err)
	}
	return nil
}

// eventually does not wait on a mistake.
func (r *run) eventually(check func() error) error {
	var mistaken error
	err := r.Eventually(r.ctx, func() error {
		err := check()
		if isMistake(err) {
			mistaken, err = err, nil
		}
		return err
	})
	return errors.Join(mistaken, err)
}
