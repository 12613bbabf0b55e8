package status

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

// ungrouped reports whether the object is served although it names no group.
func (s *subject) ungrouped() bool { return metav1.HasLabel(s.ObjectMeta, names.LabelUngrouped) }

// unserved reports whether the object asks for the tailnet, and is none of ours.
func (s *subject) unserved() bool { return s.asks && s.group == "" && !s.seen() }

// markStock marks the unserved objects that the stock operator looks after. A user
// who may not see whether it runs has to go by its finalizer.
func markStock(ctx context.Context, client dynamic.Interface, subjects []*subject) {
	if !slices.ContainsFunc(subjects, (*subject).unserved) {
		return
	}
	operator, err := stockoperator.Find(ctx, client)
	for _, s := range subjects {
		if s.unserved() {
			s.stock = len(operator.Running) > 0 || (err != nil && slices.Contains(s.Finalizers, names.StockFinalizer))
		}
	}
}

// defaultGroup returns the group that the binder chose for an object that names none, or "".
func (f *facts) defaultGroup(s *subject) string {
	for _, claim := range f.claims[s.UID] {
		if offer := claim.Spec.Offer; offer != nil && f.services[offer.Hostname] != nil {
			return f.services[offer.Hostname].Spec.ProxyGroup
		}
	}
	if route := f.routes[names.EgressService(s.Namespace, s.Name)]; route != nil && s.kind == kinds.Service {
		return route.Spec.ProxyGroup
	}
	return ""
}

func (f *facts) deviceNode(s *subject, device *v1alpha1.Device) *Node {
	name := names.DedicatedProxy(s.kind.Name, s.Namespace, s.Name)
	claim, node := newNode(kindClaim, device.Hostname).fine("made"), newNode(kinds.DedicatedProxy.Name, name)
	proxy := f.proxies[name]
	switch {
	case f.proxiesHidden && (s.routed || len(s.published) > 0):
		return claim.add(node.hide("ready, says the " + s.kind.Name + "'s status; you may not read DedicatedProxies"))
	case f.proxiesHidden:
		return claim.add(node.hide("you may not read DedicatedProxies"))
	case proxy == nil || proxy.Spec.Holder.UID != s.UID || proxy.DeletionTimestamp != nil:
		return claim.failf(reasons.Pending, "the binder has not answered")
	case proxy.Spec.Problem != nil:
		claim.fail(proxy.Spec.Problem)
	case !proxy.Spec.Runs() || !grantsDevice(proxy.Spec.Device, device):
		claim.fail(outdatedRecord)
	default:
		claim.fine("bound")
	}
	if !proxy.Spec.Runs() {
		return claim
	}

	f.pods[proxy.UID].explain(node, proxy.Generation, meta.FindStatusCondition(proxy.Status.Conditions, kinds.DedicatedProxy.Summary), loggedIn)
	if node.State == OK {
		node.fine("%s (%s), %s", proxy.Status.FQDN, strings.Join(proxy.Status.Addresses, ", "), purpose(proxy))
	}
	for i := range proxy.Status.Warnings {
		node.warn(&proxy.Status.Warnings[i])
	}
	return claim.add(node)
}

func purpose(proxy *v1alpha1.DedicatedProxy) string {
	switch device := proxy.Spec.Device; {
	case device.Web != nil && (proxy.Status.NoHTTPS || !device.Web.HTTPS) && device.ServedWeb(true).HTTP != "":
		return "serves plain HTTP"
	case device.Funnel:
		return "serves HTTPS to the tailnet and the public internet"
	case device.Web != nil:
		return "serves HTTPS"
	default:
		return "leads to " + cmp.Or(device.ClusterIP, device.ExternalName, device.EgressTarget())
	}
}
