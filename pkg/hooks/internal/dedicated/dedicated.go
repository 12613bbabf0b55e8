// Package dedicated is the controller of DedicatedProxies. It runs one proxy on
// the shared core, for an Ingress or a Service that names no group.
package dedicated

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

type related struct {
	proxyset.Related
	// Ingresses has the holder of a proxy that is stopped or deleted, unless that is among the Services.
	Ingresses webhook.Set[networkingv1.Ingress] `json:"Ingress.networking.k8s.io/v1"`
}

type request = webhook.Request[v1alpha1.DedicatedProxy, proxyset.Children, related]

type controller struct {
	settings settings.Settings
	tailnets *tailnets.Directory
	runner   proxyset.Runner
	now      func() time.Time
}

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{settings: settings, tailnets: directory, runner: proxyset.NewRunner(settings.DriftInterval, now, log), now: now}
	return webhook.Hooks[v1alpha1.DedicatedProxy, proxyset.Children, related]{
		Name:      "dedicatedproxy",
		Style:     webhook.Composite,
		Parent:    kind,
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

var kind = v1alpha1.GroupVersion.WithKind(kinds.DedicatedProxy.Name)

func (c controller) customize(proxy *v1alpha1.DedicatedProxy) []webhook.Rule {
	rules := append(proxyset.StandaloneRules(specOf(proxy, c.settings)), c.tailnets.Rule(""))
	if class := c.className(proxy); class != "" {
		rules = append(rules, webhook.Named(tailscale.ProxyClasses(c.settings.APIGroup), class))
	}
	return append(rules, c.holderRules(proxy)...)
}

func (c controller) className(proxy *v1alpha1.DedicatedProxy) string {
	return cmp.Or(deviceOf(proxy).ProxyClass, c.settings.DefaultProxyClass)
}

func (c controller) observe(request *request) (proxyset.Set, proxyset.Job) {
	proxy := request.Parent
	set := proxyset.ObserveStandalone(specOf(proxy, c.settings), request.Children, request.Related.Related, c.now())
	tailnet := c.tailnets.Find("", request.Related.Secrets)
	return set, proxyset.Job{
		Tailnet:         tailnet,
		Summary:         proxyset.Summary{Types: []string{v1alpha1.ConditionReady}, Reason: reasons.ProxyCreated},
		Refusal:         cmp.Or(set.NotTakenOver(), whyStopped(proxy)),
		Class:           c.className(proxy),
		ServiceMonitors: request.Manages(workload.ServiceMonitors),
		Carry: func(set proxyset.Set, _ identity.Outcome) (proxyset.Plan, proxyset.Part) {
			return plan(proxy, tailnet.LoginServer), report(proxy, set.Known[0])
		},
	}
}

func plan(proxy *v1alpha1.DedicatedProxy, loginServer string) proxyset.Plan {
	return proxyset.Plan{Config: func(r proxyset.Replica) proxyconfig.Replica {
		file := ingressconfig.DeviceFile(deviceOf(proxy), noHTTPS(proxy, r), cmp.Or(r.FQDN(), proxy.Status.FQDN))
		return proxyconfig.Replica{LoginServer: loginServer, Routing: &proxyconfig.Routing{}, ServeConfig: file}
	}}
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	proxy := request.Parent
	set, job := c.observe(request)
	result := c.runner.Sync(ctx, set, job)
	status := statusOf(proxy, set, result, c.now())
	if !proxy.Spec.Runs() {
		stopPod(result.Response.Children)
		status.HolderLeft = proxy.Spec.StoppedAt != nil && c.holderLeft(request)
	}
	result.Response.Status = status
	return result.Response
}

// finalize deletes the device, unless the binder is going to make the proxy again.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	proxy := request.Parent
	set, job := c.observe(request)
	if c.deletedByAccident(request) {
		if response, kept := leaveState(proxy, set); kept {
			return response
		}
	}
	result := c.runner.Finalize(ctx, set, job)
	result.Response.Status = statusOf(proxy, set, result, c.now())
	return result.Response
}
