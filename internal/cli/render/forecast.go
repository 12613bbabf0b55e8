package render

import (
	"context"
	"slices"
	"time"

	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/offline/metacontroller"
)

// succession is longer than a name waits before it passes to another namespace.
const succession = 15 * time.Minute

// Forecast returns a copy of a running cluster, as this program's hooks would leave it.
//
// The copy has what users wrote, and the claims and records with their UIDs, since who holds a
// name and what was last good depend on the past. It gets proxies and a tailnet of its own, so
// no Secret is read and nothing is called.
func Forecast(ctx context.Context, live dynamic.Interface, options Options, now time.Time) (dynamic.Interface, error) {
	clock := engine.NewClock()
	clock.Skip(now.Sub(clock.Now()))
	running, err := engine.New(engine.Options{
		Settings: options.Settings, Clock: clock, Tailnet: embedded.New(embedded.Options{Suffix: options.Tailnet, Now: clock.Now}),
	})
	if err != nil {
		return nil, err
	}
	running.Stop()
	c := &cluster{Engine: running, server: running.Server(), options: options, supplied: map[apiserver.Key]bool{}}
	for _, resource := range c.server.Resources() {
		if err := c.copyFrom(ctx, live, resource); err != nil {
			return nil, err
		}
	}
	for _, step := range []func() error{
		c.supply, c.Start,
		func() error { return c.Advance(ctx, patience) },
		func() error { clock.Skip(succession); return c.Advance(ctx, patience) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c.Client(), nil
}

func (c *cluster) copyFrom(ctx context.Context, live dynamic.Interface, resource *apiserver.Resource) error {
	wanted := hasRole(resource.Kind, kinds.Annotated, kinds.Custom, kinds.Record) && !passing[resource.Kind]
	if !wanted && !slices.Contains([]string{"IngressClass", "Namespace"}, resource.Kind) {
		return nil
	}
	items, err := kube.ListUnstructured(ctx, live, resource.GroupVersionResource, "", "")
	if err != nil {
		return err
	}
	for _, item := range items {
		object, err := apiserver.NewObject(resource, item.Object)
		if err != nil {
			return err
		}
		// The hooks make the proxies' Services again.
		if object.DeletionTimestamp != nil || (resource == apiserver.Services && object.Labels[names.LabelManaged] == "true") {
			continue
		}
		if !hasRole(resource.Kind, kinds.Annotated) {
			delete(object.Body, "status") // It tells of devices and Tailscale Services that the copy's tailnet lacks.
		}
		c.server.Load(object, metacontroller.FieldManager)
	}
	return nil
}
