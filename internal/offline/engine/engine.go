// Package engine is a cluster in memory that runs the production hooks by the
// real controller manifests. It is behind syncer render, the offline scenarios
// and the model test.
//
// Nothing happens until it is asked to settle or step, time passes only in
// Advance, and the same calls give the same bytes. It is not safe for concurrent use.
package engine

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rs/zerolog"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/metacontroller"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
	"github.com/tailsyncer/tailsyncer/internal/offline/workloads"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

// Options configure an Engine. The zero value works.
type Options struct {
	// Settings are the syncer's. They default to settings.Default if they have no namespace.
	Settings settings.Settings
	// Clock and Tailnet may be shared between engines. A Tailnet must go by the Clock.
	Clock   *Clock
	Tailnet *embedded.Tailnet
	// Replicas is how many syncers run, which share nothing. The default is one.
	Replicas int
	// Route picks the syncer for a call. By default they take turns, for each hook apart.
	Route func(operation webhook.Operation) int
	// Tap, if set, sees each request to a hook. It must not change the body.
	Tap func(route string, operation webhook.Operation, body []byte)
	// NoWebhook leaves the admission webhook out. With it in, Services pass it while the syncer runs.
	NoWebhook bool
	// GatewayAPI, if set, is installed too.
	GatewayAPI *GatewayAPI
	// Log is the hooks' log.
	Log zerolog.Logger
}

// Engine is a cluster with tailsyncer installed: its CRDs, controllers and
// Binder, and the namespaces default, kube-system and the proxies'.
type Engine struct {
	options   Options
	server    *apiserver.Server
	collector *apiserver.Collector
	workloads *workloads.Controller
	proxies   *sim.Sim

	manifests []*metacontroller.Manifest
	// metacontroller and hooks are nil while they are stopped.
	metacontroller *metacontroller.Metacontroller
	hooks          []*hooks.Hooks
	// turns counts the calls of each hook.
	turns       map[string]int
	lastWritten apiserver.Key
}

// New returns a running cluster that has yet to settle.
func New(options Options) (*Engine, error) {
	if options.Settings.Namespace == "" {
		options.Settings = settings.Default()
	}
	options.Clock = cmp.Or(options.Clock, NewClock())
	if options.Tailnet == nil {
		options.Tailnet = embedded.New(embedded.Options{Now: options.Clock.Now})
	}
	installed, err := installationFor(options.Settings)
	if err != nil {
		return nil, err
	}

	installed = installed.with(options.GatewayAPI)
	server := apiserver.New(fmt.Sprint("cluster-", len(options.Clock.engines)), options.Clock.Now, installed.resources)
	e := &Engine{
		options: options, server: server, manifests: installed.controllers,
		collector: apiserver.NewCollector(server), workloads: workloads.New(server),
		proxies: sim.New(server, options.Tailnet, sim.Options{
			Namespace: options.Settings.Namespace, Now: options.Clock.Now, Cache: views{server}, Node: "simulated",
		}),
	}
	server.Watch(e.observe)
	server.Mutate(e.admit)
	options.Clock.engines = append(options.Clock.engines, e)
	if err := installed.populate(server, options.Settings.Namespace); err != nil {
		return nil, err
	}
	return e, e.Start()
}

// Client reads and writes the cluster as one would a real one. It cannot watch.
func (e *Engine) Client() dynamic.Interface { return e.server }

// Server gives access to the cluster's objects without copies, and to its changes.
func (e *Engine) Server() *apiserver.Server { return e.server }

// Tailnet returns the tailnet that the cluster is on.
func (e *Engine) Tailnet() *embedded.Tailnet { return e.options.Tailnet }

// Clock returns the cluster's clock.
func (e *Engine) Clock() *Clock { return e.options.Clock }

// Sim returns the kubelet and the proxies.
func (e *Engine) Sim() *sim.Sim { return e.proxies }

// Metacontroller returns the running Metacontroller, or nil. Use it to take
// single steps, to make caches lag, and to repeat or reorder calls.
func (e *Engine) Metacontroller() *metacontroller.Metacontroller { return e.metacontroller }

// Start starts the syncer and Metacontroller, with nothing in memory. If they
// were running, it restarts them.
func (e *Engine) Start() (err error) {
	if err := e.StartSyncer(); err != nil {
		return err
	}
	e.metacontroller, err = metacontroller.Start(metacontroller.Options{
		Server: e.server, Manifests: e.manifests, Now: e.options.Clock.Now, Call: e.call,
	})
	return err
}

// Stop stops the syncer and Metacontroller. Kubernetes and the proxies carry on.
func (e *Engine) Stop() { e.metacontroller, e.hooks = nil, nil }

// StartSyncer starts or restarts the syncer alone.
func (e *Engine) StartSyncer() (err error) {
	e.hooks, e.turns = make([]*hooks.Hooks, max(e.options.Replicas, 1)), map[string]int{}
	chosen := hooks.Settings(e.options.Settings)
	if !e.options.NoWebhook {
		chosen.AdmissionPort = admissionPort
	}
	for i := range e.hooks {
		e.hooks[i], err = hooks.New(hooks.Options{
			Settings: chosen, API: API(e.options.Tailnet), Now: e.options.Clock.Now, Log: e.options.Log,
		})
		if err != nil {
			e.hooks = nil
			return err
		}
	}
	return nil
}

// API returns the way for the hooks to reach a tailnet in memory.
func API(inMemory *embedded.Tailnet) hooks.API {
	client := inMemory.ClientOptions()
	return hooks.API{
		URL: client.BaseURL, Transport: client.Transport,
		Credentials: func() (hooks.Credentials, error) {
			grant, err := client.Credentials()
			return hooks.Credentials(grant), err
		},
		TailnetToken: func(string) (string, error) { return "header.claims.signature", nil },
	}
}

// StopMetacontroller leaves the syncer running, with nothing but the API server to call it.
func (e *Engine) StopMetacontroller() { e.metacontroller = nil }

// StopSyncer makes every hook call fail.
func (e *Engine) StopSyncer() { e.hooks = nil }

// Reconfigure restarts the syncer and Metacontroller with other settings. The API
// group must stay the same, and the simulated proxies run only in the first namespace.
func (e *Engine) Reconfigure(changed settings.Settings) error {
	e.options.Settings = changed
	return e.Start()
}

// Failures returns the syncs that are failing, which a real cluster shows as SyncError Events.
func (e *Engine) Failures() []metacontroller.Failure {
	if e.metacontroller == nil {
		return nil
	}
	return e.metacontroller.Failures()
}

func (e *Engine) call(ctx context.Context, route string, operation webhook.Operation, body []byte) ([]byte, error) {
	if e.hooks == nil {
		return nil, fmt.Errorf("nothing answers at /v1/%s/%s", route, operation)
	}
	if e.options.Tap != nil {
		e.options.Tap(route, operation, body)
	}
	hook := route + "/" + string(operation)
	e.turns[hook]++
	turn := e.turns[hook]
	if e.options.Route != nil {
		turn = e.options.Route(operation)
	}
	return e.hooks[turn%len(e.hooks)].Call(ctx, route, string(operation), body)
}

func (e *Engine) observe(change apiserver.Change) {
	e.lastWritten = change.Latest().Key()
	if e.metacontroller != nil {
		e.metacontroller.Observe(change)
	}
}

// ReplaceSystemNamespace gives kube-system a new UID, as another cluster would have.
func (e *Engine) ReplaceSystemNamespace(context.Context) error {
	key := apiserver.Namespaces.Key("", metav1.NamespaceSystem)
	if err := e.server.Delete(key, metav1.DeleteOptions{}); err != nil {
		return err
	}
	e.collector.Step()
	_, err := e.server.Apply(key, "installation", apiserver.Fields{})
	return err
}

// views is a sim.Cache that is never stale and copies nothing.
type views struct{ server *apiserver.Server }

func (v views) resource(name schema.GroupVersionResource) *apiserver.Resource {
	return v.server.ResourceNamed(name.GroupVersion().String(), name.Resource)
}

func (v views) Get(_ context.Context, resource schema.GroupVersionResource, namespace, name string) (*unstructured.Unstructured, error) {
	if object := v.server.Get(v.resource(resource).Key(namespace, name)); object != nil {
		return object.View(), nil
	}
	return nil, nil
}

func (v views) List(
	_ context.Context, resource schema.GroupVersionResource, namespace string,
) (found []*unstructured.Unstructured, _ error) {
	for _, object := range v.server.Find(v.resource(resource).Any()) {
		if object.Namespace == namespace {
			found = append(found, object.View())
		}
	}
	return found, nil
}
