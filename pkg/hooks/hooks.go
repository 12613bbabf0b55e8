// Package hooks is tailsyncer's Metacontroller hooks as a library: build them with
// [New], and pass each request's bytes to [Hooks.Call].
//
// The hooks hold no Kubernetes credentials. A request has all that they know of
// the cluster, and their only outside calls go to the Tailscale API and, for the
// name of a PeerRelay's load balancer, to DNS.
//
// Requests carry private keys, answers carry auth keys, and whoever may call the
// hooks can mint keys and delete Tailscale Services. Authenticate every caller,
// and log neither body. That is why there is no http.Handler here.
package hooks

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"

	"github.com/tailsyncer/tailsyncer/internal/admission"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/anchor"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/connector"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/dedicated"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/dnsconfig"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/gateway"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ingress"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/metrics"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/peerrelay"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyclass"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxygroup"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/recorder"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/refresh"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/routersecret"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/service"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/vipservice"
)

// ErrBadRequest marks a request that cannot be understood, and that changed
// nothing. The error's text names the cause and quotes no value of the request.
var ErrBadRequest = webhook.ErrBadRequest

// Options are all that the hooks need from outside.
type Options struct {
	// Settings start from [DefaultSettings].
	Settings Settings
	// API reaches the default tailnet, and those of Tailnet resources.
	API API
	// Now is the clock. It defaults to [time.Now].
	Now func() time.Time
	// Log gets no secret. The zero value discards everything.
	Log zerolog.Logger
	// Metrics, if set, gets the counts of hostnames, proxies and API calls.
	Metrics prometheus.Registerer
}

// Hooks answers the calls of every controller. It is safe for concurrent use.
// What it remembers only saves API calls, so any number may serve one cluster.
type Hooks struct {
	controllers map[string]webhook.Controller
}

// New returns the hooks. It makes no call, so it works while the API is down.
func New(options Options) (*Hooks, error) {
	if err := options.Settings.Validate(); err != nil {
		return nil, err
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	observed := metrics.New(options.Now)
	directory, err := tailnets.NewDirectory(tailnets.Options{
		Settings: settings.Settings(options.Settings), Client: clientOptions(options),
		IdentityToken: options.API.TailnetToken, Observe: observed.ObserveAPI,
	}, options.Now)
	if err != nil {
		return nil, err
	}

	env := environment{settings: settings.Settings(options.Settings), tailnets: directory, now: options.Now, log: options.Log}
	count := func(controller webhook.Controller) webhook.Controller { return controller }
	if options.Metrics != nil {
		if err := observed.Register(options.Metrics, directory.Health); err != nil {
			return nil, err
		}
		env.observe, count = observed.ObserveInventory, observed.Counting
	}
	controllers := newControllers(env)
	for route, controller := range controllers {
		controllers[route] = count(controller)
	}
	return &Hooks{controllers: controllers}, nil
}

// environment is what the controllers are built from.
type environment struct {
	settings settings.Settings
	tailnets *tailnets.Directory
	now      func() time.Time
	log      zerolog.Logger
	observe  func(binder.Inventory)
}

func newControllers(env environment) map[string]webhook.Controller {
	builtIn := claim.Kinds{ingress.Kind(env.settings, env.now), service.Kind(env.settings, env.now)}
	gateways := claim.Kinds{gateway.Kind(env.settings, env.now)}
	sources := slices.Concat(builtIn, gateways)
	byName := map[string]webhook.Controller{}
	for _, kind := range sources {
		byName[kind.Controller.Route()] = kind.Controller
	}
	for _, controller := range []webhook.Controller{
		claim.NewMarker(builtIn, env.settings),
		claim.NewMarker(gateways, env.settings),
		gateway.NewClass(env.settings, env.now),
		gateway.NewHTTPRoute(env.settings, env.now),
		gateway.NewGRPCRoute(env.settings, env.now),
		giveback.New(),
		policy.NewController(env.now),
		anchor.New(env.settings, env.tailnets),
		admission.NewController(env.settings),
		dedicated.New(env.settings, env.tailnets, env.now, env.log),
		binder.New(env.settings, env.now, env.tailnets, env.observe),
		binder.NewShard(env.settings, env.now, env.tailnets),
		vipservice.NewWatch(env.settings, sources),
		vipservice.New(env.settings, env.tailnets, env.now, env.log),
		proxygroup.New(env.settings, env.tailnets, env.now, env.log),
		routersecret.New(env.now),
		connector.New(env.settings, env.tailnets, env.now, env.log),
		dnsconfig.New(env.settings, env.now),
		peerrelay.New(env.settings, env.tailnets, net.DefaultResolver.LookupNetIP, env.now, env.log),
		recorder.New(env.settings, env.tailnets, env.now, env.log),
		proxyclass.New(env.settings, env.now),
		refresh.NewPod(env.settings.Namespace),
		refresh.NewWatch(),
		tailnets.New(env.tailnets),
	} {
		byName[controller.Route()] = controller
	}
	return byName
}

// Controllers returns the names of the controllers, sorted. Each has a manifest
// in the folder compositecontrollers.
func (h *Hooks) Controllers() []string { return slices.Sorted(maps.Keys(h.controllers)) }

// Call answers a request of Metacontroller's hook protocol, version 2. The hook
// is "customize", "sync" or "finalize".
//
// Trouble with an object or with the Tailscale API is no error: the answer
// reports it, and keeps what exists. The context bounds the calls to the API.
func (h *Hooks) Call(ctx context.Context, controller, hook string, request []byte) ([]byte, error) {
	switch controller = kinds.Route(controller); {
	case h.controllers[controller] == nil:
		return nil, fmt.Errorf("%w: the controllers are %s", ErrBadRequest, strings.Join(h.Controllers(), ", "))
	case !webhook.Operation(hook).Known():
		return nil, fmt.Errorf("%w: the hooks are customize, sync and finalize", ErrBadRequest)
	default:
		return h.controllers[controller].Call(ctx, webhook.Operation(hook), request)
	}
}
