package proxyset

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// Runner takes the steps of a sync, and of a finalize, for a kind whose sets
// have no children but those of [Children].
type Runner struct {
	identities *identity.Manager
	unapplied  *unapplied.Tracker
}

// NewRunner returns a Runner, which serves every set of a controller.
func NewRunner(driftInterval time.Duration, now func() time.Time, log zerolog.Logger) Runner {
	return Runner{identities: identity.NewManager(driftInterval, now, log), unapplied: new(unapplied.Tracker)}
}

// Job is what a kind adds to one call.
type Job struct {
	// Tailnet is the parent's. If it has a problem, the parent is refused.
	Tailnet tailnets.Tailnet
	Summary Summary
	// Refusal says why the parent cannot be acted on. What exists is then kept as it is.
	Refusal *v1alpha1.Problem
	// Class names the ProxyClass, if there is one.
	Class string
	// ServiceMonitors says that the controller may return them.
	ServiceMonitors bool
	// Carry plans what the proxies do, given the set with its class. The part's
	// problem is told once every replica is up.
	Carry func(Set, identity.Outcome) (Plan, Part)
}

// Result is an answer that lacks only its status.
type Result struct {
	Response webhook.Response
	// Conditions, Identities and Logins are for that status.
	Conditions []metav1.Condition
	Identities []tailscale.Identity
	Logins     []tailscale.Login
	// Warnings are those of every step, for a parent that passes them on.
	Warnings []*v1alpha1.Problem
}

// Sync runs a set's proxies.
func (r Runner) Sync(ctx context.Context, set Set, job Job) Result {
	if refusal := cmp.Or(job.Refusal, job.Tailnet.Problem, set.Frozen()); refusal != nil {
		return r.refuse(set, job, refusal)
	}
	class := set.ChooseClass(job.Class, func(tailscale.ProxyClassSpec) error { return nil })
	if !class.Found {
		return r.refuse(set, job, class.Problem)
	}
	usable, warnings := set.usablePart(class.Spec)
	set = set.WithClass(usable)
	collision := set.Collision()
	if collision != nil && set.Running() == nil {
		return r.refuse(set, job, collision)
	}

	identities := r.identities.Reconcile(ctx, job.Tailnet.API, set.Identities())
	set = set.WithKeys(identities)
	endpoints := set.PlanEndpoints(class.NodeAddresses, identities.Identities, 0)
	plan, carried := job.Carry(set, identities)
	plan = endpoints.addTo(plan)
	plan.Identities, plan.ServiceMonitors = identities, job.ServiceMonitors
	objects := set.Objects(plan)
	return set.result(job, identities,
		Part{Problem: set.ApplyProblem()},
		Part{Problem: class.Problem, Warnings: warnings},
		Part{Problem: collision},
		Part{Problem: identities.KeyProblem},
		endpoints.Part,
		set.Refused(r.unapplied, carried, objects),
		Part{Problem: cmp.Or(identities.DeleteProblem, set.Waiting(identities))},
		carried,
		objects,
		set.Restarts(plan),
		set.Tagged(identities),
	)
}

// Finalize stops a set's Pods, and deletes each device once its Pod is gone.
func (r Runner) Finalize(ctx context.Context, set Set, job Job) Result {
	if set.Abandoned() {
		return Result{Response: webhook.Response{Finalized: true}, Conditions: set.Parent.Conditions, Identities: set.Parent.Identities, Logins: set.Parent.Logins}
	}
	identities := r.identities.Reconcile(ctx, job.Tailnet.API, set.Identities())
	teardown := set.TearDown(identities, nil)
	done := Part{Problem: v1alpha1.Problemf(set.Parent.Deleting, "nothing of the %s is left on the tailnet", set.Parent.Noun)}
	result := set.result(job, identities, teardown, done)
	result.Response.Finalized = teardown.Problem == nil
	return result
}

// refuse creates nothing, and leaves whatever exists as it is.
func (r Runner) refuse(set Set, job Job, problem *v1alpha1.Problem) Result {
	return set.result(job, identity.Record(set.Identities()), Part{Problem: problem, Objects: set.KeepAll()})
}

func (s Set) result(job Job, identities identity.Outcome, parts ...Part) Result {
	response, conditions := s.Answer(job.Summary, parts...)
	result := Result{Response: response, Conditions: conditions, Identities: identities.Identities, Logins: identities.Logins}
	for _, part := range parts {
		result.Warnings = append(result.Warnings, part.Warnings...)
	}
	return result
}

// usablePart returns a class less what the set cannot honour, and a warning for each such field.
func (s Set) usablePart(class tailscale.ProxyClassSpec) (tailscale.ProxyClassSpec, []*v1alpha1.Problem) {
	var warnings []*v1alpha1.Problem
	ignore := func(field, why string) {
		warnings = append(warnings, v1alpha1.Problemf(reasons.FieldIgnored, "spec.%s of the ProxyClass is ignored for %s: %s", field, s.Parent.Description, why))
	}
	if class.StaticEndpoints != nil && s.Parent.NoEndpoints == "" {
		class.StaticEndpoints = nil
		ignore("staticEndpoints", "only a ProxyGroup and a Connector have them")
	}
	if s.WithClass(class).ClassSetsProbes() {
		container := *class.StatefulSet.Pod.TailscaleContainer
		container.LivenessProbe, container.ReadinessProbe = nil, nil
		class.StatefulSet.Pod.TailscaleContainer = &container
		ignore("statefulSet.pod.tailscaleContainer.{livenessProbe,readinessProbe}", "only a ProxyGroup takes its probes from a class")
	}
	if s.NoProbe && class.Metrics.Enable {
		class.Metrics.Enable = false
		ignore("metrics", "its Pod passes on all that reaches it, a scrape included")
	}
	return class, warnings
}
