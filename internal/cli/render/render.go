// Package render says what a cluster and its tailnet would hold if some
// manifests were applied. It decides nothing itself: it applies them to the
// offline engine, lets the production hooks settle, and reads the result.
package render

import (
	"context"
	"errors"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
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

// cluster is an engine, and what is known of how its objects got there.
type cluster struct {
	*engine.Engine
	server  *apiserver.Server
	options Options

	given map[apiserver.Key]input.Object
	// sources says where each given object was read.
	sources map[apiserver.Key]input.Source
	// variables has the stand-ins of each given object, by the name that problems call it.
	variables map[string]standIns
	// supplied marks stand-ins, for the installation, the workloads and objects that only take up a name.
	supplied map[apiserver.Key]bool
	problems []Problem
}

// Render applies objects to an empty cluster. What is wrong with them is in the
// result: an error means that there is none.
func Render(ctx context.Context, read input.Input, options Options) (*Result, error) {
	clock := engine.NewClock()
	running, err := engine.New(engine.Options{
		Settings: options.Settings, Clock: clock, Tailnet: embedded.New(embedded.Options{Suffix: options.Tailnet, Now: clock.Now}),
		NoWebhook: options.NoWebhook,
	})
	if err != nil {
		return nil, err
	}
	c := &cluster{
		Engine: running, server: running.Server(), options: options,
		sources: map[apiserver.Key]input.Source{}, supplied: map[apiserver.Key]bool{},
		given: map[apiserver.Key]input.Object{}, variables: map[string]standIns{},
	}
	c.noteUnread(read.Unread)
	skipped, err := c.load(ctx, read.Objects)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.supplyBackends(read.Installers), c.supply()); err != nil {
		return nil, err
	}
	if err := c.Advance(ctx, patience); err != nil {
		return nil, err
	}
	if err := c.supplyBalancers(ctx); err != nil {
		return nil, err
	}
	return c.result(skipped)
}
