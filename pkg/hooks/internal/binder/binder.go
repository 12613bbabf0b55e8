// Package binder decides what each claim gets. It has two controllers.
//
// A Shard sees the claims on the hostnames that hash to it. It settles conflicts, applies policies and limits, answers
// with a VIPService for each hostname, and drains a name before dropping it.
//
// The Binder makes the Shards, and gives each a view of what they share: groups, policies, namespaces, reservations and
// the use of limits. It is sent no served hostname. It decides on devices and egress itself, and keeps certificates
// and the operator ID.
package binder

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

type binderChildren struct {
	Shards           webhook.Set[v1alpha1.Shard]          `json:"Shard.tailsyncer.dev/v1alpha1"`
	EgressRoutes     webhook.Set[v1alpha1.EgressRoute]    `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
	DedicatedProxies webhook.Set[v1alpha1.DedicatedProxy] `json:"DedicatedProxy.tailsyncer.dev/v1alpha1"`
	// Secrets are the TLS Secrets that have lost their VIPService.
	Secrets    webhook.Set[corev1.Secret]    `json:"Secret.v1"`
	ConfigMaps webhook.Set[corev1.ConfigMap] `json:"ConfigMap.v1"`
}

type binderRelated struct {
	// The VIPServices of records are those that have no claim or wait for a kept certificate, and those
	// that no Shard has taken yet. Its routes and proxies are those of earlier Binders.
	records
	correspondence
	StockGroups   webhook.Set[tailscale.ProxyGroup]       `json:"ProxyGroup.tailscale.com/v1alpha1"`
	OwnGroups     webhook.Set[tailscale.ProxyGroup]       `json:"ProxyGroup.tailsyncer.dev/v1alpha1"`
	GroupPolicies webhook.Set[tailscale.ProxyGroupPolicy] `json:"ProxyGroupPolicy.tailscale.com/v1alpha1"`
	Policies      webhook.Set[v1alpha1.ExposurePolicy]    `json:"ExposurePolicy.tailsyncer.dev/v1alpha1"`
	Classes       webhook.Set[kinds.Object]               `json:"ProxyClass.tailscale.com/v1alpha1"`
	Secrets       webhook.Set[corev1.Secret]              `json:"Secret.v1"`
	Lists         webhook.Set[v1alpha1.NameList]          `json:"NameList.tailsyncer.dev/v1alpha1"`
	Namespaces    policy.Namespaces                       `json:"Namespace.v1"`
	ConfigMaps    webhook.Set[corev1.ConfigMap]           `json:"ConfigMap.v1"`
}

type binderRequest = webhook.Request[v1alpha1.Binder, binderChildren, binderRelated]

// Inventory is the whole installation as one sync saw it. It must not be changed.
type Inventory struct {
	Hostnames    []Census
	EgressRoutes webhook.Set[v1alpha1.EgressRoute]
	Groups       webhook.Set[tailscale.ProxyGroup]
}

// DefaultTailnet is what the binder asks about the tailnet that dedicated proxies join.
type DefaultTailnet interface {
	// DefaultHealth makes no call.
	DefaultHealth() tailnet.Health
	// DefaultLacksServices may call the API, so it is asked only before a device is given up for a group.
	DefaultLacksServices(ctx context.Context) bool
}

type controller struct {
	settings settings.Settings
	now      func() time.Time
	tailnet  DefaultTailnet
	observe  func(Inventory)
}

// New returns the controller of the Binder. It calls observe, if given, on each sync.
func New(settings settings.Settings, now func() time.Time, tailnet DefaultTailnet, observe func(Inventory)) webhook.Controller {
	c := controller{settings, now, tailnet, observe}
	return webhook.Hooks[v1alpha1.Binder, binderChildren, binderRelated]{
		Name:      "binder",
		Style:     webhook.Composite,
		Parent:    v1alpha1.GroupVersion.WithKind("Binder"),
		Needs:     v1alpha1.Shards,
		Customize: c.binderRules,
		Sync:      c.syncBinder,
	}
}

func (c controller) binderRules(parent *v1alpha1.Binder) []webhook.Rule {
	core, namespace, seen := corev1.SchemeGroupVersion, c.settings.Namespace, names.SeenBy(names.BinderShard)
	secrets := core.WithResource("secrets")
	rules := append(unshardedRules(),
		webhook.WithLabel(v1alpha1.Exposures, seen),
		webhook.WithLabel(v1alpha1.Answers, seen),
		webhook.WithLabel(v1alpha1.VIPServices, seen),
		webhook.WithLabel(v1alpha1.NameLists, seen),
		webhook.All(tailscale.ProxyGroups(c.settings.APIGroup)),
		webhook.All(tailscale.ProxyGroupPolicies),
		webhook.All(v1alpha1.ExposurePolicies),
		ours(v1alpha1.EgressRoutes).Without(names.LabelBinderID, ownerID(parent)),
		ours(core.WithResource("configmaps")).In(namespace),
		webhook.All(core.WithResource("namespaces")),
		// A Secret that is no certificate of ours may have the name of one. Helm's records of releases are large, and do not.
		webhook.All(secrets).In(namespace).Without(names.LabelBinder).Without("owner", "helm").
			Without(names.LabelSecretType, kubetypes.LabelSecretTypeState, kubetypes.LabelSecretTypeConfig),
	)
	if c.settings.ServesUngrouped() {
		rules = append(rules,
			ours(v1alpha1.DedicatedProxies).Without(names.LabelBinderID, ownerID(parent)), webhook.All(tailscale.ProxyClasses(c.settings.APIGroup)))
	}
	return append(rules, inUseRules(c.settings)...)
}

func (c controller) syncBinder(_ context.Context, request *binderRequest) webhook.Response {
	related, later := &request.Related, newFollowUp(c.now())
	proxyGroups := related.StockGroups
	if c.settings.BesideStock() {
		proxyGroups = related.OwnGroups
	}
	secrets, configMaps, strays := withoutStrays(
		request.Children.Secrets, withEarlier(request.Children.ConfigMaps, related.ConfigMaps), c.settings.Namespace)
	f := c.binderFacts(request, proxyGroups, configMaps)
	tallies := readTallies(request.Children.Shards)
	all := tallies.with(f.unsharded())

	// Devices and egress.
	budget := newBudget(f.settings, tallies.usage())
	budget.addRoutes(f.records.EgressRoutes)
	claims, _ := gatherClaims(related.Exposures, f.namespaces)
	own, others := splitClaims(claims, names.BinderShard)
	admitted, overCap := f.admit(own, others, related.Answers, budget)
	limited, ledger := f.countOrders(configMaps, all, later)
	moves := f.planMoves(admitted, others, related.Answers, budget)
	proxies, granted := f.bindDevices(moves, limited, later)
	routes := f.bindEgress(moves.egress(granted), budget, later)
	answers := f.answer(names.BinderShard, related.correspondence, claims, overCap, f.ownVerdicts(proxies, routes), later)

	// What the Shards share.
	operatorID, idRecords := f.chooseOperatorID(request.Parent, configMaps, all)
	total := tallies.usage().plus(budget.own)
	restoring := tallies.restoring(request.Parent.Status.Restoring)
	shards := f.shards(tallies, shared{
		operatorID: operatorID, usage: total, limited: limited, restoring: restoring, related: related,
		secrets: slices.Concat(secrets.Sorted(), related.Secrets.Sorted()),
	})

	response := webhook.Response{Children: slices.Concat(
		shards, objects(proxies), objects(routes), answers, f.keepCertificates(secrets, later), strays, rehomed(related.Exposures, f.owner))}
	if request.Manages(corev1.SchemeGroupVersion.WithResource("configmaps")) {
		response.Children = slices.Concat(response.Children, idRecords, ledger, f.reservationRecord(later, tallies))
	}
	response.ResyncAfter = later.wait
	response.Status = v1alpha1.BinderStatus{
		OperatorID: operatorID, FullNamespaces: total.fullNamespaces(c.settings), Restoring: restoring, Ungrouped: ungroupedMode(c.settings),
		Home: tailnets.HomeOf(c.settings.Namespace, related.Secrets, f.owner.clusterID),
		Conditions: apiConditions(request.Parent, c.tailnet.DefaultHealth(),
			tailnets.Refusal(c.settings.Namespace, related.Secrets), all.failure(), f.now),
		Tailnets: f.tailnetsInUse(request, proxyGroups, all),
	}
	if c.observe != nil && tallies.complete() {
		c.observe(Inventory{all.census(), f.records.EgressRoutes, proxyGroups})
	}
	return response
}

func (c controller) binderFacts(
	request *binderRequest, proxyGroups webhook.Set[tailscale.ProxyGroup], configMaps webhook.Set[corev1.ConfigMap],
) *facts {
	related := &request.Related
	known := namespaces(related.Namespaces)
	return &facts{
		settings: c.settings,
		now:      c.now(),
		owner:    newOwner(request.Parent, kinds.Binder, known.uid(metav1.NamespaceSystem), nil),
		records: records{
			VIPServices:      related.VIPServices,
			EgressRoutes:     withEarlier(request.Children.EgressRoutes, related.EgressRoutes),
			DedicatedProxies: withEarlier(request.Children.DedicatedProxies, related.DedicatedProxies),
		},
		groups:       observeGroups(proxyGroups, related.Lists, c.settings),
		rules:        policy.New(related.GroupPolicies.Sorted(), related.Policies.Sorted(), related.Namespaces),
		namespaces:   known,
		classes:      related.Classes,
		reservations: readReservations(configMaps),
	}
}

// ungroupedMode returns what the Binder's status tells the commands.
func ungroupedMode(config settings.Settings) string {
	if !config.ServesUngrouped() {
		return ""
	}
	return config.Ungrouped
}
