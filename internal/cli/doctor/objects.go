package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
)

// ofTheInstallation are the reasons that no mistake in one object explains. Any other is only a warning.
var ofTheInstallation = []string{
	reasons.NotSeen, reasons.NotAnswered, reasons.NeedsServerSideApply,
	reasons.NoPod, reasons.PodNotRunning, reasons.NotLoggedIn, reasons.DeviceInvalid,
}

// checkObjects follows each custom resource to its Pods, as `syncer status` does.
func (e *examination) checkObjects(ctx context.Context, found *notes) error {
	trees, err := status.ExplainCustom(ctx, e.client, e.syncer.Settings, e.options.Now)
	if err = cmp.Or(err, judgeTrees(trees, found)); err == nil {
		found.otherwise("all %d are ready", len(trees))
	}
	return err
}

// checkNames does the same for each Ingress and Service that is ours.
func (e *examination) checkNames(ctx context.Context, found *notes) error {
	trees, err := status.Explain(ctx, e.client, status.Query{ProxyNamespace: e.syncer.Namespace}, e.options.Now)
	trees = slices.DeleteFunc(trees, func(tree *status.Node) bool {
		theirs := tree.State == status.Unknown && !tree.Hidden
		return theirs || tree.Kept() || slices.Contains([]string{reasons.NotServed, reasons.NoClaim, reasons.Releasing}, tree.Reason)
	})
	if err = cmp.Or(err, judgeTrees(trees, found)); err != nil {
		return err
	}
	if len(trees) > 0 && !slices.ContainsFunc(trees, carriesTraffic) {
		found.add(Problem, "`syncer status -A` says why for each.", "none of the %d Ingresses and Services works", len(trees))
	}
	found.otherwise("all %d Ingresses and Services work", len(trees))
	return nil
}

// checkStatefulSets finds the groups whose Pods are made in order. The field cannot change, so no hook can mend it.
func (e *examination) checkStatefulSets(ctx context.Context, found *notes) error {
	ours := names.LabelControllerUID + "," + names.LabelParentType + "=" + names.ParentTypeGroup
	all, err := kube.List[appsv1.StatefulSet](ctx, e.client, kube.StatefulSets, e.syncer.Namespace, ours)
	for _, set := range all {
		if set.Spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement && ptr.Deref(set.Spec.Replicas, 1) > 1 {
			found.add(Warning, "Run `kubectl -n "+set.Namespace+" delete statefulset "+set.Name+" --cascade=orphan`. It comes back, and its Pods roll one at a time.",
				"%s/%s is OrderedReady, so a Pod on a lost Node keeps later replicas from being made again", set.Namespace, set.Name)
		}
	}
	if err == nil {
		found.otherwise("no group waits for a lost Node")
	}
	return err
}

// carriesTraffic reports whether some replica was seen to do what an object asks of it.
func carriesTraffic(tree *status.Node) bool {
	return slices.ContainsFunc(tree.Children, func(claim *status.Node) bool {
		served := false
		for node := range claim.All() {
			if node.State == status.Problem && node.Kind != status.KindReplica && node != claim {
				return false
			}
			served = served || (node.Kind == status.KindReplica && node.State == status.OK)
		}
		return served
	})
}

// judgeTrees notes each reason once, since one fault may show in thousands of trees.
func judgeTrees(trees []*status.Node, found *notes) (err error) {
	type fault struct {
		first    *status.Node
		message  string
		affected []string
	}
	var faults []*fault
	for _, tree := range trees {
		nodes := slices.Collect(tree.All())
		if slices.ContainsFunc(nodes, func(node *status.Node) bool { return node.Hidden }) {
			err = errors.New("you may not read all that " + tree.Kind + " " + tree.Name + " depends on")
		}
		node := cmp.Or(tree.Find(status.Problem), tree.Find(status.Warning))
		if i := slices.IndexFunc(nodes, func(node *status.Node) bool { return slices.Contains(ofTheInstallation, node.Reason) }); i >= 0 {
			node = nodes[i]
		}
		if node == nil {
			continue
		}
		i := slices.IndexFunc(faults, func(known *fault) bool { return known.first.Reason == node.Reason })
		if i < 0 {
			i, faults = len(faults), append(faults, &fault{first: node, message: node.Reason + ": " + node.Message})
			if node != tree {
				faults[i].message = node.Kind + " " + node.Name + ": " + faults[i].message
			}
		}
		faults[i].affected = append(faults[i].affected, tree.Kind+" "+tree.Name)
	}
	for _, fault := range faults {
		level, alike := Warning, ""
		if slices.Contains(ofTheInstallation, fault.first.Reason) {
			level = Problem
		}
		if len(fault.affected) > 1 {
			alike = "; likewise " + some(fault.affected[1:])
		}
		advice := cmp.Or(fault.first.Advice, "Read `syncer status` of that object.")
		found.add(level, advice, "%s: %s%s", fault.affected[0], status.Printable(fault.message), alike)
	}
	return err
}
