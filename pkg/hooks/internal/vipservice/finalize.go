package vipservice

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

var (
	releasing = v1alpha1.Problemf(reasons.Releasing, "the name is being released")
	restoring = v1alpha1.Problemf(reasons.Pending,
		"the name is still wanted, so this VIPService waits for the binder to take note and make it again; if there is no Binder, run: syncer setup")
)

// finalize releases the name, unless the VIPService is to be made again. Either
// way its TLS Secret stays, for the binder to keep.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	service := request.Parent
	status, problem := service.Status, releasing
	var response webhook.Response
	request.Children.Secrets, response.Children = c.withoutCopies(service, request.Children.Secrets)
	copies := len(response.Children)
	if elsewhere := c.misplaced(request); elsewhere != nil {
		response.Children = append(response.Children, elsewhere)
	}

	secret := request.Children.Secrets.Get(c.settings.Namespace, service.Spec.FQDN)
	if secret != nil {
		response.Children = append(response.Children, c.secret(service))
	}

	binder, home := request.Related.Binders.Get("", v1alpha1.BinderName), homeOf(request)
	remakes := binder != nil && binder.DeletionTimestamp == nil
	watch, found := ask(request, question{Holder: service.NeedsRestoring() && !remakes, Home: home == nil && service.Spec.FQDN != ""})
	response.Children = append(response.Children, watch...)

	switch {
	case copies > 0, secret != nil && secret.Labels[names.LabelBinder] == "":
		// It would go with the VIPService, until this answer has been applied.
	case service.Spec.FQDN == "":
		response.Finalized = true
	case service.NeedsRestoring() && remakes:
		problem = restoring
		response.Finalized = slices.ContainsFunc(binder.Status.Restoring, func(record v1alpha1.Restoration) bool {
			return record.Hostname == service.Name
		})
	case found == nil, cmp.Or(home, found.Home) == nil:
	case service.NeedsRestoring() && found.Wish != claim.Left:
		problem = restoring
		response.Finalized = binder != nil && blocksDeletion(service, binder)
	default:
		problem = c.release(ctx, request, cmp.Or(home, found.Home), &status, &response)
	}

	if response.Finalized {
		c.registrar.checks.forget(service.UID)
	}
	status.Conditions = conditions.Merge(status.Conditions, service.Generation, c.now(), conditions.False(v1alpha1.ConditionReady, problem))
	response.Status = status
	return response
}

// blocksDeletion reports whether a Binder that is being deleted waits for the
// VIPService, which then cannot wait for the next Binder.
func blocksDeletion(service *v1alpha1.VIPService, binder *v1alpha1.Binder) bool {
	return slices.ContainsFunc(service.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.UID == binder.UID && ptr.Deref(owner.BlockOwnerDeletion, false)
	})
}
