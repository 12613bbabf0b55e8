package claim

import (
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// fencePassed is the last value of names.AnnotationFence.
	fencePassed = "passed"
	// fenceTimeout is how long a fence may stay unseen before it counts as never made.
	fenceTimeout = 15 * time.Second
)

// Withdraw returns the response for an object that this decorator is not to serve. It
// is finalized once its Exposures are gone and its names have been let go.
func (s *Source) Withdraw(read Reader) webhook.Response {
	result := &Result{source: s}
	done := len(s.claims()) == 0
	if s.HandedOver() {
		for _, exposure := range s.leaving(read, s.WantsDevice()) {
			result.made = append(result.made, made{exposure: exposure})
		}
	} else {
		held, problems := s.holdings()
		done = done && !held
		result.Warn(problems...)
	}

	response := result.Response()
	if s.HandedOver() {
		response.Annotations = map[string]*string{s.fenceKey(): nil}
	}
	response.Finalized = done
	if done && s.Object.DeletionTimestamp == nil && !s.selected() {
		s.awaitFence(&response)
	}
	return response
}

// holdings reports whether the object still has something to let go of, and what is in the way.
func (s *Source) holdings() (held bool, problems []*v1alpha1.Problem) {
	for _, service := range s.VIPServices.Sorted() {
		keptForIt := service.Spec.KeepSeconds > 0 && s.Object.DeletionTimestamp != nil
		if service.Spec.IsFor(s.Object.UID) && (service.Spec.InUse() || keptForIt) {
			held, problems = true, append(problems, releaseProblem(service))
		}
	}
	for _, route := range s.EgressRoutes {
		held = held || route.Spec.Holder.UID == s.Object.UID
	}
	// The device of an object that still asks for one is kept without it.
	if proxy := s.proxy(); proxy != nil && (s.Object.DeletionTimestamp != nil || !s.Asks) {
		held, problems = true, append(problems, deletionProblem(proxy))
	}
	return held, problems
}

// awaitFence keeps the finalizer of a source that lost its annotation or label. Without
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
	mark := s.Object.Annotations[s.fenceKey()]
	if mark == fencePassed && len(s.Exposures) == 0 {
		return
	}

	stamp, _, _ := strings.Cut(mark, " ")
	made, _ := time.Parse(time.RFC3339, stamp) // Anything else reads as long ago.
	switch {
	case mark == fencePassed || s.Exposures.Get(s.Object.Namespace, s.fence(mark).Name) != nil:
		mark = fencePassed
	case s.Now.Sub(made).Abs() >= fenceTimeout:
		mark = s.Now.UTC().Format(time.RFC3339) + " " + s.Object.ResourceVersion
		response.Children = append(response.Children, s.fence(mark))
	}
	response.Annotations[s.fenceKey()] = &mark
	response.Finalized = false
	response.ResyncWithin(fenceTimeout)
}

func (s *Source) fence(mark string) *v1alpha1.Exposure {
	fence := s.exposure(v1alpha1.ExposureSpec{Since: s.Object.CreationTimestamp})
	fence.Name = s.exposureName(mark)
	return fence
}

// Wrote reports whether a load balancer hostname in the object's status is one of ours.
func (s *Source) Wrote(fqdn string) bool {
	hostname, _, _ := strings.Cut(fqdn, ".")
	return s.IsOurDevice(fqdn) || s.releases(s.VIPServices[hostname]) || (hostname != "" && s.Exposures.Get(s.Object.Namespace, s.exposureName(hostname)) != nil)
}

// releases reports whether the object is being deleted and holds a VIPService, which
// may be nil. Its Exposure may have gone first, as when the CRDs are deleted.
func (s *Source) releases(service *v1alpha1.VIPService) bool {
	return s.Object.DeletionTimestamp != nil && service != nil && service.Spec.IsFor(s.Object.UID)
}
