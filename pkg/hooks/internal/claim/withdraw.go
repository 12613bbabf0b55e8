package claim

import (
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// FencePassed is the last value of names.AnnotationFence. The marker takes it off.
	FencePassed = "passed"
	// fenceTimeout is how long a fence may stay unseen before it counts as never made.
	fenceTimeout = 15 * time.Second
	// questionTimeout is how long after a deletion a question may stay unseen. A namespace that is being deleted refuses it.
	questionTimeout = 10 * time.Second
)

// withdraw takes back our claims and our part of the status, and nothing else: the object may be another
// controller's by now, or may never have been ours. It is finalized once its Exposures are gone and its names have been let go.
func (s *Source) withdraw() webhook.Response {
	result, done := &Result{source: s}, len(s.claims()) == 0
	for _, subject := range slices.Sorted(maps.Keys(s.verdicts)) {
		if verdict := s.verdicts[subject]; s.holds(verdict) {
			done = false
			result.Warn(verdict.Stuck)
		}
	}
	if question := s.question(); question != nil {
		result.others = append(result.others, question)
		if left := s.Meta.DeletionTimestamp.Add(questionTimeout).Sub(s.Now); left > 0 {
			done = false
			result.response.ResyncWithin(left)
		}
		done = done && s.Exposures.Get(question.Namespace, question.Name) == nil
	}

	response := result.Response()
	response.Status, response.Finalized = s.Object.Withdrawn(s), done
	if s.Meta.DeletionTimestamp == nil && !s.MayBeOurs() {
		response.Labels = map[string]*string{names.LabelMarked: nil}
	}
	if done && s.Meta.DeletionTimestamp == nil && !metav1.HasLabel(*s.Meta, names.LabelMarked) {
		s.awaitFence(&response)
	}
	return response
}

// holds reports whether an object that is withdrawing must wait for something to be let go.
// What is kept for one that still exists, and the device of one that still asks, stay without it.
func (s *Source) holds(verdict v1alpha1.Verdict) bool {
	if s.Meta.DeletionTimestamp != nil {
		return verdict.Held || verdict.Kept
	}
	return verdict.Held && (verdict.Subject != names.SubjectDevice || !s.Object.Asks())
}

// question returns the Exposure with which an object that is being deleted asks about the subjects on which it has no Answer, or nil.
// The first Answer may not have come yet, and a deletion in the foreground takes the Answers away.
func (s *Source) question() *v1alpha1.Exposure {
	if s.Meta.DeletionTimestamp == nil {
		return nil
	}
	subjects := sets.New[string]()
	for _, exposure := range s.Exposures {
		subjects.Insert(exposure.Spec.Subject()).Insert(exposure.Spec.Questions...)
	}
	if s.MayBeOurs() && (!s.Settings.BesideStock() || s.OwnGroups[s.Group()] != nil) {
		for _, spec := range s.specs(s.Object.Read(s, s.WantsDevice()), "", v1alpha1.Terms{}) {
			subjects.Insert(spec.Subject())
		}
	}
	if subjects.Delete("").Delete(slices.Collect(maps.Keys(s.verdicts))...); len(subjects) == 0 {
		return nil
	}
	return s.note("/question", v1alpha1.ExposureSpec{Questions: sets.List(subjects)})
}

// awaitFence keeps the finalizer of a source that lost its label. Without
// the finalizer no hook is called for the source again, and Metacontroller's
// cache of Exposures may lag, so a claim that it hides would stay for good.
// To rule that out:
//  1. Create an empty Exposure, the fence.
//  2. Wait to see it. Watches are ordered, so every older Exposure is then in view.
//  3. Delete the fence, and drop the finalizer once no Exposure is left.
//
// The fence is returned only together with a change to names.AnnotationFence, so
// that a call on a stale source meets a conflict and creates none.
func (s *Source) awaitFence(response *webhook.Response) {
	mark := s.Meta.Annotations[names.AnnotationFence]
	if mark == FencePassed && len(s.Exposures) == 0 {
		response.Annotations[names.AnnotationFence] = &mark
		return
	}

	stamp, _, _ := strings.Cut(mark, " ")
	made, _ := time.Parse(time.RFC3339, stamp) // Anything else reads as long ago.
	switch {
	case mark == FencePassed || s.Exposures.Get(s.Meta.Namespace, s.note(mark, v1alpha1.ExposureSpec{}).Name) != nil:
		mark = FencePassed
	case s.Now.Sub(made).Abs() >= fenceTimeout:
		mark = s.Now.UTC().Format(time.RFC3339) + " " + s.Meta.ResourceVersion
		response.Children = append(response.Children, s.note(mark, v1alpha1.ExposureSpec{}))
	}
	response.Annotations[names.AnnotationFence] = &mark
	response.Finalized = false
	response.ResyncWithin(fenceTimeout)
}
