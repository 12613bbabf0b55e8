// Package binder decides which claim holds each hostname.
//
// It is the one hook that sees every claim, so every question that involves
// more than one is decided here: conflicts, policies, caps and config sizes.
// It answers with a VIPService for each hostname, an EgressRoute for each
// egress Service and a DedicatedProxy for each device, and it drains a name before
// dropping it. It also keeps what has lost its claim for a time: addresses, devices,
// certificates and the operator ID.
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
	"github.com/tailsyncer/tailsyncer/internal/quota"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

type children struct {
	VIPServices      webhook.Set[v1alpha1.VIPService]     `json:"VIPService.tailsyncer.dev/v1alpha1"`
	EgressRoutes     webhook.Set[v1alpha1.EgressRoute]    `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
	DedicatedProxies webhook.Set[v1alpha1.DedicatedProxy] `json:"DedicatedProxy.tailsyncer.dev/v1alpha1"`
	// Secrets are the TLS Secrets that have lost their VIPService.
	Secrets    webhook.Set[corev1.Secret]    `json:"Secret.v1"`
	ConfigMaps webhook.Set[corev1.ConfigMap] `json:"ConfigMap.v1"`
}

type related struct {
	Exposures     webhook.Set[v1alpha1.Exposure]          `json:"Exposure.tailsyncer.dev/v1alpha1"`
	StockGroups   webhook.Set[tailscale.ProxyGroup]       `json:"ProxyGroup.tailscale.com/v1alpha1"`
	OwnGroups     webhook.Set[tailscale.ProxyGroup]       `json:"ProxyGroup.tailsyncer.dev/v1alpha1"`
	GroupPolicies webhook.Set[tailscale.ProxyGroupPolicy] `json:"ProxyGroupPolicy.tailscale.com/v1alpha1"`
	Policies      webhook.Set[v1alpha1.ExposurePolicy]    `json:"ExposurePolicy.tailsyncer.dev/v1alpha1"`
	Classes       webhook.Set[kinds.Object]               `json:"ProxyClass.tailscale.com/v1alpha1"`
	Secrets       webhook.Set[corev1.Secret]              `json:"Secret.v1"`
	Pods          webhook.Set[corev1.Pod]                 `json:"Pod.v1"`
	Namespaces    policy.Namespaces                       `json:"Namespace.v1"`
	ConfigMaps    webhook.Set[corev1.ConfigMap]           `json:"ConfigMap.v1"`
	// These are the children of earlier Binders.
	DedicatedProxies webhook.Set[v1alpha1.DedicatedProxy] `json:"DedicatedProxy.tailsyncer.dev/v1alpha1"`
	VIPServices      webhook.Set[v1alpha1.VIPService]     `json:"VIPService.tailsyncer.dev/v1alpha1"`
	EgressRoutes     webhook.Set[v1alpha1.EgressRoute]    `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
}

type request = webhook.Request[v1alpha1.Binder, children, related]

// Inventory is the whole installation as one sync saw it. It must not be changed.
type Inventory struct {
	VIPServices  webhook.Set[v1alpha1.VIPService]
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

type binder struct {
	settings settings.Settings
	now      func() time.Time
	tailnet  DefaultTailnet
	observe  func(Inventory)
}

// New returns the binder controller. It calls observe, if given, on each sync.
func New(settings settings.Settings, now func() time.Time, tailnet DefaultTailnet, observe func(Inventory)) webhook.Controller {
	b := binder{settings, now, tailnet, observe}
	return webhook.Hooks[v1alpha1.Binder, children, related]{
		Name:      "binder",
		Style:     webhook.Composite,
		Parent:    v1alpha1.GroupVersion.WithKind("Binder"),
		Customize: b.customize,
		Sync:      b.sync,
	}
}

func (b binder) customize(parent *v1alpha1.Binder) []webhook.Rule {
	core := corev1.SchemeGroupVersion
	rules := []webhook.Rule{
		webhook.All(v1alpha1.Exposures),
		webhook.All(tailscale.ProxyGroups(b.settings.APIGroup)),
		webhook.All(tailscale.ProxyGroupPolicies),
		webhook.All(v1alpha1.ExposurePolicies),
		ofEarlierBinders(v1alpha1.VIPServices, parent),
		ofEarlierBinders(v1alpha1.EgressRoutes, parent),
		webhook.Labelled(core.WithResource("configmaps"), map[string]string{names.LabelBinder: v1alpha1.BinderName}).In(b.settings.Namespace),
		webhook.All(core.WithResource("namespaces")),
		webhook.Labelled(core.WithResource("pods"), map[string]string{names.LabelParentType: names.ParentTypeGroup}).
			In(b.settings.Namespace),
		webhook.Labelled(core.WithResource("secrets"), map[string]string{
			names.LabelParentType: names.ParentTypeGroup,
			names.LabelSecretType: kubetypes.LabelSecretTypeState,
		}).In(b.settings.Namespace),
	}
	if b.settings.ServesUngrouped() {
		rules = append(rules, ofEarlierBinders(v1alpha1.DedicatedProxies, parent), webhook.All(tailscale.ProxyClasses(b.settings.APIGroup)))
	}
	return append(rules, inUseRules(b.settings)...)
}

// planner holds what one sync observed, and the response that it builds.
type planner struct {
	settings     settings.Settings
	now          time.Time
	owner        owner
	operatorID   string
	observed     children
	groups       groups
	rules        policy.Rules
	budget       *budget
	namespaces   namespaces
	classes      webhook.Set[kinds.Object]
	reservations *reservations
	moves        moves
	// remade stands in for the VIPServices that someone deleted, and that are not back yet.
	remade webhook.Set[v1alpha1.VIPService]
	// retained counts the names that each namespace keeps past their claims.
	retained map[string]int
	// limited has the problem of each certificate that must wait for the authority.
	limited map[quota.Order]*v1alpha1.Problem

	response webhook.Response
}

func (b binder) sync(ctx context.Context, request *request) webhook.Response {
	proxyGroups := request.Related.StockGroups
	if b.settings.BesideStock() {
		proxyGroups = request.Related.OwnGroups
	}
	observed := request.Children
	observed.VIPServices = withEarlier(observed.VIPServices, request.Related.VIPServices)
	observed.EgressRoutes = withEarlier(observed.EgressRoutes, request.Related.EgressRoutes)
	observed.DedicatedProxies = withEarlier(observed.DedicatedProxies, request.Related.DedicatedProxies)
	observed.ConfigMaps = withEarlier(observed.ConfigMaps, request.Related.ConfigMaps)
	if b.observe != nil {
		b.observe(Inventory{observed.VIPServices, observed.EgressRoutes, proxyGroups})
	}

	observed, strays := withoutStrays(observed, b.settings.Namespace)
	known := namespaces(request.Related.Namespaces)
	closures, closing := gatherClosures(request.Related.Exposures, known)
	claims := gatherClaims(request.Related.Exposures, known)
	claims, fullNamespaces := capNamespaces(claims, closing, observed, b.settings.MaxClaimsPerNamespace)
	p := &planner{
		settings:     b.settings,
		now:          b.now(),
		owner:        newOwner(request),
		observed:     observed,
		groups:       observeGroups(proxyGroups, request, b.settings.Namespace),
		rules:        policy.New(request.Related.GroupPolicies.Sorted(), request.Related.Policies.Sorted(), request.Related.Namespaces),
		namespaces:   known,
		classes:      request.Related.Classes,
		reservations: readReservations(observed.ConfigMaps, claims, b.settings.MaxClaimsPerNamespace),
		budget:       newBudget(observed, b.settings.MaxClaimsPerNamespace),
		retained:     countRetained(observed.VIPServices),
	}

	var records, orders []metav1.Object
	p.limited, orders = p.countOrders()
	p.operatorID, records = p.chooseOperatorID(request.Parent)
	restoring := p.restorations(request.Parent.Status.Restoring)
	p.remade = remade(restoring, observed.VIPServices)
	devices, claims := splitDevices(claims)
	claims = p.withDefaultGroups(claims)
	p.moves = p.planMoves(devices, claims, func() bool { return b.tailnet.DefaultLacksServices(ctx) })
	p.moves.toDevice = p.bindDevices(p.moves.remainingDevices(devices))
	claims = p.moves.remaining(claims)
	p.bindHostnames(claims, closures)
	p.bindEgress(claims)
	p.response.Children = slices.Concat(p.response.Children, p.keepCertificates(), strays)
	if request.Manages(corev1.SchemeGroupVersion.WithResource("configmaps")) {
		p.response.Children = slices.Concat(p.response.Children, records, orders, p.reservationRecord())
	}
	p.response.Status = v1alpha1.BinderStatus{
		OperatorID: p.operatorID, FullNamespaces: fullNamespaces, Restoring: restoring, Ungrouped: ungroupedMode(b.settings),
		Conditions: apiConditions(request.Parent, b.tailnet.DefaultHealth(),
			tailnets.Refusal(b.settings.Namespace, request.Related.Secrets), reportedFailure(observed.VIPServices), p.now),
		Tailnets: tailnetsInUse(request, observed, proxyGroups),
	}
	return p.response
}
