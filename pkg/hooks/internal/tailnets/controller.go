package tailnets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
)

// retryAfter is the pace of checks while they fail.
const retryAfter = 30 * time.Second

type withSecrets struct {
	Secrets webhook.Set[corev1.Secret] `json:"Secret.v1"`
}

type related struct {
	Secrets webhook.Set[corev1.Secret]   `json:"Secret.v1"`
	Binders webhook.Set[v1alpha1.Binder] `json:"Binder.tailsyncer.dev/v1alpha1"`
}

type request = webhook.Request[tailscale.Tailnet, withSecrets, related]

type controller struct {
	*Directory
	settings settings.Settings
}

// New returns the controller of Tailnets.
func New(directory *Directory) webhook.Controller {
	c := controller{directory, directory.options.Settings}
	return webhook.Hooks[tailscale.Tailnet, withSecrets, related]{
		Name:      "tailnet",
		Style:     webhook.Composite,
		Parent:    kinds.Tailnet.GroupVersion.WithKind(kinds.Tailnet.Name),
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

func (c controller) customize(parent *tailscale.Tailnet) []webhook.Rule {
	rules := []webhook.Rule{
		webhook.Named(secrets, secretName(parent), names.TailnetCopy(parent.Name)).In(c.settings.CredentialsNamespace),
		webhook.Named(secrets, secretName(parent)).In(c.settings.Namespace),
		webhook.All(v1alpha1.Binders),
	}
	if parent.DeletionTimestamp != nil {
		rules = append(rules, userRules(parent.Name, c.settings.APIGroup)...)
	}
	return rules
}

func secretName(parent *tailscale.Tailnet) string {
	return strings.TrimSpace(parent.Spec.Credentials.SecretName)
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	return c.answer(ctx, request, nil)
}

// finalize goes on copying the Secret: what still uses the Tailnet may need new credentials for its own deletion.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	inUse := findUsers(request, c.settings.APIGroup)
	if inUse == nil {
		return webhook.Response{Status: request.Parent.Status, Finalized: true}
	}
	return c.answer(ctx, request, inUse)
}

// stored is the Secrets that a request shows of a Tailnet. Either may be nil.
type stored struct {
	// source is the user's Secret.
	source *corev1.Secret
	// namesake has the name of the copy. If it is the copy, copied is what it holds.
	namesake *corev1.Secret
	copied   access
	isCopy   bool
}

func (c controller) gather(request *request) (found stored) {
	parent, namespace, related := request.Parent, c.settings.CredentialsNamespace, request.Related.Secrets
	copyName := names.TailnetCopy(parent.Name)
	found.source = cmp.Or(related.Get(namespace, secretName(parent)), related.Get(c.settings.Namespace, secretName(parent)))
	found.namesake = cmp.Or(related.Get(namespace, copyName), request.Children.Secrets.Get(namespace, copyName))
	found.copied, found.isCopy = readCopy(parent.Name, found.namesake)
	return found
}

// decide returns the credentials for the copy, and when to check them again. It replaces those of the copy only
// with ones that have just worked, and that lead to the same tailnet.
func (c controller) decide(ctx context.Context, request *request, found stored) (access, time.Duration, *v1alpha1.Problem) {
	parent, namespace := request.Parent, c.settings.CredentialsNamespace
	switch {
	case found.namesake != nil && !found.isCopy:
		return found.copied, retryAfter, v1alpha1.Problemf(reasons.NameCollision,
			"Secret %s/%s has the name that the copy of the credentials needs; give it or the Tailnet another name", namespace, found.namesake.Name)
	case found.source == nil:
		return found.copied, retryAfter, v1alpha1.Problemf(reasons.InvalidSecret,
			"there is no Secret %q in namespace %s or %s; create it, or correct spec.credentials.secretName",
			secretName(parent), namespace, c.settings.Namespace)
	}
	wanted, problem := wantedAccess(parent, found.source)
	if problem != nil {
		return found.copied, retryAfter, problem
	}
	nextCheck, problem := c.check(ctx, wanted)
	if problem == nil && wanted != found.copied {
		problem = c.checkTailnet(ctx, request, wanted, found.copied)
	}
	switch {
	case problem != nil:
		return found.copied, min(nextCheck, retryAfter), problem
	case wanted != found.copied:
		problem = v1alpha1.Problemf(reasons.Pending, "waiting for the credentials to be copied to Secret %s/%s; if this lasts, "+
			"see the Tailnet's Events", namespace, names.TailnetCopy(parent.Name))
	}
	return wanted, nextCheck, problem
}

// answer serves sync and finalize. For a deleted Tailnet, inUse says what still needs it.
func (c controller) answer(ctx context.Context, request *request, inUse *v1alpha1.Problem) (response webhook.Response) {
	parent, namespace := request.Parent, c.settings.CredentialsNamespace
	found := c.gather(request)
	wanted, nextCheck, problem := c.decide(ctx, request, found)

	// A child with the copy's name in another namespace is ours only just after --credentials-namespace has changed.
	_, response.Children = giveback.Others(request.Children.Secrets, func(secret *corev1.Secret) bool {
		return secret.Name == names.TailnetCopy(parent.Name) && (secret.Namespace == namespace || found.namesake == nil)
	})
	if wanted != (access{}) {
		response.Children = append(response.Children, wanted.copyIn(namespace))
	}
	response.ResyncWithin(min(nextCheck, c.settings.DriftInterval))
	ready := conditions.Unless(join(inUse, problem), tailscale.ConditionTailnetReady, reasons.TailnetValid, c.describe(found.source))
	response.Status = tailscale.TailnetStatus{
		Conditions: conditions.Replace(parent.Status.Conditions, parent.Generation, c.now(), conditions.Summarize(ready)...),
	}
	return response
}

// check lists one thing of each scope that the syncer needs, and says when to do so again. Credentials that have
// worked are left alone for a drift interval, since the hook is called more often than that.
func (c controller) check(ctx context.Context, wanted access) (time.Duration, *v1alpha1.Problem) {
	api, err := c.clientFor(wanted)
	if err != nil {
		return retryAfter, problemOf(err)
	}
	if worked := api.worked.Load(); worked != nil && !failing(api.Health()) {
		if wait := worked.Add(c.settings.DriftInterval).Sub(c.now()); wait > 0 {
			return wait, nil
		}
	}
	api.worked.Store(nil)
	_, err = api.Devices(ctx)
	if err == nil {
		_, err = api.Keys(ctx)
	}
	if err == nil {
		_, err = api.Services(ctx)
	}
	if err != nil && !errors.Is(err, tailnet.ErrNoServices) {
		return retryAfter, problemOf(err)
	}
	api.worked.Store(new(c.now()))
	return c.settings.DriftInterval, nil
}

// failing reports whether calls fail. Credentials that work, but lead to another tailnet, do not count as failing.
func failing(health tailnet.Health) bool {
	_, isOther := errors.AsType[*tailnet.OtherTailnetError](health.Err)
	return health.Err != nil && !isOther
}

// checkTailnet says why credentials that work must not replace the copy, which may be missing.
func (c controller) checkTailnet(ctx context.Context, request *request, wanted, copied access) *v1alpha1.Problem {
	parent, binder := request.Parent, request.Related.Binders.Get("", v1alpha1.BinderName)
	api, err := c.clientFor(wanted)
	if err != nil {
		return problemOf(err)
	}
	last := meta.FindStatusCondition(parent.Status.Conditions, tailscale.ConditionTailnetReady)
	// If the copy was lost, only an earlier refusal in the status shows that the credentials have changed.
	changed := copied != access{} || last != nil && strings.Contains(last.Message, names.AnnotationAcceptCredentials)
	switch {
	case accepts(parent, api.Fingerprint()), !hasReported(binder) && !changed:
		return nil
	case !hasReported(binder):
		return v1alpha1.Problemf(reasons.Pending, "waiting for the Binder to say which tailnet is in use; if there is none, run: syncer setup")
	}

	inUse, _ := binder.Status.Tailnet(parent.Name)
	_, err = api.Verify(ctx, tailnet.Home{Suffixes: inUse.Suffixes, SameServer: wanted.loginURL == copied.loginURL})
	switch other, isOther := errors.AsType[*tailnet.OtherTailnetError](err); {
	case err == nil, isOther && !changed && len(other.Suffixes) == 0:
		return nil
	case isOther:
		return otherTailnet(other, inUse.Suffixes, "tailnet "+parent.Name)
	default:
		return problemOf(err)
	}
}

func problemOf(err error) *v1alpha1.Problem {
	switch {
	case tailnet.IsCredentials(err):
		return v1alpha1.Problemf(reasons.InvalidOAuth, "%v; correct the Secret or spec.loginUrl", err)
	case tailnet.IsRefused(err):
		return v1alpha1.Problemf(reasons.InvalidOAuth, "%v", err)
	default:
		return v1alpha1.Problemf(reasons.APIUnavailable, "%v; served names stay up, and it is being retried", err)
	}
}

func (c controller) describe(source *corev1.Secret) string {
	if source == nil {
		return ""
	}
	message := fmt.Sprintf("the credentials in Secret %s/%s work", source.Namespace, source.Name)
	if source.Namespace != c.settings.CredentialsNamespace {
		message += "; proxies can read that namespace's Secrets, so move it to " + c.settings.CredentialsNamespace
	}
	return message
}

// join keeps the first problem's reason. Either may be nil.
func join(first, second *v1alpha1.Problem) *v1alpha1.Problem {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	return v1alpha1.Problemf(first.Reason, "%s. Also, %s", first.Message, second.Message)
}
