package vipservice

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// afterLeaving is how long to wait before checking that we have stayed off a
// shared Tailscale Service. A cluster that left at the same time may have written
// back the list of owners that it read before our write.
const afterLeaving = 10 * time.Second

// release gives up the Tailscale Service, and returns the state of that work.
func (c controller) release(
	ctx context.Context, request *request, home *v1alpha1.Home, status *v1alpha1.VIPServiceStatus, response *webhook.Response,
) *v1alpha1.Problem {
	service := request.Parent
	if status.LeftAt != nil {
		if wait := status.LeftAt.Add(afterLeaving).Sub(c.now()); wait > 0 {
			response.ResyncWithin(wait)
			return releasing
		}
	}

	log := c.registrar.log.With().Str("hostname", service.Name).Logger()
	member := wanted(service, status.Registration, c.owner(service, home)).Membership()
	outcome, err := vipsvc.Release(ctx, tailnet.ServiceCalls{API: c.api(request, home)}, member)
	switch {
	case nothingToRelease(service, err):
		log.Info().Err(err).Msg("the name never had an address, so there is no Tailscale Service to release")
		response.Finalized = true
	case err != nil:
		if !tailnet.IsHeldBack(err) {
			log.Warn().Err(err).Msg("cannot release the Tailscale Service")
		}
		response.ResyncWithin(min(soon, c.settings.DriftInterval))
		return releaseFailure(service.Spec.Tailnet, err)
	case outcome.Wrote && outcome.State == vipsvc.Foreign:
		status.LeftAt = new(metav1.NewTime(c.now()))
		response.ResyncWithin(afterLeaving)
	default:
		log.Info().Msg("released the Tailscale Service")
		if outcome.Wrote {
			c.registrar.releasedAt.Store(new(c.now()))
		}
		response.Finalized = true
	}
	return releasing
}

// nothingToRelease reports whether a deletion may go on although every call about Tailscale Services gets a 404. A tailnet
// that has the name answers so too if the credentials have lost their scope, so the name must never have had an address.
func nothingToRelease(service *v1alpha1.VIPService, err error) bool {
	if status := &service.Status; status.Applied != "" || len(status.Addresses) > 0 || isIssued(status.Certificate) {
		return false
	}
	if errors.Is(err, tailnet.ErrNoServices) {
		return true
	}
	// The status of an inherited VIPService does not go back far enough to tell.
	answer, answered := errors.AsType[*tailnet.Error](err)
	return answered && answer.Status == http.StatusNotFound && !service.Spec.Inherited
}

func releaseFailure(tailnetName string, err error) *v1alpha1.Problem {
	switch {
	case errors.Is(err, vipsvc.ErrWaiting):
		return v1alpha1.Problemf(reasons.DuplicateOperatorID, "%v; if that cluster is gone, name it in --lost-clusters to go on at once", err)
	case tailnet.IsCredentials(err):
		return rejected(tailnetName)
	case errors.Is(err, tailnet.ErrNoServices):
		return v1alpha1.Problemf(reasons.APIRefused, "%v, yet the name has had an address; check the login server and the scope services, "+
			"or remove the VIPService's finalizer if that tailnet is gone", tailnet.ErrNoServices)
	case errors.Is(err, vipsvc.ErrRefused):
		return v1alpha1.Problemf(reasons.APIRefused, "%v; the name is released once the syncer's credentials may manage it", err)
	default:
		return unavailable
	}
}

var (
	releasing = v1alpha1.Problemf(reasons.Releasing, "the name is being released")
	restoring = v1alpha1.Problemf(reasons.Pending,
		"the name is still wanted, so this VIPService waits for the binder to take note and make it again; "+
			"if there is no Binder, run: syncer setup")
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

	binder, home := request.Related.Binders.Get("", v1alpha1.BinderName), c.homeOf(request)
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
		c.registrar.checks.byUID.Delete(service.UID)
	}
	summary := conditions.Summarize(conditions.False(v1alpha1.ConditionReady, problem))
	status.Conditions = conditions.Replace(status.Conditions, service.Generation, c.now(), summary...)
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
