// Package tailnets tells a controller how to reach its parent's tailnet, and is
// the controller of Tailnets.
//
// A customize hook sees only its parent, so it cannot follow a Tailnet to its
// Secret. Instead:
//  1. The Tailnet's controller checks the credentials, and copies them with the
//     login URL to a Secret that is named after the Tailnet.
//  2. Another controller selects that copy with [Directory.Rule], and reads it with [Directory.Find].
//  3. A deleted Tailnet stays, with its copy, until no object names it in spec.tailnet.
//
// Credentials that lead to another tailnet than the one in use are not copied. For the syncer's own, see [Directory.Record].
package tailnets

import (
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// idleClientLifetime is that of an access token, which is most of what a client saves.
const idleClientLifetime = time.Hour

var secrets = corev1.SchemeGroupVersion.WithResource("secrets")

// Tailnet is the tailnet that a parent is on.
type Tailnet struct {
	// API is never nil. If there is a Problem, every call of it fails.
	API tailnet.API
	// LoginServer is the proxies' control server. It is empty if there is a Problem.
	LoginServer string
	// Problem says why the tailnet cannot be used.
	Problem *v1alpha1.Problem
}

// Options configure a Directory.
type Options struct {
	Settings settings.Settings
	// Client is that of the default tailnet. The others differ in URL and credentials.
	Client tailnet.Options
	// IdentityToken, if set, returns the JWT of a Tailnet whose Secret has an audience.
	IdentityToken func(name string) (string, error)
	// Observe, if set, is told of every call that has ended.
	Observe func(name string, operation tailnet.Operation, result tailnet.Result, took time.Duration)
}

// Directory has a client for each tailnet, each with its own rate limit and
// breaker. The default tailnet has the empty name.
type Directory struct {
	options Options
	now     func() time.Time
	// standard is the default tailnet's client, and none is for a tailnet that is not found.
	standard, none *tailnet.Client
	services       atomic.Pointer[servicesCheck]

	mutex sync.Mutex
	// clients is no expiring cache, because Health has to list it.
	clients map[access]*client
}

type client struct {
	*tailnet.Client
	used time.Time
	// worked is when the credentials last passed the Tailnet's check, if they did.
	worked atomic.Pointer[time.Time]
}

// NewDirectory returns a directory. It makes no call.
func NewDirectory(options Options, now func() time.Time) (*Directory, error) {
	options.Client.Pool = tailnet.NewPool()
	d := &Directory{options: options, now: now, clients: map[access]*client{}}
	var err error
	if d.standard, err = d.newClient("", options.Client.BaseURL, options.Client.Credentials); err != nil {
		return nil, err
	}
	d.none, err = tailnet.NewClient(tailnet.Options{BaseURL: options.Client.BaseURL, Credentials: func() (tailnet.Grant, error) {
		return tailnet.Grant{}, errors.New("the Tailnet in spec.tailnet is missing, or has no credentials that work")
	}})
	return d, err
}

// Rule selects what [Directory.Find] needs.
func (d *Directory) Rule(name string) webhook.Rule {
	if name == "" {
		return RecordRule(d.options.Settings)
	}
	return webhook.Named(secrets, names.TailnetCopy(name)).In(d.options.Settings.CredentialsNamespace)
}

// Find returns the tailnet that a spec.tailnet names, given a request's related Secrets.
func (d *Directory) Find(name string, related webhook.Set[corev1.Secret]) Tailnet {
	if name == "" {
		return d.findDefault(related)
	}
	if d.options.Settings.BesideStock() {
		return Tailnet{API: d.none, Problem: v1alpha1.Problemf(reasons.TailnetUnavailable,
			"spec.tailnet cannot be used beside the stock operator, which has the Tailnets; leave it out to join the syncer's tailnet")}
	}
	if copied, found := readCopy(name, related.Get(d.options.Settings.CredentialsNamespace, names.TailnetCopy(name))); found {
		if api, err := d.clientFor(copied); err == nil {
			return Tailnet{API: api, LoginServer: copied.loginURL}
		}
	}
	return Tailnet{API: d.none, Problem: v1alpha1.Problemf(reasons.TailnetUnavailable,
		"Tailnet %q does not exist, or has no credentials that work; run: kubectl describe tailnet", name)}
}

// DefaultHealth is the health of the default tailnet's API.
func (d *Directory) DefaultHealth() tailnet.Health { return d.standard.Health() }

// Health returns the health of each tailnet's API. While credentials are being
// replaced a tailnet has two clients, and a recent failure of either counts.
func (d *Directory) Health() map[string]tailnet.Health {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.forgetIdle()
	all := map[string]tailnet.Health{"": d.standard.Health()}
	for key, client := range d.clients {
		if other := all[key.name]; other.Err == nil || !other.Recent(d.now()) {
			all[key.name] = client.Health()
		}
	}
	return all
}

// clientFor keys clients by their credentials too. A stale request then cannot
// undo a rotation, and checking a wrong Secret does not stop the calls that work.
func (d *Directory) clientFor(key access) (*client, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.clients[key] == nil {
		api, err := d.newClient(key.name, key.loginURL, d.credentials(key))
		if err != nil {
			return nil, err
		}
		d.forgetIdle()
		d.clients[key] = &client{Client: api}
	}
	d.clients[key].used = d.now()
	return d.clients[key], nil
}

func (d *Directory) forgetIdle() {
	maps.DeleteFunc(d.clients, func(_ access, c *client) bool { return d.now().Sub(c.used) > idleClientLifetime })
}

func (d *Directory) newClient(name, url string, credentials tailnet.Credentials) (*tailnet.Client, error) {
	options := d.options.Client
	options.BaseURL, options.Credentials, options.Now = url, credentials, d.now
	if observe := d.options.Observe; observe != nil {
		options.Observe = func(operation tailnet.Operation, result tailnet.Result, took time.Duration) {
			observe(name, operation, result, took)
		}
	}
	return tailnet.NewClient(options)
}

func (d *Directory) credentials(key access) tailnet.Credentials {
	if key.audience == "" {
		return tailnet.OAuth(key.clientID, key.clientSecret)
	}
	return func() (tailnet.Grant, error) {
		if d.options.IdentityToken == nil {
			return tailnet.Grant{}, errors.New("the Secret has an audience, so the Tailnet needs a token in --tailnet-token-dir")
		}
		token, err := d.options.IdentityToken(key.name)
		return tailnet.Grant{ClientID: key.clientID, IdentityToken: token}, err
	}
}

// NoServices is the problem of a name that a group is to serve on a server without Tailscale Services.
var NoServices = v1alpha1.Problemf(reasons.ServicesNotOffered,
	"%v, so no ProxyGroup can serve a name; an Ingress or a Service without %s can have a dedicated proxy",
	tailnet.ErrNoServices, names.AnnotationProxyGroup)

// servicesCheck is what the default tailnet last answered about Tailscale Services.
type servicesCheck struct {
	at      time.Time
	lacking bool
}

// DefaultLacksServices reports whether the default tailnet's server has no Tailscale Services. It asks at most
// once a drift interval, and the last answer stands while the API gives none.
func (d *Directory) DefaultLacksServices(ctx context.Context) bool {
	last := d.services.Load()
	if last != nil && d.now().Sub(last.at) < d.options.Settings.DriftInterval {
		return last.lacking
	}
	_, err := d.standard.Services(ctx)
	lacking := errors.Is(err, tailnet.ErrNoServices)
	if err != nil && !lacking && !tailnet.IsRefused(err) {
		return last != nil && last.lacking
	}
	d.services.Store(&servicesCheck{d.now(), lacking})
	return lacking
}
