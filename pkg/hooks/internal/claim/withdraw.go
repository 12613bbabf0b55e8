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
func (c *Claimant) Withdraw() webhook.Response {
	filing := &Filing{claimant: c}
	done := len(c.claims()) == 0
	for _, service := range c.VIPServices.Sorted() {
		if service.Spec.Holder.UID == c.Object.UID && service.Spec.InUse() {
			done = false
			filing.Warn(releaseProblem(service))
		}
	}
	for _, route := range c.EgressRoutes {
		done = done && route.Spec.Holder.UID != c.Object.UID
	}

	response := filing.Response()
	response.Finalized = done
	if done && c.Object.DeletionTimestamp == nil && !metav1.HasAnnotation(*c.Object, names.AnnotationProxyGroup) {
		c.awaitFence(&response)
	}
	return response
}

// awaitFence keeps the finalizer of an object that lost its annotation, until it
// is certain that Metacontroller's cache hides no claim. Such a claim would stand
// for good: without the finalizer, no hook is called for the object again.
//
// The fence is an empty Exposure. A cache that shows it shows all earlier ones.
// It is returned only with a change to the object, so that a call on a stale
// object meets a conflict and makes none.
func (c *Claimant) awaitFence(response *webhook.Response) {
	mark := c.Object.Annotations[names.AnnotationFence]
	if mark == fencePassed && len(c.Exposures) == 0 {
		return
	}

	stamp, _, _ := strings.Cut(mark, " ")
	made, _ := time.Parse(time.RFC3339, stamp) // Anything else reads as long ago.
	switch {
	case mark == fencePassed || c.Exposures.Get(c.Object.Namespace, c.fence(mark).Name) != nil:
		mark = fencePassed
	case c.Now.Sub(made).Abs() >= fenceTimeout:
		mark = c.Now.UTC().Format(time.RFC3339) + " " + c.Object.ResourceVersion
		response.Children = append(response.Children, c.fence(mark))
	}
	response.Annotations[names.AnnotationFence] = &mark
	response.Finalized = false
	response.ResyncWithin(fenceTimeout)
}

func (c *Claimant) fence(mark string) *v1alpha1.Exposure {
	fence := c.exposure(v1alpha1.ExposureSpec{Since: c.Object.CreationTimestamp})
	fence.Name = names.Exposure(c.Object.Name, c.Object.UID, mark)
	return fence
}

// Wrote reports whether a load balancer hostname in the object's status is one of ours.
func (c *Claimant) Wrote(fqdn string) bool {
	hostname, _, _ := strings.Cut(fqdn, ".")
	return hostname != "" && c.Exposures.Get(c.Object.Namespace, names.Exposure(c.Object.Name, c.Object.UID, hostname)) != nil
}
