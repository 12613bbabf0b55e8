// Package routersecret is the controller of RouterConfigs. It writes the Secret of a group's
// routers, and is the only hook that is sent the keys of tenants' own certificates.
package routersecret

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/routerconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

type secrets struct {
	Secrets webhook.Set[corev1.Secret] `json:"Secret.v1"`
}

type request = webhook.Request[v1alpha1.RouterConfig, secrets, secrets]

type controller struct {
	now       func() time.Time
	unapplied *unapplied.Tracker
}

// New returns the controller.
func New(now func() time.Time) webhook.Controller {
	c := controller{now, unapplied.NewTracker(now)}
	return webhook.Hooks[v1alpha1.RouterConfig, secrets, secrets]{
		Name:      "routerconfig",
		Style:     webhook.Composite,
		Parent:    v1alpha1.GroupVersion.WithKind("RouterConfig"),
		Customize: rules,
		Sync:      c.sync,
	}
}

// rules select the certificates, and any Secret that has the name of the routers' and is not a child.
func rules(config *v1alpha1.RouterConfig) []webhook.Rule {
	resource := corev1.SchemeGroupVersion.WithResource("secrets")
	plan, _ := v1alpha1.Unpack[routerconfig.Plan](config.Spec.Plan)
	all, needed := []webhook.Rule{webhook.Named(resource, names.RouterSecret(config.Name)).In(config.Spec.Namespace)}, plan.Secrets()
	for _, namespace := range slices.Sorted(maps.Keys(needed)) {
		all = append(all, webhook.Named(resource, sets.List(needed[namespace])...).In(namespace))
	}
	return all
}

func (c controller) sync(_ context.Context, request *request) webhook.Response {
	config := request.Parent
	wanted := &corev1.Secret{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: config.Spec.Namespace, Name: names.RouterSecret(config.Name),
			// A group is sent the Secrets that lack the first label, and those that have all of its own.
			Labels: labels.Set{
				names.LabelManaged: "true", names.LabelParentType: names.ParentTypeRouter, names.LabelParent: names.LabelValue(config.Name),
			},
		},
	}
	children, copies := giveback.Others(request.Children.Secrets, func(secret *corev1.Secret) bool {
		return secret.Namespace == wanted.Namespace && secret.Name == wanted.Name
	})
	response, status := webhook.Response{Children: copies}, &v1alpha1.RouterConfigStatus{Written: config.Status.Written}
	response.Status = status

	child := children.Get(wanted.Namespace, wanted.Name)
	namesake := request.Related.Secrets.Get(wanted.Namespace, wanted.Name)
	if child == nil && namesake != nil && !labels.SelectorFromValidatedSet(wanted.Labels).Matches(labels.Set(namesake.Labels)) {
		status.Problem = v1alpha1.Problemf(reasons.NameCollision,
			"Secret %s/%s exists and is not this group's; delete it, or give the group another name", wanted.Namespace, wanted.Name)
		return response
	}

	present := cmp.Or(child, namesake, &corev1.Secret{})
	plan, readable := v1alpha1.Unpack[routerconfig.Plan](config.Spec.Plan)
	if !readable {
		// The routers keep their table until the group has written the plan again.
		if wanted.Data = present.Data; wanted.Data != nil {
			response.Children = append(response.Children, wanted)
		}
		return response
	}
	var written routerconfig.Written
	wanted.Data, written = plan.Render(request.Related.Secrets, present.Data, c.now())
	response.Children = append(response.Children, wanted)

	var differences []unapplied.Difference
	if holds(present, wanted.Data) {
		status.Written = v1alpha1.Pack(written)
	} else {
		differences = []unapplied.Difference{{Kind: wanted.Kind, Name: wanted.Namespace + "/" + wanted.Name, Version: present.ResourceVersion}}
	}
	var told []metav1.Condition
	if earlier := config.Status.Problem; earlier != nil {
		told = []metav1.Condition{{Message: earlier.Message}}
	}
	lasting, due := c.unapplied.Lasting(config.UID, differences, told)
	if len(lasting) > 0 {
		status.Problem = lasting[0].Problem()
	} else if !due.IsZero() {
		response.ResyncWithin(due.Sub(c.now()))
	}
	return response
}

// holds disregards the keys that someone else has added.
func holds(secret *corev1.Secret, files map[string][]byte) bool {
	for name, content := range files {
		if !bytes.Equal(secret.Data[name], content) {
			return false
		}
	}
	return true
}
