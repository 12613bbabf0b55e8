package proxyset

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// Runner serves every set of one controller.
type Runner struct {
	Settings settings.Settings

	tailnets   *tailnets.Directory
	identities *identity.Manager
	unapplied  *unapplied.Tracker
	now        func() time.Time
}

// NewRunner returns a Runner that remembers nothing yet.
func NewRunner(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) Runner {
	return Runner{settings, directory, identity.NewManager(settings.DriftInterval, now, log), unapplied.NewTracker(now), now}
}

// Controller joins the hooks of a kind that runs proxies.
func Controller[P, C, R any](kind *kinds.Kind, apiGroup string, customize func(*P) []webhook.Rule,
	sync, finalize func(context.Context, *webhook.Request[P, C, R]) webhook.Response,
) webhook.Hooks[P, C, R] {
	return webhook.Hooks[P, C, R]{
		Name: kind.Controllers[0].Route, Style: webhook.Composite, Parent: kind.Resource(apiGroup).GroupVersion().WithKind(kind.Name),
		Customize: customize, Sync: sync, Finalize: finalize,
	}
}

// Observe gathers a set, which has no class yet. manages is the request's [webhook.Request.Manages].
func (r Runner) Observe(spec Spec, children Children, related Related, manages func(schema.GroupVersionResource) bool) Set {
	set := Set{Tailnet: r.tailnets.Find(spec.TailnetName, related.Secrets), Now: r.now(), manages: manages}
	spec.Namespace, set.misplaced = namespaceInUse(spec, children)
	if spec.Standalone {
		spec.Shape, children = adoptedShape(spec.Shape, children, related), withLateSecrets(spec.Parent, children, related)
	}
	set.Inventory = takeInventory(spec, children, related)
	if set.strategy = strategyOf(set.Inventory); set.strategy == defaultApply {
		spec.Replicas = min(spec.Replicas, replicasInUse(set.scale(), spec.Status.Identities))
	}
	set.Spec, set.Known = spec, observeReplicas(spec, set.Inventory, set.Now)
	return set
}

// Prepared is a set that has its class, its keys and its static endpoints.
type Prepared struct {
	Set
	Identities identity.Outcome
	Endpoints  Endpoints

	// collides says that someone else has a name that the set needs.
	collides bool
	// findings are the problems and warnings of the preparation, the gravest first.
	findings []Part
}

// Present returns the replicas that are to have objects.
func (p Prepared) Present() Replicas { return p.Known.present(p.Identities.Identities) }

// Prepare brings the tailnet in line with a set. It makes no call, and returns a problem, if there
// is no way on. The first such problem is the controller's own refusal, which may be nil.
func (r Runner) Prepare(ctx context.Context, set Set, refusal *v1alpha1.Problem) (Prepared, *v1alpha1.Problem) {
	if set.Tailnet.LoginServer == "" {
		refusal = cmp.Or(refusal, set.Tailnet.Problem)
	}
	if refusal = cmp.Or(refusal, set.Frozen()); refusal != nil {
		return Prepared{}, refusal
	}
	class := chooseClass(set.Spec, set.Related, set.Running())
	if !class.found {
		return Prepared{}, class.Problem
	}
	set.Class, class.Warnings = usablePart(set.Spec, class.spec)
	collision := firstCollision(set.Spec, set.Inventory)
	if collision != nil && set.Running() == nil {
		return Prepared{}, collision
	}

	identities := r.identities.Reconcile(ctx, set.Tailnet.API, set.identities())
	set.Known = set.Known.withUsableKeys(identities.Keys, set.Status.Logins)
	endpoints := planEndpoints(set, set.Known.present(identities.Identities), class.nodeAddresses)
	return Prepared{Set: set, Identities: identities, Endpoints: endpoints, collides: collision != nil, findings: []Part{
		{Problem: set.strategy.problem(set.Kind.Noun)},
		class.Part,
		{Problem: collision},
		{Problem: set.Tailnet.Problem},
		{Problem: identities.KeyProblem},
		endpoints.Part,
	}}, nil
}

// Run returns all that it takes to run a set's proxies to a plan. Further parts add conditions of the kind's own.
func (r Runner) Run(set Prepared, plan Plan, further ...Part) Result {
	replicas := assess(set.Set, plan.Lagging)
	objects := Part{Objects: plan.Instead}
	if plan.Instead == nil {
		objects = proxyObjects(set, plan, replicas)
	}
	set.Mark(objects.Objects...)

	wanted := replicas[:set.Size()]
	differences := append(set.differences(slices.Concat(plan.Objects, objects.Objects)), missedConfigs(set.Namespace, wanted)...)
	lasting, due := r.unapplied.Lasting(set.Parent.GetUID(), differences, set.Status.Conditions)
	return set.result(set.Identities, slices.Concat(set.findings, []Part{
		refusedWrites(lasting, set.Now).DueBy(due),
		{Problem: cmp.Or(set.Identities.DeleteProblem, whyNotUp(set.Spec, set.Wanted(), set.Identities.Identities))},
		plan.Part,
		objects.DueBy(set.Identities.Due),
		restarts(set, wanted, plan.Stale),
		{Unfinished: rollingOut(set.Running(), wanted, differences)},
		tagged(set.Spec, set.Identities),
	}, further)...)
}

// Refuse reports a problem, creates nothing, and leaves whatever exists as it is.
// Further parts add the kind's own children and conditions.
func (s Set) Refuse(problem *v1alpha1.Problem, further ...Part) Result {
	kept := Part{Problem: problem, Objects: s.KeepAll()}
	return s.result(identity.Record(s.identities()), append([]Part{kept}, further...)...)
}

// Finalize stops a set's Pods, and deletes each device once its Pod is gone. Until then it keeps what a
// stopping Pod needs. It creates nothing: foreground deletion may have removed it all already.
//
// The problem of own is what else the kind waits for, and its objects stay for as long as the parent does.
func (r Runner) Finalize(ctx context.Context, set Set, own Part) Result {
	if set.Abandoned() {
		return Result{Response: webhook.Response{Finalized: true}, Status: set.Status}
	}
	identities := r.identities.Reconcile(ctx, set.Tailnet.API, set.identities())
	waiting := cmp.Or(identities.DeleteProblem, awaitPods(set.Spec, set.Known), own.Problem)
	teardown := Part{Problem: waiting, Conditions: own.Conditions, Due: earliest(identities.Due, own.Due)}
	if waiting != nil {
		teardown.Objects = append(set.Children.keepSupport(set.Namespace), own.Objects...)
		for _, r := range set.Known.present(identities.Identities) {
			teardown.Objects = append(teardown.Objects, keepSecrets(set.Namespace, r.stateSecret, r.configSecret)...)
		}
	}
	done := Part{Problem: v1alpha1.Problemf(set.Kind.Deleting, "nothing of the %s is left on the tailnet", set.Kind.Noun)}
	result := set.result(identities, teardown, done)
	result.Response.Finalized = waiting == nil
	return result
}

func awaitPods(spec Spec, replicas Replicas) *v1alpha1.Problem {
	for _, r := range replicas {
		if r.Stage != identity.Gone {
			return v1alpha1.Problemf(spec.Kind.Deleting, "waiting for Pod %s/%s to stop", spec.Namespace, r.Name)
		}
	}
	return nil
}
