package tailnets

import (
	"context"
	"errors"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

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
