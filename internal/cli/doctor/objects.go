package doctor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/quota"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// The checks here are of the users' objects, and of what the hooks made for them.

// checkCustom follows each custom resource to its Pods, as `syncer status` does.
func checkCustom(r *kube.Reader, config settings.Settings, now time.Time) findings {
	trees := status.ExplainCustom(r, config, now)
	return judgeTrees(trees).otherwise("all %d are ready", len(trees))
}

// checkNames follows each Ingress and Service that is ours to its Pods.
func checkNames(r *kube.Reader, config settings.Settings, now time.Time) findings {
	trees, err := status.Explain(r.Ctx, r.Client, status.Query{ProxyNamespace: config.Namespace, Installed: &config}, now)
	r.Fail(err)
	trees = slices.DeleteFunc(trees, func(tree *status.Node) bool {
		theirs := tree.State == status.Unknown && !tree.Hidden
		return theirs || tree.Kept() || slices.Contains([]string{reasons.NotServed, reasons.NoClaim, reasons.Releasing}, tree.Reason)
	})
	found := judgeTrees(trees)
	// A class or a route carries no traffic by itself, nor does a Gateway that needs no name yet.
	trees = slices.DeleteFunc(trees, func(tree *status.Node) bool {
		kind := kinds.Find(tree.Kind)
		return kind.Role == kinds.Routing || kind == kinds.Gateway && tree.State == status.OK && len(tree.Children) == 0
	})
	what := "Ingresses and Services"
	if slices.ContainsFunc(trees, func(tree *status.Node) bool { return tree.Kind == kinds.Gateway.Name }) {
		what = "Ingresses, Services and Gateways"
	}
	if len(trees) > 0 && !slices.ContainsFunc(trees, hidesAny) && !slices.ContainsFunc(trees, carriesTraffic) {
		found.fail("`syncer status -A` says why for each.", "none of the %d %s works", len(trees), what)
	}
	return found.otherwise("all %d %s work", len(trees), what)
}

func hidesAny(tree *status.Node) bool {
	return slices.ContainsFunc(slices.Collect(tree.All()), func(node *status.Node) bool { return node.Hidden })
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

// ofTheInstallation are the reasons that no mistake in one object explains. Any other reason is only a warning.
var ofTheInstallation = []string{
	reasons.NotSeen, reasons.NotAnswered, reasons.ClaimNotAnswered, reasons.NeedsServerSideApply,
	reasons.NoPod, reasons.PodNotRunning, reasons.NotLoggedIn, reasons.DeviceInvalid,
}

// worstNode returns the node that tells best what is wrong in a tree, and how much that matters. It returns nil if nothing is.
func worstNode(tree *status.Node) (*status.Node, status.State) {
	for node := range tree.All() {
		if slices.Contains(ofTheInstallation, node.Reason) {
			return node, status.Problem
		}
	}
	return cmp.Or(tree.Find(status.Problem), tree.Find(status.Warning)), status.Warning
}

// judgeTrees has one finding for each reason, since one fault may show in thousands of trees.
func judgeTrees(trees []*status.Node) (found findings) {
	var order []string
	var hidden findings
	affected := map[string][]string{}
	for _, tree := range trees {
		name := tree.Kind + " " + tree.Name
		if hidesAny(tree) {
			hidden = notChecked("you may not read all that " + name + " depends on")
		}
		node, level := worstNode(tree)
		if node == nil {
			continue
		}
		if affected[node.Reason] = append(affected[node.Reason], name); len(affected[node.Reason]) > 1 {
			continue
		}
		if node != tree {
			name += ": " + node.Kind + " " + node.Name
		}
		order = append(order, node.Reason)
		found.add(level, cmp.Or(node.Advice, "Read `syncer status` of that object."), "%s: %s: %s", name, node.Reason, node.Message)
	}
	for i, reason := range order {
		if others := affected[reason][1:]; len(others) > 0 {
			found[i].Message += "; likewise " + some(others)
		}
	}
	return append(found, hidden...)
}

// checkStatefulSets finds the groups whose Pods are made in order. The field cannot change, so no hook can mend it.
func checkStatefulSets(r *kube.Reader, config settings.Settings) (found findings) {
	ours := names.LabelControllerUID + "," + names.LabelParentType + "=" + names.ParentTypeGroup
	for _, set := range kube.Select[appsv1.StatefulSet](r, kube.StatefulSets, config.Namespace, ours) {
		if set.Spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement && ptr.Deref(set.Spec.Replicas, 1) > 1 {
			command := "kubectl -n " + set.Namespace + " delete statefulset " + set.Name + " --cascade=orphan"
			found.warn("Run `"+command+"`. It comes back, and its Pods roll one at a time.",
				"%s/%s is OrderedReady, so a Pod on a lost Node keeps later replicas from being made again", set.Namespace, set.Name)
		}
	}
	return found.otherwise("no group waits for a lost Node")
}

// checkClaims finds the Exposures of objects that stopped being ours, and lost the marker's label and our finalizer in the
// same write, as by kubectl replace. Unless such an object has a Mark, no hook withdraws its claims.
func checkClaims(r *kube.Reader, config settings.Settings) (found findings) {
	claims := kube.All[v1alpha1.Exposure](r, v1alpha1.Exposures)
	unwatched := map[types.UID]*status.Object{}
	for _, source := range status.Sources(r, config, "") {
		if source.Unwatched(config) {
			unwatched[source.UID] = source
		}
	}
	for _, claim := range claims {
		if source := metav1.GetControllerOf(claim); source != nil && unwatched[source.UID] != nil {
			found.fail("Run `kubectl -n "+claim.Namespace+" delete exposure "+claim.Name+"`.",
				"%s is no longer ours to serve, but its claim still stands", unwatched[source.UID])
		}
	}
	return found.otherwise("none has outlived its object's annotation")
}

// checkUngrouped finds the objects that name no group and that nobody serves.
func checkUngrouped(r *kube.Reader, config settings.Settings) (found findings) {
	stockRuns := len(stockoperator.Find(r).Running) > 0
	for _, source := range status.Sources(r, config, "") {
		if source.Unserved() && !stockRuns {
			found.warn(reasons.Of(reasons.NotServed).Advice, "%s names no ProxyGroup, and nothing serves it", source)
		}
	}
	return found.otherwise("none is left unserved")
}

// checkCertificates warns of each of Let's Encrypt's limits of which four fifths are used.
func checkCertificates(r *kube.Reader, config settings.Settings, now time.Time) (found findings) {
	ledger := quota.Read(kube.Select[corev1.ConfigMap](r, kube.ConfigMaps, config.Namespace, names.LabelBinder),
		kube.All[v1alpha1.VIPService](r, v1alpha1.VIPServices), kube.All[v1alpha1.DedicatedProxy](r, v1alpha1.DedicatedProxies), now)
	for _, usage := range quota.Count(ledger.Issued, ledger.Waiting, now) {
		switch late := slices.SortedFunc(maps.Values(usage.Late), time.Time.Compare); {
		case len(late) > 0:
			last := late[len(late)-1].UTC().Format(time.RFC3339)
			found.warn(usage.Advice, "%s, so %d must wait, the last until about %s", usage, len(late), last)
		case 5*usage.Used(now) >= 4*usage.Count:
			found.warn(usage.Advice, "%s, which leaves room for %d more now", usage, usage.Count-usage.Used(now))
		}
	}
	return found.otherwise("no limit of Let's Encrypt is near, by the orders of this cluster")
}

// checkCoOwners lists the other clusters that own this cluster's names. Nothing shows from here whether they still run.
func checkCoOwners(r *kube.Reader) (found findings) {
	coOwned, duplicated := map[string][]string{}, map[string][]string{}
	for _, record := range kube.All[v1alpha1.VIPService](r, v1alpha1.VIPServices) {
		for _, id := range record.Status.CoOwners {
			coOwned[id] = append(coOwned[id], record.Name)
		}
		for _, id := range record.Status.Duplicates {
			duplicated[id] = append(duplicated[id], record.Name)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(coOwned)) {
		found.add(status.OK, "If that cluster is gone for good, evict it with --lost-clusters="+id+".",
			"operator %s also owns %s", id, some(coOwned[id]))
	}
	for _, id := range slices.Sorted(maps.Keys(duplicated)) {
		found.fail("Give one of the two another --operator-id. If that cluster is gone for good, set --lost-clusters="+id+".",
			"the cluster whose kube-system has the UID %s uses this cluster's operator ID, on %s", id, some(duplicated[id]))
	}
	return found.otherwise("no name is shared with another cluster")
}
