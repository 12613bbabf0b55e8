package claim

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// answerGrace is how long the verdict may be missing, or be on another claim than the stored one.
const answerGrace = 2 * time.Minute

// Status is one claim and what has become of it.
type Status struct {
	Exposure *v1alpha1.Exposure
	v1alpha1.Verdict
	// Unanswered says that the claim has been neither bound nor refused.
	Unanswered bool
}

// Served reports whether some replica answers for the name, and the tailnet allows that.
func (s *Status) Served() bool { return s.Name != nil && s.Name.Served }

// Carried reports whether a dedicated proxy carries the claim's traffic.
func (s *Status) Carried() bool { return s.Device != nil && s.Device.Carries }

// Unknown reports whether there is no news of the claim, good or bad. That must not be read as "not served".
func (s *Status) Unknown() bool {
	return s.Unanswered && (s.Problem == v1alpha1.Pending || s.Problem.Reason == reasons.ClaimNotAnswered)
}

// answerDue returns when a verdict that has been missing, or on another claim, since some time is overdue.
func (s *Status) answerDue(since time.Time) time.Time {
	due, first := since.Add(answerGrace), s.Since.Add(v1alpha1.FirstAnswerWithin)
	if offer := s.Exposure.Spec.Offer; s.Claim == "" && offer != nil && offer.Web != nil && first.After(due) {
		return first
	}
	return due
}

func (s *Source) status(exposure *v1alpha1.Exposure) *Status {
	status := &Status{Exposure: exposure, Verdict: s.verdicts[exposure.Spec.Subject()]}
	if status.Unanswered = status.Claim == "" || status.OverCap; status.Unanswered {
		status.Problem, status.Since = v1alpha1.Pending, time.Time{}
	}
	if observed := s.Exposures.Get(exposure.Namespace, exposure.Name); status.Since.IsZero() && observed != nil {
		status.Since = observed.CreationTimestamp.Time
	}
	status.Since = cmp.Or(status.Since, s.Now)
	return status
}

// checkWritten compares each claim with what has been stored for it, since Metacontroller never tells a hook that a child
// was refused. It returns the problem of each lasting difference. A missing answer needs a timer. A refused write
// does not, since Metacontroller tries it again.
func (s *Source) checkWritten(statuses []*Status, response *webhook.Response) []*v1alpha1.Problem {
	problems, differences := make([]*v1alpha1.Problem, len(statuses)), make([]unapplied.Difference, len(statuses))
	for i, status := range statuses {
		wanted := status.Exposure
		switch observed := s.Exposures.Get(wanted.Namespace, wanted.Name); {
		case observed == nil:
			problems[i], differences[i] = notWritten(wanted, "created"), unapplied.Difference{Kind: wanted.Kind, Name: wanted.Name}
		case !equality.Semantic.DeepEqual(observed.Spec, wanted.Spec):
			problems[i] = notWritten(wanted, "updated")
			differences[i] = unapplied.Difference{Kind: wanted.Kind, Name: wanted.Name, Version: observed.ResourceVersion}
		case status.Unanswered || status.Claim != observed.Spec.Digest():
			problems[i] = s.notAnswered(wanted)
			differences[i] = unapplied.Difference{Kind: kinds.Answer.Name, Name: wanted.Name, Version: observed.ResourceVersion}
		}
	}

	none := func(difference unapplied.Difference) bool { return difference.Kind == "" }
	since := s.tracker.Since(s.Meta.UID, slices.DeleteFunc(slices.Clone(differences), none))
	for i, problem := range problems {
		awaitsAnswer := differences[i].Kind == kinds.Answer.Name
		due := since[differences[i]].Add(unapplied.Patience)
		if awaitsAnswer {
			due = statuses[i].answerDue(since[differences[i]])
		}
		left := due.Sub(s.Now)
		if problem != nil && left > 0 && !strings.Contains(s.Meta.Annotations[names.AnnotationStatus], problem.String()) {
			if problems[i] = nil; awaitsAnswer {
				response.ResyncWithin(left)
			}
		}
	}
	return problems
}

func notWritten(exposure *v1alpha1.Exposure, step string) *v1alpha1.Problem {
	return v1alpha1.Problemf(reasons.ClaimNotWritten,
		"Exposure %s has not been %s; a quota or an admission policy may be refusing it, as this object's SyncError Events would say",
		exposure.Name, step)
}

func (s *Source) notAnswered(exposure *v1alpha1.Exposure) *v1alpha1.Problem {
	record := "EgressRoute " + names.EgressService(s.Meta.Namespace, s.Meta.Name)
	if offer := exposure.Spec.Offer; offer != nil {
		record = "VIPService " + offer.Hostname
	} else if exposure.Spec.Device != nil {
		record = "the DedicatedProxy"
	}
	return v1alpha1.Problemf(reasons.ClaimNotAnswered,
		"%s has not been written as this object asks; the binder may be down, or an admission policy may be refusing it; "+
			"ask an administrator to run: syncer doctor", record)
}

// RoutedAsAsked reports whether the route is what an egress claim asks for now.
func (s *Status) RoutedAsAsked() bool {
	if s.Route == nil || s.Route.Egress == nil {
		return false
	}
	asked, got := s.Exposure.Spec, s.Route
	return (asked.ProxyGroup == "" || asked.ProxyGroup == got.ProxyGroup) && asked.Egress.FQDN == got.Egress.FQDN &&
		asked.Egress.IP == got.Egress.IP && slices.EqualFunc(asked.Egress.Ports, got.Egress.Ports, func(a, b v1alpha1.EgressPort) bool {
		b.ProxyPort = 0
		return a == b
	})
}
