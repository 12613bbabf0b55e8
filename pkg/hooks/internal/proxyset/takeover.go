package proxyset

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// notTakenOver says that the stock operator still has the parent, or an object of its set. Going on would make a second device.
func notTakenOver(spec Spec, related Children) *v1alpha1.Problem {
	const remedy = "stop that operator and run `syncer takeover`"
	if slices.Contains(spec.Parent.GetFinalizers(), names.StockFinalizer) {
		return v1alpha1.Problemf(reasons.NotTakenOver, "the stock operator made this %s; %s", spec.Kind.Noun, remedy)
	}
	for _, object := range traces(spec.Shape, Children{}, Related{Children: related}) {
		if setNameOf(object) == spec.Name && object.GetLabels()[names.LabelControllerUID] == "" {
			return v1alpha1.Problemf(reasons.NotTakenOver,
				"the stock operator made %s/%s for this %s; %s", spec.Namespace, spec.Name, spec.Kind.Noun, remedy)
		}
	}
	return nil
}

// adoptedShape gives a standalone set the name and the selector that it has in the cluster.
//
// The stock operator gives such a set a random name and selects its Pods by a
// UID. Neither can change, so both are read from whatever is left of the set,
// whoever owns it. A status would not do: a restore drops it.
func adoptedShape(shape workload.Shape, children Children, related Related) workload.Shape {
	// An adopted name outranks our own, in case a restore brought the parent back first.
	for _, object := range traces(shape, children, related) {
		if name := setNameOf(object); name != shape.Name && strings.HasPrefix(name, names.StandalonePrefix) {
			shape.Name, shape.ServiceName = name, name
			break
		}
	}
	running := cmp.Or(children.StatefulSets.Get(shape.Namespace, shape.Name), related.StatefulSets.Get(shape.Namespace, shape.Name))
	service := cmp.Or(children.Services.Get(shape.Namespace, shape.Name), related.Services.Get(shape.Namespace, shape.Name))
	if running != nil && running.Spec.Selector != nil {
		shape.Selector = running.Spec.Selector.MatchLabels
	} else if service != nil && len(service.Spec.Selector) > 0 {
		shape.Selector = service.Spec.Selector
	}
	return shape
}

// withLateSecrets adds the Secrets that a takeover handed over after Metacontroller
// had listed the children. A replica without its state would be given a new key.
func withLateSecrets(parent metav1.Object, children Children, related Related) Children {
	children.Secrets = maps.Clone(children.Secrets)
	for key, secret := range related.Secrets {
		handedOver := metav1.IsControlledBy(secret, parent) && secret.Labels[names.LabelControllerUID] == string(parent.GetUID())
		if handedOver && children.Secrets[key] == nil {
			mak.Set(&children.Secrets, key, secret)
		}
	}
	return children
}

// traces returns the objects that have the set's labels, those that best prove its name first.
func traces(s workload.Shape, children Children, related Related) []metav1.Object {
	all := slices.Concat(
		objectsOf(children.StatefulSets), objectsOf(related.StatefulSets),
		objectsOf(children.Secrets), objectsOf(related.Secrets),
		objectsOf(children.Services), objectsOf(related.Services),
		objectsOf(related.Pods),
	)
	selector := labels.SelectorFromValidatedSet(s.Labels)
	return slices.DeleteFunc(all, func(object metav1.Object) bool {
		has := labels.Set(object.GetLabels())
		return object.GetNamespace() != s.Namespace || !selector.Matches(has) || has[names.LabelProxyGroup] != ""
	})
}

// setNameOf returns the name of the set that an object would belong to, or "".
func setNameOf(object metav1.Object) string {
	switch object := object.(type) {
	case *appsv1.StatefulSet:
		return object.Name
	case *corev1.Service:
		if object.Spec.ClusterIP == corev1.ClusterIPNone {
			return object.Name
		}
		return ""
	}
	// A Pod and its state Secret add an ordinal.
	name := object.GetName()
	dash := max(strings.LastIndexByte(name, '-'), 0)
	if _, err := strconv.ParseUint(name[dash+1:], 10, 16); err != nil {
		return ""
	}
	return name[:dash]
}

// annotationInherited is on a StatefulSet for as long as it keeps the image that the stock operator gave it.
const annotationInherited = "tailsyncer.dev/inherited-image"

// A replica that reports less than measuredCapability runs an older release than measuredRelease, whatever its tag.
var measuredRelease, measuredCapability = workload.Release{Minor: 106, Patch: 5}, 152

// Inheritance is the decision to keep the image that the stock operator gave a StatefulSet. The zero value keeps none.
type Inheritance struct {
	Image string
	// passedOver is the set's own image. It is empty while a takeover has yet to end.
	passedOver string
}

// Inherit keeps the image of a StatefulSet that the stock operator made, unless the set's own is known to
// be no older. An older proxy would lose fixes, and may not read the state that a newer one wrote.
func Inherit(set Set, madeByStock bool) Inheritance {
	switch running := workload.RunningContainer(set.Running()); {
	case running == nil, running.Image == set.Image, !madeByStock && !metav1.HasAnnotation(set.Running().ObjectMeta, annotationInherited):
		return Inheritance{}
	case set.TakingOver:
		// While a takeover holds the template as it was found, the decision has to stay open.
		return Inheritance{Image: running.Image}
	case supersedes(set.Image, running.Image, set.Wanted()):
		return Inheritance{}
	default:
		return Inheritance{Image: running.Image, passedOver: set.Image}
	}
}

// supersedes reports whether our image is known to be as new as the one that some replicas run.
func supersedes(ours, running string, replicas Replicas) bool {
	own, other := workload.ReleasesOf(ours), workload.ReleasesOf(running)
	mayBeNewer := func(r Replica) bool { return r.Capability() == 0 || r.Capability() >= measuredCapability }
	reportedOlder := other == workload.ReleasesOf("") && len(replicas) > 0 && !slices.ContainsFunc(replicas, mayBeNewer)
	return own.NoOlderThan(other) || reportedOlder && own.AtLeast(measuredRelease)
}

// Note marks a StatefulSet that keeps its image, and returns a warning that says so.
func (i Inheritance) Note(wanted *appsv1.StatefulSet) []*v1alpha1.Problem {
	if i.Image != "" {
		metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, annotationInherited, i.Image)
	}
	if i.passedOver == "" {
		return nil
	}
	return []*v1alpha1.Problem{v1alpha1.Problemf(reasons.ImageKept,
		"the Pods keep the stock operator's image %s, because %s may be older; to use that all the same, run "+
			"`kubectl annotate statefulset -n %s %s %s-`", i.Image, i.passedOver, wanted.Namespace, wanted.Name, annotationInherited)}
}
