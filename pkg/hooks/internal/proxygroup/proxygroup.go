// Package proxygroup is the controller of ProxyGroups. It runs a group's proxies
// on the shared core, and rebuilds their config whole from the group's
// VIPServices or EgressRoutes.
package proxygroup

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

type controller struct {
	settings   settings.Settings
	tailnets   *tailnets.Directory
	identities *identity.Manager
	unapplied  *unapplied.Tracker
	now        func() time.Time
}

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	identities := identity.NewManager(settings.DriftInterval, now, log)
	c := controller{settings: settings, tailnets: directory, identities: identities, unapplied: new(unapplied.Tracker), now: now}
	return webhook.Hooks[tailscale.ProxyGroup, children, related]{
		Name:      "proxygroup",
		Style:     webhook.Composite,
		Parent:    tailscale.GroupVersion(settings.APIGroup).WithKind("ProxyGroup"),
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

// observed is one group as one request shows it. No step changes it.
type observed struct {
	*request
	group    *tailscale.ProxyGroup
	proxies  proxyset.Set
	tailnet  tailnets.Tailnet
	settings settings.Settings
}

func (c controller) observe(request *request) observed {
	proxies := proxyset.Observe(specOf(request.Parent, c.settings), request.Children.Children, request.Related.Related, c.now())
	return observed{request: request, group: request.Parent, proxies: proxies, tailnet: c.tailnetOf(request, proxies), settings: c.settings}
}

// tailnetOf falls back on the login server that the proxies have, so that a group
// that has lost its Tailnet still follows its backends.
func (c controller) tailnetOf(request *request, proxies proxyset.Set) tailnets.Tailnet {
	found := c.tailnets.Find(request.Parent.Spec.Tailnet, request.Related.Secrets)
	if found.Problem != nil {
		found.Problem = &v1alpha1.Problem{Reason: reasons.GroupTailnetUnavailable, Message: found.Problem.Message}
		for _, r := range proxies.Known {
			found.LoginServer = cmp.Or(found.LoginServer, r.Config.LoginServer)
		}
	}
	return found
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	o := c.observe(request)
	if problem := cmp.Or(o.proxies.Frozen(), checkGroup(o)); problem != nil {
		return c.refuse(o, problem)
	}
	class := o.proxies.ChooseClass(className(o.group, c.settings), classCheck(o.group))
	if !class.Found {
		return c.refuse(o, class.Problem)
	}
	o.proxies = o.proxies.WithClass(class.Spec)
	collision := o.proxies.Collision()
	if collision != nil && o.proxies.Running() == nil {
		return c.refuse(o, collision)
	}

	identities := c.identities.Reconcile(ctx, o.tailnet.API, o.proxies.Identities()) // The only I/O.
	o.proxies = o.proxies.WithKeys(identities)
	endpoints := o.proxies.PlanEndpoints(class.NodeAddresses, identities.Identities, relayPortOf(o.group))
	traffic := planTraffic(o)
	plan := planProxies(o, identities, endpoints, traffic)
	proxies := o.proxies.Objects(plan)
	return answer(o, tailscale.ProxyGroupStatus{Identities: identities.Identities, Logins: identities.Logins, URL: traffic.url},
		proxyset.Part{Problem: o.proxies.ApplyProblem()},
		proxyset.Part{Problem: class.Problem, Warnings: ignored.InGroup(o.group)},
		proxyset.Part{Problem: collision},
		proxyset.Part{Problem: o.tailnet.Problem},
		proxyset.Part{Problem: identities.KeyProblem},
		endpoints.Part,
		o.proxies.Refused(c.unapplied, traffic.Part, proxies),
		proxyset.Part{Problem: cmp.Or(identities.DeleteProblem, o.proxies.Waiting(identities))},
		traffic.Part,
		proxies,
		o.proxies.Restarts(plan),
		o.proxies.Tagged(identities),
		availability(o),
	)
}

// refuse creates nothing, and leaves whatever exists as it is, but for the backends' addresses.
func (c controller) refuse(o observed, problem *v1alpha1.Problem) webhook.Response {
	recorded := identity.Record(o.proxies.Identities())
	status := tailscale.ProxyGroupStatus{Identities: recorded.Identities, Logins: recorded.Logins}
	kept := proxyset.Part{Problem: problem, Objects: slices.Concat(
		withCurrentBackends(o, o.proxies.KeepAll()),
		proxyset.Keep(o.proxies.Namespace, o.Children.EndpointSlices.Sorted()...),
		proxyset.Keep(o.proxies.Namespace, o.Children.Exposures.Sorted()...),
	)}
	var apiServer proxyset.Part
	if o.group.Spec.Type == tailscale.TypeKubeAPIServer {
		apiServer, status.URL = reportAPIServer(o, problem)
		apiServer.Problem = nil
	}
	return answer(o, status, kept, availability(o), apiServer)
}

// finalize withdraws the group's claim and stops its Pods, and deletes each
// device once its Pod is gone.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	o := c.observe(request)
	if o.proxies.Abandoned() {
		return webhook.Response{Status: o.group.Status, Finalized: true}
	}

	identities := c.identities.Reconcile(ctx, o.tailnet.API, o.proxies.Identities())
	teardown := o.proxies.TearDown(identities, awaitRelease(o))
	done := proxyset.Part{Problem: v1alpha1.Problemf(reasons.GroupDeleting, "nothing of the group is left on the tailnet")}
	response := answer(o, tailscale.ProxyGroupStatus{Identities: identities.Identities, Logins: identities.Logins}, teardown, availability(o), done)
	response.Finalized = teardown.Problem == nil
	return response
}
