// Package dedicated is the controller of DedicatedProxies. It runs one proxy for an Ingress or a Service that names no group.
package dedicated

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

var kind = proxyset.Kind{
	Noun: "dedicated proxy", Description: "a dedicated proxy",
	Ready: reasons.ProxyCreated, Creating: reasons.ProxyPending, Invalid: reasons.ProxyInvalid, Deleting: reasons.ProxyDeleting,
}

type related struct {
	proxyset.Related
	// Ingresses has the holder of a proxy that is stopped or deleted, unless that is among the Services.
	Ingresses webhook.Set[networkingv1.Ingress] `json:"Ingress.networking.k8s.io/v1"`
}

type request = webhook.Request[v1alpha1.DedicatedProxy, proxyset.Children, related]

type controller struct{ proxyset.Runner }

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{proxyset.NewRunner(settings, directory, now, log)}
	return proxyset.Controller(kinds.DedicatedProxy, settings.APIGroup, c.customize, c.sync, c.finalize)
}

func (c controller) customize(proxy *v1alpha1.DedicatedProxy) []webhook.Rule {
	return c.Rules(specOf(proxy, c.Settings), c.holderRules(proxy)...)
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	proxy := request.Parent
	observed := c.Observe(specOf(proxy, c.Settings), request.Children, request.Related.Related, request.Manages)
	set, refusal := c.Prepare(ctx, observed, cmp.Or(observed.Refusal(), whyStopped(proxy)))
	if refusal == nil {
		return answer(proxy, observed, c.Run(set, plan(proxy, set.Known[0])), false)
	}
	result := observed.Refuse(refusal)
	if !proxy.Spec.Runs() {
		stopPod(result.Response.Children)
	}
	return answer(proxy, observed, result, proxy.Spec.StoppedAt != nil && c.holderLeft(request))
}

// finalize deletes the device, unless the binder is going to make the proxy again.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	proxy := request.Parent
	set := c.Observe(specOf(proxy, c.Settings), request.Children, request.Related.Related, request.Manages)
	if c.deletedByAccident(request) {
		if response, kept := leaveState(proxy, set); kept {
			return response
		}
	}
	return answer(proxy, set, c.Finalize(ctx, set, proxyset.Part{}), false)
}

func answer(proxy *v1alpha1.DedicatedProxy, set proxyset.Set, result proxyset.Result, holderLeft bool) webhook.Response {
	status := statusOf(proxy, set, result)
	status.HolderLeft = holderLeft
	result.Response.Status = status
	return result.Response
}

func plan(proxy *v1alpha1.DedicatedProxy, only proxyset.Replica) proxyset.Plan {
	return proxyset.Plan{Part: report(proxy, only), Config: func(r proxyset.Replica) proxyconfig.Replica {
		file := ingressconfig.DeviceFile(deviceOf(proxy), noHTTPS(proxy, r), cmp.Or(r.FQDN(), proxy.Status.FQDN))
		return proxyconfig.Replica{Routing: &proxyconfig.Routing{}, ServeConfig: file}
	}}
}
