// Package proxygroup is the controller of ProxyGroups. It runs a group's proxies with package
// proxyset, and rebuilds their config whole from the group's NameLists or EgressRoutes.
package proxygroup

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

type controller struct {
	settings settings.Settings
	tailnets *tailnets.Directory
	runner   proxyset.Runner
}

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{settings, directory, proxyset.NewRunner(settings, directory, now, log)}
	hooks := proxyset.Controller(kinds.ProxyGroup, settings.APIGroup, c.customize, c.sync, c.finalize)
	hooks.Needs = v1alpha1.NameLists
	return hooks
}

// observed is one group as one request shows it.
type observed struct {
	*request
	group    *tailscale.ProxyGroup
	proxies  proxyset.Set
	settings settings.Settings
	listed   listed
}

func (c controller) observe(request *request) observed {
	set := c.runner.Observe(specOf(request.Parent, c.settings), request.Children.Children, request.Related.Related, request.Manages)
	if problem := set.Tailnet.Problem; problem != nil {
		set.Tailnet.Problem = &v1alpha1.Problem{Reason: reasons.GroupTailnetUnavailable, Message: problem.Message}
		// With the login server that its proxies have, a group that has lost its Tailnet still follows its backends.
		for _, r := range set.Known {
			set.Tailnet.LoginServer = cmp.Or(set.Tailnet.LoginServer, r.Config.LoginServer)
		}
	}
	o := observed{request: request, group: request.Parent, proxies: set, settings: c.settings}
	o.listed = readLists(request.Related.Lists, currentConfig(o))
	return o
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	o := c.observe(request)
	set, refusal := c.runner.Prepare(ctx, o.proxies, cmp.Or(o.proxies.Frozen(), checkGroup(o)))
	if refusal != nil {
		return refuse(o, refusal)
	}
	o.proxies = set.Set
	traffic := planTraffic(o)
	return answer(o, c.runner.Run(set, planProxies(o, set.Endpoints, traffic), availability(o)), traffic.url)
}

// refuse creates nothing, and leaves whatever exists as it is, but for the backends' addresses.
func refuse(o observed, problem *v1alpha1.Problem) webhook.Response {
	own, url := proxyset.Part{}, ""
	if o.group.Spec.Type == tailscale.TypeKubeAPIServer {
		own, url = reportAPIServer(o, problem)
		own.Problem = nil
	}
	own.Objects = slices.Concat(
		proxyset.Keep(o.proxies.Namespace, o.Children.EndpointSlices.Sorted()...),
		proxyset.Keep(o.proxies.Namespace, o.Children.Exposures.Sorted()...),
		keepRouterConfig(o),
	)
	result := o.proxies.Refuse(problem, availability(o), own)
	result.Response.Children = withCurrentBackends(o, result.Response.Children)
	return answer(o, result, url)
}

// finalize also withdraws the group's claim, and waits for that hostname to be released.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	o := c.observe(request)
	if o.proxies.Abandoned() {
		return webhook.Response{Status: o.group.Status, Finalized: true}
	}
	own := availability(o)
	own.Objects, own.Problem = keepRouterConfig(o), awaitRelease(o) // The objects stay until the group has gone.
	return answer(o, c.runner.Finalize(ctx, o.proxies, own), "")
}

// answer completes a result with the group's devices and URL, and with what it tells the Shards.
func answer(o observed, result proxyset.Result, url string) webhook.Response {
	status := tailscale.ProxyGroupStatus{Devices: o.proxies.Wanted().Devices(), URL: url}
	if stillStock(o.group) {
		status.Devices, status.URL = o.group.Status.Devices, cmp.Or(url, o.group.Status.URL)
	}
	response := result.With(&status)
	if o.group.DeletionTimestamp == nil {
		response.Children = append(response.Children, reports(o)...)
	}
	return response
}

// availability says whether there is a replica to carry traffic.
func availability(o observed) proxyset.Part {
	if stillStock(o.group) {
		// Its state Secrets are not ours to read yet.
		if earlier := meta.FindStatusCondition(o.group.Status.Conditions, tailscale.ConditionAvailable); earlier != nil {
			return proxyset.Part{Conditions: []metav1.Condition{*earlier}}
		}
		return proxyset.Part{}
	}

	available := conditions.True(tailscale.ConditionAvailable, reasons.GroupCreating, o.proxies.Wanted().Tally())
	switch o.proxies.Wanted().Up() {
	case 0:
		available.Status = metav1.ConditionFalse
	case o.proxies.Size():
		available.Reason = reasons.GroupAvailable
	}
	return proxyset.Part{Conditions: []metav1.Condition{available}}
}
