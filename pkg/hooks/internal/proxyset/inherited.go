package proxyset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/release"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// annotationInherited is on a StatefulSet for as long as it keeps the image that the stock operator gave it.
const annotationInherited = "tailsyncer.dev/inherited-image"

// measuredRelease reports measuredCapability, so a replica that reports less runs an older one, whatever its tag.
var measuredRelease, measuredCapability = release.Version{Minor: 106, Patch: 5}, 152

// Inherit returns the set with the image of the stock operator's StatefulSet, unless the set's own image is known to
// be no older. An older proxy would lose fixes, and may not read the state that a newer one wrote.
// Pass the StatefulSet that is then built to [Set.NoteInherited].
func (s Set) Inherit(madeByStock bool) Set {
	running := s.Running()
	if running == nil || len(running.Spec.Template.Spec.Containers) == 0 ||
		!madeByStock && !metav1.HasAnnotation(running.ObjectMeta, annotationInherited) {
		return s
	}
	// While a takeover holds the template as it was found, the decision has to stay open.
	if image := running.Spec.Template.Spec.Containers[0].Image; image != s.Image && (s.TakingOver || !s.supersedes(image)) {
		s.passedOver, s.Image = s.Image, image
	}
	return s
}

// supersedes reports whether the set's image is known to be as new as the one that runs.
func (s Set) supersedes(image string) bool {
	own := release.Of(s.Image)
	mayBeNewer := func(r Replica) bool { return r.Capability() == 0 || r.Capability() >= measuredCapability }
	reportedOlder := release.Of(image) == release.Of("") && s.Size() > 0 && !slices.ContainsFunc(s.Wanted(), mayBeNewer)
	return own.NoOlderThan(release.Of(image)) || reportedOlder && own.AtLeast(measuredRelease)
}

// inheritUnlessClassChooses is [Set.Inherit] for a set of proxies. The stock operator followed the class's image too.
func (s Set) inheritUnlessClassChooses() Set {
	if container := s.Class.StatefulSet.Pod.TailscaleContainer; container != nil && container.Image != "" {
		return s
	}
	_, madeByUs := workload.AppliedClass(s.Running())
	return s.Inherit(!madeByUs)
}

// NoteInherited marks a StatefulSet that keeps its image, and returns a warning that says so.
func (s Set) NoteInherited(wanted *appsv1.StatefulSet) []*v1alpha1.Problem {
	if s.passedOver == "" {
		return nil
	}
	metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, annotationInherited, s.Image)
	if s.TakingOver {
		return nil
	}
	return []*v1alpha1.Problem{v1alpha1.Problemf(reasons.ImageKept,
		"the Pods keep the stock operator's image %s, because %s may be older; to use that all the same, run "+
			"`kubectl annotate statefulset -n %s %s %s-`", s.Image, s.passedOver, s.Namespace, s.Name, annotationInherited)}
}
