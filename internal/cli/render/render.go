// Package render says what a cluster and its tailnet would hold if some
// manifests were applied. It decides nothing itself: it applies them to the
// offline engine, lets the production hooks settle, and reads the result.
package render

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/offline/metacontroller"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// patience is longer than the hooks wait before they report that a name is not yet served.
const patience = 90 * time.Second

// Options describe the installation to render for.
type Options struct {
	Settings settings.Settings
	// Namespace is for objects that name none.
	Namespace string
	// Tailnet is the MagicDNS suffix.
	Tailnet string
	// NoWebhook says that the admission webhook is turned off.
	NoWebhook bool
}

// Render applies objects to an empty cluster. What is wrong with the objects is
// in the result. An error means that there is no result.
func Render(ctx context.Context, read input.Input, options Options) (*Result, error) {
	gatewayAPI, unchecked, err := gatewayAPIFor(read.Objects)
	if err != nil {
		return nil, err
	}
	c, err := newCluster(ctx, options, engine.NewClock(), gatewayAPI)
	if err != nil {
		return nil, err
	}
	given, slips := c.choose(inOurVersions(read.Objects))
	if len(given.order) > maxObjects {
		return nil, fmt.Errorf("too large: %d objects bear on tailsyncer, and render takes %d; pass less at a time", len(given.order), maxObjects)
	}

	refusals := c.load(ctx, given)
	assumptions := c.supplyBackends(given, read.Installers)
	if err := c.supply(); err != nil {
		return nil, err
	}
	if err := c.showClaimsInTurns(ctx); err != nil {
		return nil, err
	}
	c.supplyCertificates()
	if err := c.Advance(ctx, patience); err != nil {
		return nil, err
	}
	if err := c.supplyBalancers(ctx); err != nil {
		return nil, err
	}

	result, unread := c.result(given), unreadProblems(c.stillUnread(read.Unread, given))
	result.Problems = c.findProblems(given, slices.Concat(unread, unchecked, slips, refusals, assumptions))
	return result, c.reader.Err()
}

// succession is longer than a name waits before it passes to another namespace.
const succession = 15 * time.Minute

// Forecast returns a copy of a running cluster, as this program's hooks would leave it.
//
// The copy has what users wrote, and the claims and records with their UIDs, since who holds a
// name and what was last good depend on the past. It gets proxies and a tailnet of its own, so
// no Secret is read and nothing is called.
func Forecast(live *kube.Reader, options Options, now time.Time) (dynamic.Interface, error) {
	clock := engine.NewClock()
	clock.Skip(now.Sub(clock.Now()))
	c, err := newCluster(live.Ctx, options, clock, liveGatewayAPI(live))
	if err != nil {
		return nil, err
	}
	c.Stop()
	for _, resource := range c.server.Resources() {
		c.copyFrom(live, resource)
	}
	if err := cmp.Or(live.Err(), c.supply(), c.Start()); err != nil {
		return nil, err
	}
	if err := c.Advance(live.Ctx, patience); err != nil {
		return nil, err
	}
	clock.Skip(succession)
	return c.Client(), cmp.Or(c.reader.Err(), c.Advance(live.Ctx, patience))
}

func (c *cluster) copyFrom(live *kube.Reader, resource *apiserver.Resource) {
	wanted := hasRole(resource.Kind, kinds.Annotated, kinds.Custom, kinds.Record, kinds.Routing) && !isTransient(resource.Kind)
	if !wanted && resource.Kind != "IngressClass" && resource.Kind != "Namespace" {
		return
	}
	for _, item := range kube.All[unstructured.Unstructured](live, resource.GroupVersionResource) {
		// The hooks make the proxies' Services again.
		if item.GetDeletionTimestamp() != nil || (resource == apiserver.Services && item.GetLabels()[names.LabelManaged] == "true") {
			continue
		}
		if !hasRole(resource.Kind, kinds.Annotated) {
			delete(item.Object, "status") // It tells of devices and Tailscale Services that the copy's tailnet lacks.
		}
		object, err := apiserver.NewObject(resource, item.Object)
		if live.Fail(err); err == nil {
			c.server.Load(object, metacontroller.FieldManager)
		}
	}
}

// cluster is an offline engine with the means to read it.
type cluster struct {
	*engine.Engine
	server  *apiserver.Server
	reader  *kube.Reader
	options Options
	// supplied marks the stand-ins, which the result leaves out.
	supplied map[apiserver.Key]bool
}

func newCluster(ctx context.Context, options Options, clock *engine.Clock, gatewayAPI *engine.GatewayAPI) (*cluster, error) {
	tailnet := embedded.New(embedded.Options{Suffix: options.Tailnet, Now: clock.Now})
	running, err := engine.New(engine.Options{
		Settings: options.Settings, Clock: clock, Tailnet: tailnet, NoWebhook: options.NoWebhook, GatewayAPI: gatewayAPI,
	})
	if err != nil {
		return nil, err
	}
	return &cluster{running, running.Server(), kube.NewReader(ctx, running.Client()), options, map[apiserver.Key]bool{}}, nil
}

// resource returns the resource of a kind. If two API groups have the kind, it returns ours, which comes last.
func (c *cluster) resource(kind string) (found *apiserver.Resource) {
	for _, resource := range c.server.Resources() {
		if resource.Kind == kind {
			found = resource
		}
	}
	return found
}

func (c *cluster) key(kind, namespace, name string) apiserver.Key {
	return c.resource(kind).Key(namespace, name)
}

// all returns the objects of a kind, by namespace and name.
func all[T any](c *cluster, kind string) []*T {
	return kube.All[T](c.reader, c.resource(kind).GroupVersionResource)
}
