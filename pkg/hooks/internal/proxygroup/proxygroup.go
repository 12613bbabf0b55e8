// Package proxygroup is the controller of ProxyGroups. It returns every object
// of a group, and rebuilds the proxies' config whole from the group's
// VIPServices or EgressRoutes.
package proxygroup

import (
	"context"
	"time"

	"github.com/rs/zerolog"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

type controller struct {
	settings settings.Settings
	keeper   *identity.Keeper
	now      func() time.Time
}

// New returns the controller.
func New(settings settings.Settings, api tailnet.API, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := &controller{settings: settings, keeper: identity.NewKeeper(api, now, log), now: now}
	return webhook.Hooks[tailscale.ProxyGroup, children, related]{
		Name:      "proxygroup",
		Style:     webhook.Composite,
		Parent:    tailscale.GroupVersion(settings.APIGroup).WithKind("ProxyGroup"),
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

// group is one ProxyGroup during one call: what was observed, and the answer so far.
type group struct {
	workload.Group
	*request
	now       time.Time
	namespace string
	members   []member
	// nodeAddresses are those that the class offers, or nil if they are not known.
	nodeAddresses []string

	board    *conditions.Board
	warnings []string
	status   tailscale.ProxyGroupStatus
	response webhook.Response
}

func (c *controller) observe(request *request) *group {
	g := &group{
		Group:     workload.Group{ProxyGroup: request.Parent, Settings: c.settings},
		request:   request,
		now:       c.now(),
		namespace: c.settings.Namespace,
	}
	g.board = conditions.NewBoard(request.Parent, g.Status.Conditions, g.now)
	g.members = g.observeMembers()
	return g
}

func (c *controller) sync(ctx context.Context, request *request) webhook.Response {
	g := c.observe(request)
	if problem := g.checkSpec(); problem != nil {
		return c.refuse(g, problem)
	}
	classProblem, haveClass := g.chooseClass()
	if !haveClass {
		return c.refuse(g, classProblem)
	}
	collision := g.findCollision()
	if collision != nil && g.statefulSet() == nil {
		return c.refuse(g, collision)
	}

	outcome := g.reconcileIdentities(ctx, c.keeper)
	endpoints := g.planStaticEndpoints()
	traffic := g.planTraffic()
	g.addReplicas(outcome.Keys, endpoints, traffic)
	g.addWorkload(endpoints, traffic, collision == nil)
	g.addMetrics()
	g.dropCollisions()

	g.reportTags(outcome.TagProblem)
	g.reportDevices()
	return g.answer(classProblem, collision, outcome.KeyProblem, endpoints.problem,
		g.checkReplicas(), traffic.problem, outcome.DeleteProblem)
}

// refuse creates nothing, and leaves whatever exists as it is.
func (c *controller) refuse(g *group, problem *v1alpha1.Problem) webhook.Response {
	g.keepAll()
	g.status.Identities = c.keeper.Record(g.roster())
	g.reportDevices()
	if g.Is(tailscale.TypeKubeAPIServer) {
		g.reportAPIServer(problem)
	}
	return g.answer(problem)
}

// takingOver reports whether `syncer takeover` is still moving the group's
// Ingresses and Services over, so that its claims are not all in yet.
func (g *group) takingOver() bool {
	_, found := g.Annotations[names.AnnotationTakingOver]
	return found
}

func (g *group) add(objects ...metav1.Object) {
	g.response.Children = append(g.response.Children, objects...)
}

// resyncBy asks for another call by a time, unless that is zero.
func (g *group) resyncBy(due time.Time) {
	if !due.IsZero() {
		g.response.ResyncWithin(due.Sub(g.now))
	}
}
