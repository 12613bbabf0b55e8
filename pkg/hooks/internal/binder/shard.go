package binder

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

type shardChildren struct {
	VIPServices webhook.Set[v1alpha1.VIPService] `json:"VIPService.tailsyncer.dev/v1alpha1"`
}

type shardRelated struct {
	// The VIPServices of records are those of an earlier owner. Its proxies have, or are moving to or from, one of the Shard's hostnames.
	records
	correspondence
	Lists      webhook.Set[v1alpha1.NameList] `json:"NameList.tailsyncer.dev/v1alpha1"`
	Namespaces policy.Namespaces              `json:"Namespace.v1"`
}

type shardRequest = webhook.Request[v1alpha1.Shard, shardChildren, shardRelated]

// NewShard returns the controller of the Shards.
func NewShard(settings settings.Settings, now func() time.Time, tailnet DefaultTailnet) webhook.Controller {
	c := controller{settings: settings, now: now, tailnet: tailnet}
	return webhook.Hooks[v1alpha1.Shard, shardChildren, shardRelated]{
		Name:      "shard",
		Style:     webhook.Composite,
		Parent:    v1alpha1.GroupVersion.WithKind("Shard"),
		Check:     checkView,
		Customize: c.shardRules,
		Sync:      c.syncShard,
	}
}

// shardRules are few, since Metacontroller tries every rule of every Shard on each event of a kind that they name.
func (c controller) shardRules(shard *v1alpha1.Shard) []webhook.Rule {
	seen := names.SeenBy(shard.Name)
	rules := []webhook.Rule{
		webhook.WithLabel(v1alpha1.Exposures, seen),
		webhook.WithLabel(v1alpha1.Answers, seen),
		webhook.WithLabel(v1alpha1.NameLists, seen),
		webhook.WithLabelIn(v1alpha1.VIPServices, names.LabelShard, shard.Name).Without(names.LabelBinderID, ownerID(shard)),
		webhook.Named(corev1.SchemeGroupVersion.WithResource("namespaces"), metav1.NamespaceSystem),
	}
	view, _ := v1alpha1.Unpack[view](shard.Spec.View)
	if view.Devices {
		rules = append(rules, webhook.WithLabel(v1alpha1.DedicatedProxies, seen))
	}
	if view.Unsharded {
		return withTakeover(shard.Name, rules)
	}
	return rules
}

// checkView refuses a view that came from a backup. Its namespaces' UIDs would make every holder look replaced.
func checkView(request *shardRequest) error {
	view, ok := v1alpha1.Unpack[view](request.Parent.Spec.View)
	if !ok || view.ClusterID != namespaces(request.Related.Namespaces).uid(metav1.NamespaceSystem) {
		return errors.New("spec.view is not one that this cluster's Binder wrote; the Shard waits for that")
	}
	return nil
}

func (c controller) syncShard(ctx context.Context, request *shardRequest) webhook.Response {
	shard, related, later := request.Parent.Name, &request.Related, newFollowUp(c.now())
	view, _ := v1alpha1.Unpack[view](request.Parent.Spec.View)
	last, _ := v1alpha1.Unpack[tally](request.Parent.Status.Tally)
	f := c.shardFacts(request, view, last)
	claims, closures := gatherClaims(related.Exposures, f.namespaces)
	own, others := splitClaims(claims, shard)
	budget := newBudget(f.settings, view.Elsewhere)
	budget.addNames(f.records.VIPServices)

	f.renewForMoves(others, later)
	admitted, overCap := f.admit(own, closures, related.Answers, budget)
	contests := f.contests(shard, admitted, others, closures)
	bindings := make([]binding, len(contests))
	for i, contest := range contests {
		bindings[i] = f.bind(contest, budget, later, func() bool { return c.tailnet.DefaultLacksServices(ctx) })
	}
	later.carryReservations(last.Reserve, f.reservations)

	return webhook.Response{
		Children: slices.Concat(
			f.vipServices(bindings, request.Children.VIPServices),
			f.lists(shard, bindings, related.Lists),
			f.answer(shard, related.correspondence, claims, overCap, f.nameVerdicts(bindings), later),
		),
		ResyncAfter: later.wait,
		Status:      v1alpha1.ShardStatus{Tally: v1alpha1.Pack(f.tally(contests, budget, last, later))},
	}
}

func (c controller) shardFacts(request *shardRequest, view view, last tally) *facts {
	shard, related := request.Parent, &request.Related
	services := maps.Clone(withEarlier(request.Children.VIPServices, related.VIPServices))
	maps.DeleteFunc(services, func(hostname string, _ *v1alpha1.VIPService) bool { return names.ShardOf(hostname) != shard.Name })
	known := view.namespaces()
	f := &facts{
		settings:     c.settings,
		now:          c.now(),
		owner:        newOwner(shard, kinds.Shard, view.ClusterID, map[string]string{names.LabelShard: shard.Name}),
		records:      records{VIPServices: services, DedicatedProxies: related.DedicatedProxies},
		groups:       view.Groups.withAdverts(related.Lists, services),
		rules:        view.rules(known),
		namespaces:   known,
		reservations: view.Reservations,
		view:         view,
		reserving:    last.Reserve,
	}
	f.restoring = f.restorations(slices.Concat(last.Restoring, view.Restoring))
	f.remade = remade(f.restoring, services)
	return f
}

// lists returns a NameList for each group that has names here. A group that still tells of some gets an empty
// one: it takes a missing list for one that is yet to come, and changes nothing meanwhile.
func (f *facts) lists(shard string, bindings []binding, fromGroups webhook.Set[v1alpha1.NameList]) (lists []metav1.Object) {
	if len(f.view.Namespaces) == 0 && len(bindings) > 0 {
		return nil // The groups are not in view yet.
	}
	byGroup := map[string][]ingressconfig.Name{}
	for _, list := range fromGroups {
		if adverts, ok := v1alpha1.Unpack[struct {
			Group string `json:"group"`
		}](list.Body); ok {
			byGroup[adverts.Group] = nil
		}
	}
	for _, b := range bindings {
		if b.next == nil {
			continue
		}
		service := *b.current
		service.Name, service.Spec, service.Annotations = b.next.Name, b.next.Spec, b.next.Annotations
		for _, group := range f.servingGroups(&service.Spec) {
			name := ingressconfig.NameOf(&service, group)
			if ingressconfig.Serves(&service, group) && (name.Registered || name.Certificate != "") {
				byGroup[group] = append(byGroup[group], name)
			}
		}
	}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		listed := slices.SortedFunc(slices.Values(byGroup[group]),
			func(a, b ingressconfig.Name) int { return cmp.Compare(a.Hostname, b.Hostname) })
		lists = append(lists, &v1alpha1.NameList{
			TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "NameList"),
			ObjectMeta: metav1.ObjectMeta{
				Name: names.ListForGroup(shard, group), Labels: map[string]string{names.LabelShard: shard, names.GroupLabel(group): ""},
			},
			Body: v1alpha1.Pack(ingressconfig.List{Shard: shard, Names: listed}),
		})
	}
	return lists
}
