// Package hooks assembles the controllers. Each has a package below this one:
// observed objects go in, desired objects come out.
package hooks

import (
	"time"

	"github.com/rs/zerolog"

	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ingress"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/pace"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyclass"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxygroup"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/service"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/vipservice"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Environment is all that the hooks need from outside.
type Environment struct {
	Settings settings.Settings
	Tailnet  tailnet.API
	Now      func() time.Time
	Log      zerolog.Logger
	// Observe, if set, is shown the whole installation on each sync of the binder.
	Observe func(binder.Inventory)
	// Pacer, if set, holds back the largest answers during a burst of changes.
	Pacer pace.Pacer
}

// Controllers returns every controller, with empty caches.
func Controllers(env Environment) []webhook.Controller {
	return []webhook.Controller{
		ingress.New(env.Settings, env.Now),
		service.New(env.Settings, env.Now),
		binder.New(env.Settings, env.Now, env.Pacer, env.Observe),
		vipservice.New(env.Settings, env.Tailnet, env.Now, env.Log),
		proxygroup.New(env.Settings, env.Tailnet, env.Now, env.Pacer, env.Log),
		proxyclass.New(env.Settings, env.Now),
	}
}
