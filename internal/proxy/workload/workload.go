// Package workload builds the Kubernetes objects that run a group's proxies.
// It does no I/O.
//
// Names and labels are those of the stock operator: the proxies and users' own
// selectors depend on them, and they let its objects be adopted in place.
package workload

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// AuthProxyServiceAccount may impersonate users. The administrator installs it,
// because tailsyncer has no right to hand that out.
const AuthProxyServiceAccount = "kube-apiserver-auth-proxy"

// Group is all that shapes a group's objects.
type Group struct {
	*tailscale.ProxyGroup
	// Class is empty for a group that has none.
	Class    tailscale.ProxyClassSpec
	Settings settings.Settings
}

// Is reports whether the group has a type.
func (g Group) Is(groupType tailscale.GroupType) bool { return g.Spec.Type == groupType }

// Tags returns the tags of the group's devices, sorted.
func (g Group) Tags() []string {
	tags := g.Spec.Tags
	if len(tags) == 0 {
		tags = g.Settings.DefaultTags
	}
	return slices.Compact(slices.Sorted(slices.Values(tags)))
}

// Labels returns the labels of the group's objects, which also select its Pods.
func (g Group) Labels() map[string]string {
	return map[string]string{
		names.LabelManaged:    "true",
		names.LabelParentType: names.ParentTypeGroup,
		names.LabelParent:     names.LabelValue(g.Name),
	}
}

// ConfigSecretName returns the name of a replica's config Secret.
func (g Group) ConfigSecretName(ordinal int) string { return replica.Name(g.Name, ordinal) + "-config" }

// NodePortName returns the name of a replica's NodePort Service.
func (g Group) NodePortName(ordinal int) string { return replica.Name(g.Name, ordinal) + "-nodeport" }

// MetricsName returns the name of the metrics Service and of the ServiceMonitor.
func (g Group) MetricsName() string { return g.Name + "-metrics" }

// ConfigMapName returns the name of the ConfigMap that the replicas share, or ""
// if the type has none.
func (g Group) ConfigMapName() string {
	if g.Is(tailscale.TypeIngress) || g.Is(tailscale.TypeEgress) {
		return fmt.Sprintf("%s-%s-config", g.Name, g.Spec.Type)
	}
	return ""
}

// ServiceAccountName returns the ServiceAccount that the Pods run as.
func (g Group) ServiceAccountName() string {
	if g.Is(tailscale.TypeKubeAPIServer) && g.APIServerMode() == tailscale.ModeAuth {
		return AuthProxyServiceAccount
	}
	return g.Name
}

func (g Group) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: g.Settings.Namespace, Labels: g.Labels()}
}

func (g Group) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: g.Labels()}
}
