package claim

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// fencePassed is the last value of names.AnnotationFence.
	fencePassed = "passed"
	// fenceTimeout is how long a fence may stay unseen before it counts as never made.
	fenceTimeout = 15 * time.Second
)

// Withdraw returns the response for an object that has no claims any more. It is
// finalized once its Exposures are gone and its names have been let go.
func (s *Source) Withdraw() webhook.Response {
	result := &Result{source: s}
	done := len(s.claims()) == 0
	for _, service := range s.VIPServices.Sorted() {
		if service.Spec.Holder.UID == s.Object.UID && service.Spec.InUse() {
			done = false
			result.Warn(releaseProblem(service))
		}
	}
	for _, route := range s.EgressRoutes {
		done = done && route.Spec.Holder.UID != s.Object.UID
	}

	response := result.Response()
	response.Finalized = done
	if done && s.Object.DeletionTimestamp == nil && !metav1.HasAnnotation(*s.Object, names.AnnotationProxyGroup) {
		s.awaitFence(&response)
	}
	return response
}

// awaitFence keeps the finalizer of a source that lost its annotation. Without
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
	mark := s.Object.Annotations[names.AnnotationFence]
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
	response.Annotations[names.AnnotationFence] = &mark
	response.Finalized = false
	response.ResyncWithin(fenceTimeout)
}

func (s *Source) fence(mark string) *v1alpha1.Exposure {
	fence := s.exposure(v1alpha1.ExposureSpec{Since: s.Object.CreationTimestamp})
	fence.Name = names.Exposure(s.Object.Name, s.Object.UID, mark)
	return fence
}

// Wrote reports whether a load balancer hostname in the object's status is one of ours.
func (s *Source) Wrote(fqdn string) bool {
	hostname, _, _ := strings.Cut(fqdn, ".")
	return hostname != "" && s.Exposures.Get(s.Object.Namespace, names.Exposure(s.Object.Name, s.Object.UID, hostname)) != nil
}
