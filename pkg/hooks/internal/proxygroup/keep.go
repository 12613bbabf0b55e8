package proxygroup

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// keepAll returns every child as it was observed, since one left out is deleted.
func (g *group) keepAll() {
	g.keepSupport()
	keep(g, g.Children.StatefulSets)
	keep(g, g.Children.Services)
	keep(g, g.Children.EndpointSlices)
	keep(g, g.Children.DisruptionBudgets)
	keep(g, g.Children.ServiceMonitors)
	keep(g, g.Children.Exposures)
	for _, secret := range g.Children.Secrets.Sorted() {
		g.keepSecret(secret)
	}
}

// keepSupport keeps what a Pod needs, besides its Secrets, to run and to stop cleanly.
func (g *group) keepSupport() {
	keep(g, g.Children.ConfigMaps)
	keep(g, g.Children.ServiceAccounts)
	keep(g, g.Children.Roles)
	keep(g, g.Children.RoleBindings)
}

// keepSecret never claims what a proxy wrote. The Secret may be nil.
func (g *group) keepSecret(secret *corev1.Secret) {
	if secret == nil {
		return
	}
	kept := &corev1.Secret{TypeMeta: secret.TypeMeta, ObjectMeta: secret.ObjectMeta}
	if secret.Labels[names.LabelSecretType] == kubetypes.LabelSecretTypeConfig {
		kept.Data = secret.Data
	}
	g.keepObject(kept)
}

func keep[T any, P interface {
	*T
	metav1.Object
}](g *group, observed webhook.Set[T]) {
	for _, object := range observed.Sorted() {
		g.keepObject(P(new(*object)))
	}
}

// keepObject adds a copy of an observed child, less what the API server and
// others put in its metadata. A child in another namespace is none of ours.
func (g *group) keepObject(object metav1.Object) {
	if object.GetNamespace() != g.namespace {
		return
	}
	metadata := object.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	*metadata = metav1.ObjectMeta{
		Name: metadata.Name, Namespace: metadata.Namespace, Labels: metadata.Labels, Annotations: maps.Clone(metadata.Annotations),
	}
	delete(metadata.Annotations, names.AnnotationLastApplied)
	g.add(object)
}
