package proxygroup

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// checkSpec says why the group cannot be managed at all.
func (g *group) checkSpec() *v1alpha1.Problem {
	if g.stillStock() {
		return v1alpha1.Problemf(reasons.NotTakenOver, "the stock operator made this group; stop that operator and run `syncer takeover`")
	}
	if g.Spec.Tailnet != "" {
		return v1alpha1.Problemf(reasons.GroupTailnetUnavailable,
			"spec.tailnet is not supported, and the group would join the wrong tailnet; create it without that field to use the syncer's tailnet")
	}
	if err := g.CheckSpec(); err != nil {
		return v1alpha1.Problemf(reasons.GroupInvalid, "%v", err)
	}
	if account := g.ServiceAccountName(); account != g.Name && g.Related.ServiceAccounts.Get(g.namespace, account) == nil {
		return v1alpha1.Problemf(reasons.GroupInvalid,
			"auth mode needs ServiceAccount %s/%s, which may impersonate users; install it, or set spec.kubeAPIServer.mode to noauth",
			g.namespace, account)
	}
	return nil
}

func (g *group) stillStock() bool {
	return slices.Contains(g.Finalizers, names.StockFinalizer) && !g.takingOver()
}

func className(g workload.Group) string {
	return cmp.Or(g.Spec.ProxyClass, g.Settings.DefaultProxyClass)
}

func (g *group) proxyClass() *tailscale.ProxyClass {
	name := className(g.Group)
	return cmp.Or(g.Related.StockClasses.Get("", name), g.Related.OwnClasses.Get("", name))
}

// chooseClass settles on the group's class or, if that one cannot be used, on
// the one that it is running with, so that its traffic is still looked after.
func (g *group) chooseClass() (problem *v1alpha1.Problem, chosen bool) {
	if problem = g.useNamedClass(); problem == nil {
		return nil, true
	}
	g.Class, chosen = workload.AppliedClass(g.statefulSet())
	return problem, chosen
}

func (g *group) useNamedClass() *v1alpha1.Problem {
	name, class := className(g.Group), g.proxyClass()
	if name == "" {
		return nil
	}
	if class == nil {
		return v1alpha1.Problemf(reasons.ClassNotFound, "ProxyClass %q does not exist; create it, or name another in spec.proxyClass", name)
	}
	verdict := meta.FindStatusCondition(class.Status.Conditions, tailscale.ConditionClassReady)
	if verdict == nil || verdict.ObservedGeneration != class.Generation {
		return v1alpha1.Problemf(reasons.GroupCreating, "waiting for ProxyClass %s to be checked", name)
	}
	if verdict.Status != metav1.ConditionTrue {
		return v1alpha1.Problemf(reasons.ClassInvalid, "ProxyClass %s is invalid: %s", name, verdict.Message)
	}

	g.Class, g.nodeAddresses = class.Spec, class.Status.NodeAddresses
	if err := g.CheckClass(); err != nil {
		g.nodeAddresses = nil
		return v1alpha1.Problemf(reasons.GroupInvalid, "ProxyClass %s does not suit this group: %v", name, err)
	}
	return nil
}
