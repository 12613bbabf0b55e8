// Package anchor makes the Binder again when someone deletes it, and keeps the record of the
// default tailnet and the Secret of the ACME accounts, which must outlive a Binder. Its parent is
// kube-system, the one object that every cluster has and nobody can delete.
package anchor

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

type objects struct {
	Binders     webhook.Set[v1alpha1.Binder]      `json:"Binder.tailsyncer.dev/v1alpha1"`
	Secrets     webhook.Set[corev1.Secret]        `json:"Secret.v1"`
	StockGroups webhook.Set[tailscale.ProxyGroup] `json:"ProxyGroup.tailscale.com/v1alpha1"`
	OwnGroups   webhook.Set[tailscale.ProxyGroup] `json:"ProxyGroup.tailsyncer.dev/v1alpha1"`
}

var secrets = corev1.SchemeGroupVersion.WithResource("secrets")

type request = webhook.Request[corev1.Namespace, objects, objects]

type controller struct {
	settings settings.Settings
	tailnets *tailnets.Directory
}

// New returns the anchor controller.
func New(settings settings.Settings, directory *tailnets.Directory) webhook.Controller {
	c := controller{settings, directory}
	return webhook.Hooks[corev1.Namespace, objects, objects]{
		Name:      "anchor",
		Style:     webhook.Decorator,
		Parent:    corev1.SchemeGroupVersion.WithKind("Namespace"),
		Customize: c.customize,
		Sync:      c.sync,
	}
}

func (c controller) customize(namespace *corev1.Namespace) []webhook.Rule {
	if namespace.Name != metav1.NamespaceSystem {
		return nil
	}
	return []webhook.Rule{
		webhook.All(v1alpha1.Binders),
		c.tailnets.Rule(""),
		webhook.All(tailscale.ProxyGroups(c.settings.APIGroup)),
		webhook.Named(secrets, names.ACMEAccounts).In(c.settings.Namespace),
	}
}

// sync leaves alone a Binder that someone else made. Its own has no spec, which is the administrator's to write.
func (c controller) sync(ctx context.Context, request *request) (response webhook.Response) {
	if request.Parent.Name != metav1.NamespaceSystem {
		return response
	}
	if len(request.Children.Binders) > 0 || len(request.Related.Binders) == 0 {
		response.Children = append(response.Children, &metav1.PartialObjectMetadata{
			TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "Binder"),
			ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName},
		})
	}
	if request.Manages(secrets) {
		if record := c.tailnets.Record(ctx, request.Related.Binders.Get("", v1alpha1.BinderName), request.Related.Secrets); record != nil {
			response.Children = append(response.Children, record)
		}
		if c.ownsAccounts(request) {
			// The proxies write the data. A backup selects Secrets by the label.
			response.Children = append(response.Children, &corev1.Secret{
				TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
				ObjectMeta: metav1.ObjectMeta{
					Namespace: c.settings.Namespace, Name: names.ACMEAccounts, Labels: map[string]string{names.LabelManaged: "true"},
				},
			})
		}
	}
	return response
}

// ownsAccounts reports whether the Secret of the ACME accounts is the anchor's to make, since the proxies cannot, or to
// keep, since its keys outlive the groups. One that the stock operator or a restore made is used as it is.
func (c controller) ownsAccounts(request *request) bool {
	if request.Children.Secrets.Get(c.settings.Namespace, names.ACMEAccounts) != nil {
		return true
	}
	groups := slices.Concat(request.Related.StockGroups.Sorted(), request.Related.OwnGroups.Sorted())
	return request.Related.Secrets.Get(c.settings.Namespace, names.ACMEAccounts) == nil &&
		slices.ContainsFunc(groups, func(group *tailscale.ProxyGroup) bool { return group.SharesACMEAccount(c.settings.ShareACMEAccount) })
}
