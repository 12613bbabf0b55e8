package binder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// correspondence is what passes between sources and the Binder or a Shard.
type correspondence struct {
	Exposures webhook.Set[v1alpha1.Exposure] `json:"Exposure.tailsyncer.dev/v1alpha1"`
	Answers   webhook.Set[v1alpha1.Answer]   `json:"Answer.tailsyncer.dev/v1alpha1"`
}

const (
	// A first Answer waits silencePerClaim for each new claim in its Shard, so that it outlasts a bulk apply of any size.
	silencePerClaim, shortestSilence = 5 * time.Second, 110 * time.Second
	// longestSilence ends before a source says that its claim has not been answered.
	longestSilence = v1alpha1.FirstAnswerWithin - time.Minute
	// bulkClaims is how many unanswered claims in one Shard show a bulk apply. Telling each of its progress would only slow that down.
	bulkClaims = 3
)

// asker is a source that is owed a verdict on a subject.
type asker struct {
	source  v1alpha1.Source
	subject string
	// claim is nil if the source only asks what it still holds.
	claim *claim
	// controller is the reference by which the source owns what is its own.
	controller metav1.OwnerReference
}

// judge returns the verdict for an asker. It reports false while the stored record differs from the decided one,
// so that a source never hears of a change that was not written.
type judge func(asker) (v1alpha1.Verdict, bool)

func answerKey(source v1alpha1.Source, subject string) string {
	return source.Namespace + "/" + names.Answer(source.Name, source.UID, subject)
}

// readVerdict disregards an Answer that is not where its verdict belongs, so that one namespace cannot speak for another.
func readVerdict(answer *v1alpha1.Answer) (v1alpha1.Verdict, bool) {
	verdict, ok := v1alpha1.Unpack[v1alpha1.Verdict](answer.Body)
	if !ok || answerKey(verdict.Source, verdict.Subject) != answer.Namespace+"/"+answer.Name {
		return v1alpha1.Verdict{}, false
	}
	return verdict, true
}

// verdictOn returns the stored verdict on a claim, which is empty if there is none.
func verdictOn(c *claim, answers webhook.Set[v1alpha1.Answer]) (verdict v1alpha1.Verdict) {
	if answer := answers[answerKey(c.source, c.Subject())]; answer != nil {
		verdict, _ = readVerdict(answer)
	}
	return verdict
}

// wasAdmitted reports whether a claim has been answered, and not for being over its namespace's cap.
func wasAdmitted(c *claim, answers webhook.Set[v1alpha1.Answer]) bool {
	verdict := verdictOn(c, answers)
	return verdict.Claim != "" && !verdict.OverCap
}

// askers returns, by the key of its Answer, each source that claims or asks about one of a Shard's subjects, or has an Answer on one.
func (f *facts) askers(shard string, seen correspondence, claims []*claim) map[string]asker {
	all := map[string]asker{}
	add := func(source v1alpha1.Source, subject string, owned metav1.Object, c *claim) {
		controller := metav1.GetControllerOfNoCopy(owned)
		if kind := kinds.Find(source.Kind); names.ShardOf(subject) == shard && kind != nil && kind.Role == kinds.Annotated &&
			controller != nil && controller.UID == source.UID {
			all[answerKey(source, subject)] = asker{source, subject, c, *controller}
		}
	}
	for _, answer := range seen.Answers {
		if verdict, ok := readVerdict(answer); ok {
			add(verdict.Source, verdict.Subject, answer, nil)
		}
	}
	for _, exposure := range seen.Exposures {
		for _, subject := range exposure.Spec.Questions {
			if c := claimOf(exposure, f.namespaces); c != nil {
				add(c.source, subject, exposure, nil)
			}
		}
	}
	for _, c := range claims {
		// A source that is bound for a group may not know yet that an object of its name has a device.
		if c.Device == nil && f.proxyOf(c.source) != nil {
			add(c.source, names.SubjectDevice, c.exposure, nil)
		}
	}
	for _, c := range claims {
		add(c.source, c.Subject(), c.exposure, c)
	}
	return all
}

// answer returns the Answers that differ from the stored ones. The source controls its Answer, so one that is
// left out is not deleted. The source deletes it, or else it loses that controller, and is adopted and deleted here.
func (f *facts) answer(
	shard string, seen correspondence, claims, overCap []*claim, verdictFor judge, later *followUp,
) (changed []metav1.Object) {
	askers := f.askers(shard, seen, claims)
	bulk := len(askers)-len(seen.Answers) >= bulkClaims
	silence := silenceAmong(claims, later.now)
	for _, key := range slices.Sorted(maps.Keys(askers)) {
		a, stored := askers[key], seen.Answers[key]
		verdict, settled := verdictFor(a)
		verdict.Source, verdict.Subject = a.source, a.subject
		verdict.Source.NamespaceUID, verdict.Source.Tenant = "", ""
		verdict.Warnings = slices.DeleteFunc(verdict.Warnings, func(problem *v1alpha1.Problem) bool { return problem == nil })
		if a.claim != nil && slices.Contains(overCap, a.claim) {
			verdict.Claim, verdict.OverCap = a.claim.exposure.Spec.Digest(), true
		}
		next := f.newAnswer(shard, a, verdict)
		switch {
		case !settled && !verdict.OverCap:
		case stored == nil && isQuiet(a, verdict, bulk, silence, later):
		case stored != nil && stored.Body == next.Body && metav1.IsControlledBy(stored, &metav1.ObjectMeta{UID: a.source.UID}):
		default:
			changed = append(changed, next)
		}
	}
	return changed
}

// silenceAmong returns how long a claim may go without an Answer while there is only progress to tell of.
func silenceAmong(claims []*claim, now time.Time) (silence time.Duration) {
	for _, c := range claims {
		if now.Sub(c.exposure.CreationTimestamp.Time) < longestSilence {
			silence += silencePerClaim
		}
	}
	return min(max(silence, shortestSilence), longestSilence)
}

// isQuiet reports whether an Ingress would have nothing to say yet of its first verdict. Most names then take one Answer.
func isQuiet(a asker, verdict v1alpha1.Verdict, bulk bool, silence time.Duration, later *followUp) bool {
	c, problem := a.claim, verdict.Problem
	if c == nil || c.Offer == nil || c.Offer.Web == nil || c.Leaving || verdict.Name == nil || verdict.Name.Served ||
		verdict.Move != "" || len(verdict.Warnings) > 0 {
		return false
	}
	made := c.exposure.CreationTimestamp.Time
	return problem != nil && reasons.IsProgress(problem.Reason) && later.waitUntil(made.Add(silence)) &&
		(bulk || later.waitUntil(cmp.Or(verdict.Since, made).Add(reasons.Of(problem.Reason).Quiet)))
}

func (f *facts) newAnswer(shard string, a asker, verdict v1alpha1.Verdict) *v1alpha1.Answer {
	labels := map[string]string{names.SeenBy(shard): "", names.LabelShard: shard}
	if shard == names.BinderShard {
		labels[names.LabelBinder] = v1alpha1.BinderName
	}
	if verdict.Move != "" {
		labels[names.SeenBy(names.BinderShard)] = ""
	}
	a.controller.BlockOwnerDeletion = nil
	return &v1alpha1.Answer{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Answer"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: a.source.Namespace, Name: names.Answer(a.source.Name, a.source.UID, a.subject), Labels: labels,
			Annotations:     map[string]string{names.AnnotationDecorator: kinds.Find(a.source.Kind).Controllers[0].Name()},
			OwnerReferences: f.owner.besides(a.controller),
		},
		Body: v1alpha1.Pack(verdict),
	}
}
