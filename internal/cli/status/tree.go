package status

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// trees explains each object, and marks the first thing that is wrong in its tree.
func (f *facts) trees(objects []*Object) (trees []*Node) {
	for _, o := range objects {
		root := f.rootNode(o)
		if first := cmp.Or(root.Find(Problem), root.Find(Warning)); first != nil {
			first.First, first.Advice = true, advise(first, o, f.groups[o.Group])
		}
		trees = append(trees, root)
	}
	return trees
}

// advise returns the advice for a node's reason, with the names filled in.
func advise(node *Node, o *Object, group *groupFacts) string {
	about := reasons.Subject{Kind: o.Kind.Name, Namespace: o.Namespace, Name: o.Name, Group: o.Group}
	about.Proxies = cmp.Or(node.namespace, group.namespace, settings.Default().Namespace)
	if node.Kind == KindReplica {
		about.Pod, about.Group = node.Name, strings.TrimSuffix(strings.TrimRight(node.Name, "0123456789"), "-")
	}
	return reasons.Advise(node.Reason, about)
}

func (f *facts) rootNode(o *Object) *Node {
	root, group := newNode(o.Kind.Name, strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")), f.groups[o.Group]
	switch {
	case group.stock:
		return root.unknown("ProxyGroup " + o.Group + " belongs to the stock operator")
	case o.stock:
		return root.unknown("it belongs to the stock operator")
	case o.DeletionTimestamp != nil && slices.ContainsFunc(o.Finalizers, stockoperator.IsFinalizer):
		return root.failf(reasons.StockFinalizer, "its deletion waits for a finalizer of the stock operator")
	case o.Kind == kinds.ProxyGroup:
		return group.node(loggedIn).add(f.claimNodes(o)...)
	case o.Kind.RunsPods:
		return f.pods[o.UID].explain(root, o.Generation, o.Summary, loggedIn)
	case o.Kind.Role == kinds.Custom:
		return root.sumUp(o.Verdict())
	case o.Kind.Role == kinds.Routing:
		return routingNode(root, o)
	case o.Kind == kinds.Gateway && !o.asks:
		return root.unknown("its GatewayClass is not tailsyncer's, or you may not read it")
	case o.Kind == kinds.Gateway && !o.Seen():
		return root.failf(reasons.NotSeen, "Metacontroller has not picked it up")
	case o.DeletionTimestamp != nil || o.Group == "" && o.Seen() && !o.ungrouped():
		return leavingNode(root, o)
	case o.Unserved() && !o.ungrouped():
		return root.failf(reasons.NotServed, "it names no ProxyGroup, and nothing serves it")
	case o.Group == "" && !o.ungrouped():
		return root.failf(reasons.NotExposed, "it has no %s annotation", names.AnnotationProxyGroup)
	case !o.Seen() && !o.asks:
		return root.failf(reasons.NoClaim, "it claims no name")
	case !o.Seen():
		return root.failf(reasons.NotSeen, "Metacontroller has not picked it up")
	}

	if outdated := f.outdatedClaims(o); outdated != nil {
		root.fail(outdated)
	}
	root.add(f.claimNodes(o)...)
	f.placeProblems(root, o)
	switch {
	case len(root.Children) > 0 || root.State != OK:
		return root
	case o.Kind == kinds.Gateway && o.ready && !f.claimsHidden:
		return root.fine("none of its routes has a hostname to serve")
	case f.claimsHidden:
		return root.hide("it reports no problem; you may not read Exposures")
	default:
		return root.failf(reasons.NoClaim, "it claims no name")
	}
}

// leavingNode shows what an object that has withdrawn its claims still waits for.
func leavingNode(root *Node, o *Object) *Node {
	for _, problem := range o.Problems() {
		root.fail(problem)
	}
	return root.failf(reasons.Releasing, "it waits for its names to be drained and released")
}

// placeProblems puts each problem in the object's status annotation onto the link that it is
// about. A tenant, who may not read the links, has no other way to learn of them.
func (f *facts) placeProblems(root *Node, o *Object) {
	linked := len(root.Children) > 0
	// A node takes its state from its first problem, so those that stop traffic go first.
	stopping := slices.DeleteFunc(o.Problems(), func(problem *v1alpha1.Problem) bool { return !stopsTraffic(problem) })
	for _, problem := range append(stopping, slices.DeleteFunc(o.Problems(), stopsTraffic)...) {
		row := reasons.Of(problem.Reason)
		switch place := onlyLink(root, string(row.Stage)); {
		case stopsTraffic(problem):
			root.fail(problem)
		case linked && (row.Stage == reasons.Source || problem.Reason == reasons.FieldIgnored || problem.Reason == reasons.SharedHostname):
			root.warn(problem)
		case linked && !f.bindingsHidden:
			// The link's own node shows this problem already.
		case place != nil:
			place.fail(problem)
		default:
			root.fail(problem)
		}
	}
}

// stopsTraffic reports whether a problem of the object itself keeps requests from
// its backends. The links below it then show a consequence, or an earlier state.
func stopsTraffic(problem *v1alpha1.Problem) bool {
	return slices.Contains([]string{
		reasons.InvalidBackend, reasons.HostCollision, reasons.PathTypeExact, reasons.PathPattern,
		reasons.ClaimNotWritten, reasons.ClaimNotAnswered,
	}, problem.Reason)
}

// onlyLink returns the node of a kind if the tree has just one.
func onlyLink(root *Node, kind string) *Node {
	var found []*Node
	for node := range root.All() {
		if node.Kind == kind {
			found = append(found, node)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// outdatedClaims returns a problem if an object, or a backend's address, has changed since its claims were made.
func (f *facts) outdatedClaims(o *Object) *v1alpha1.Problem {
	for _, claim := range f.claims[o.UID] {
		if digest := claim.Annotations[asks.DigestAnnotation]; digest != "" && digest != o.digest {
			return v1alpha1.Problemf(reasons.NotAnswered, "it has changed since its claim was made")
		}
		web := cmp.Or(cmp.Or(claim.Spec.Offer, &v1alpha1.Offer{}).Web, cmp.Or(claim.Spec.Device, &v1alpha1.Device{}).Web, &v1alpha1.Web{})
		for _, route := range web.Routes {
			if route.Service != "" && f.clusterIPs != nil && !slices.Contains(f.clusterIPs[o.Namespace+"/"+route.Service], route.Host) {
				return v1alpha1.Problemf(reasons.NotAnswered, "its claim leads to %s, which is no longer Service %s", route.Host, route.Service)
			}
		}
	}
	return nil
}

// sumUp gives the node a custom resource's verdict.
func (n *Node) sumUp(state State, why *v1alpha1.Problem) *Node {
	if state == OK {
		return n.fine("%s", why.Reason)
	}
	return n.report(state, why)
}
