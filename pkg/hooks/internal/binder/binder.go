// Package binder decides which claim holds each hostname.
//
// It is the one hook that sees every claim, so every question that involves
// more than one is decided here: conflicts, policies, caps and config sizes.
// It answers with a VIPService for each hostname and an EgressRoute for each
// egress Service, and it drains a name before dropping it.
package binder

import (
	"cmp"
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder/policy"
)

type children struct {
	VIPServices  webhook.Set[v1alpha1.VIPService]  `json:"VIPService.tailsyncer.dev/v1alpha1"`
	EgressRoutes webhook.Set[v1alpha1.EgressRoute] `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
}

type related struct {
	Exposures     webhook.Set[v1alpha1.Exposure]          `json:"Exposure.tailsyncer.dev/v1alpha1"`
	StockGroups   webhook.Set[tailscale.ProxyGroup]       `json:"ProxyGroup.tailscale.com/v1alpha1"`
	OwnGroups     webhook.Set[tailscale.ProxyGroup]       `json:"ProxyGroup.tailsyncer.dev/v1alpha1"`
	GroupPolicies webhook.Set[tailscale.ProxyGroupPolicy] `json:"ProxyGroupPolicy.tailscale.com/v1alpha1"`
	Policies      webhook.Set[v1alpha1.ExposurePolicy]    `json:"ExposurePolicy.tailsyncer.dev/v1alpha1"`
	Secrets       webhook.Set[corev1.Secret]              `json:"Secret.v1"`
	Pods          webhook.Set[corev1.Pod]                 `json:"Pod.v1"`
	Namespaces    webhook.Set[corev1.Namespace]           `json:"Namespace.v1"`
}

type request = webhook.Request[v1alpha1.Binder, children, related]

// Inventory is the whole installation as one sync saw it. It must not be changed.
type Inventory struct {
	VIPServices  webhook.Set[v1alpha1.VIPService]
	EgressRoutes webhook.Set[v1alpha1.EgressRoute]
	Groups       webhook.Set[tailscale.ProxyGroup]
}

type binder struct {
	settings settings.Settings
	now      func() time.Time
	observe  func(Inventory)
}

// New returns the binder controller. It calls observe, if given, on each sync.
func New(settings settings.Settings, now func() time.Time, observe func(Inventory)) webhook.Controller {
	b := binder{settings, now, observe}
	return webhook.Hooks[v1alpha1.Binder, children, related]{
		Name:      "binder",
		Style:     webhook.Composite,
		Parent:    v1alpha1.GroupVersion.WithKind("Binder"),
		Customize: b.customize,
		Sync:      b.sync,
	}
}

func (b binder) customize(*v1alpha1.Binder) []webhook.Rule {
	core := corev1.SchemeGroupVersion
	return []webhook.Rule{
		webhook.All(v1alpha1.Exposures),
		webhook.All(tailscale.ProxyGroups(b.settings.APIGroup)),
		webhook.All(tailscale.ProxyGroupPolicies),
		webhook.All(v1alpha1.ExposurePolicies),
		webhook.Named(core.WithResource("namespaces"), metav1.NamespaceSystem),
		webhook.Labelled(core.WithResource("pods"), map[string]string{names.LabelParentType: names.ParentTypeGroup}).
			In(b.settings.Namespace),
		webhook.Labelled(core.WithResource("secrets"), map[string]string{
			names.LabelParentType: names.ParentTypeGroup,
			names.LabelSecretType: kubetypes.LabelSecretTypeState,
		}).In(b.settings.Namespace),
	}
}

// planner holds what one sync observed, and the response that it builds.
type planner struct {
	settings   settings.Settings
	now        time.Time
	operatorID string
	observed   children
	groups     groups
	rules      policy.Rules
	budget     *budget
	// retained counts the names that each namespace keeps past their claims.
	retained map[string]int

	response webhook.Response
}

func (b binder) sync(_ context.Context, request *request) webhook.Response {
	proxyGroups := request.Related.StockGroups
	if b.settings.BesideStock() {
		proxyGroups = request.Related.OwnGroups
	}
	if b.observe != nil {
		b.observe(Inventory{request.Children.VIPServices, request.Children.EgressRoutes, proxyGroups})
	}

	claims := gatherClaims(request.Related.Exposures)
	claims, fullNamespaces := capNamespaces(claims, request.Children, b.settings.MaxClaimsPerNamespace)
	p := &planner{
		settings:   b.settings,
		now:        b.now(),
		operatorID: b.operatorID(request),
		observed:   request.Children,
		groups:     observeGroups(proxyGroups, request, b.settings.Namespace),
		rules:      policy.New(request.Related.GroupPolicies.Sorted(), request.Related.Policies.Sorted()),
		budget:     newBudget(request.Children, claims, b.settings.MaxClaimsPerNamespace),
		retained:   countRetained(request.Children.VIPServices),
	}

	restoring := restorations(request.Parent.Status.Restoring, request.Children.VIPServices)
	p.bindHostnames(claims, restoring)
	p.bindEgress(claims)
	p.response.Status = v1alpha1.BinderStatus{OperatorID: p.operatorID, FullNamespaces: fullNamespaces, Restoring: restoring}
	return p.response
}

func (b binder) operatorID(request *request) string {
	clusterID := ""
	if namespace := request.Related.Namespaces.Get("", metav1.NamespaceSystem); namespace != nil {
		clusterID = string(namespace.UID)
	}
	return cmp.Or(b.settings.OperatorID, strings.TrimSpace(request.Parent.Spec.OperatorID), clusterID, request.Parent.Status.OperatorID)
}

// childMeta labels a child for the Binder's selector.
func childMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{names.LabelBinder: v1alpha1.BinderName}}
}
