package proxygroup

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// finalize withdraws the group's claim and stops its Pods, and deletes each
// device once its Pod is gone. It keeps what a stopping Pod needs, but creates
// nothing: foreground deletion may have removed it all already.
func (c *controller) finalize(ctx context.Context, request *request) webhook.Response {
	g := c.observe(request)
	if g.abandonsPods() {
		return webhook.Response{Status: g.Status, Finalized: true}
	}

	outcome := g.reconcileIdentities(ctx, c.keeper)
	problem := cmp.Or(outcome.DeleteProblem, g.awaitPods(), g.awaitRelease())
	if problem != nil {
		g.keepSupport()
		for _, m := range g.present() {
			g.keepSecret(m.stateSecret)
			g.keepSecret(m.configSecret)
		}
	}
	g.response.Finalized = problem == nil
	g.reportDevices()
	return g.answer(cmp.Or(problem, v1alpha1.Problemf(reasons.GroupDeleting, "nothing of the group is left on the tailnet")))
}

// abandonsPods reports whether the Pods will outlive the group, and so need
// their devices: they were orphaned on purpose, or never were the group's.
func (g *group) abandonsPods() bool {
	if slices.Contains(g.Finalizers, metav1.FinalizerOrphanDependents) {
		return true
	}
	return g.statefulSet() == nil && g.Related.StatefulSets.Get(g.namespace, g.Name) != nil
}

func (g *group) awaitPods() *v1alpha1.Problem {
	for _, m := range g.members {
		if m.Stage != identity.Gone {
			return v1alpha1.Problemf(reasons.GroupDeleting, "waiting for Pod %s/%s to stop", g.namespace, m.Name)
		}
	}
	return nil
}

func (g *group) awaitRelease() *v1alpha1.Problem {
	if held := g.heldNames(); len(held) > 0 {
		return v1alpha1.Problemf(reasons.GroupDeleting, "waiting for VIPService %s to be released%s", held[0].Name, g.progressOf(held[0]))
	}
	return nil
}
