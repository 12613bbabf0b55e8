package proxyset

import (
	"bytes"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// comparedKinds are those of [Children.find].
var comparedKinds = []string{"StatefulSet", "Secret", "ConfigMap", "ServiceAccount", "Role", "RoleBinding", "Service"}

// Refused reports the objects of some parts that the cluster will not have as they are.
func (s Set) Refused(tracker *unapplied.Tracker, parts ...Part) Part {
	var differences []unapplied.Difference
	for _, part := range parts {
		for _, wanted := range part.Objects {
			kind, name := kindOf(wanted), wanted.GetName()
			if !slices.Contains(comparedKinds, kind) || s.Foreign(kind, name) != nil {
				continue
			}
			difference := unapplied.Difference{Kind: kind, Name: s.Namespace + "/" + name}
			if observed := s.Children.find(kind, s.Namespace, name); observed == nil {
				differences = append(differences, difference)
			} else if !applied(wanted, observed) {
				difference.Version = observed.GetResourceVersion()
				differences = append(differences, difference)
			}
		}
	}

	lasting, due := tracker.Lasting(s.Parent.GetUID(), differences, s.Parent.Conditions, s.Now)
	part := Part{Due: due}
	for _, difference := range lasting {
		if difference.Kind == "StatefulSet" && difference.Version != "" {
			// Its Pods run on, and a policy may have changed it on purpose.
			part.Warnings = append(part.Warnings, difference.Problem())
		} else if part.Problem == nil {
			part.Problem = difference.Problem()
		}
	}
	return part
}

// applied reports whether an object has what the proxies depend on. It may have more.
func applied(wanted, observed metav1.Object) bool {
	switch wanted := wanted.(type) {
	case *corev1.Secret:
		return includes(observed.(*corev1.Secret).Data, wanted.Data)
	case *corev1.ConfigMap:
		observed := observed.(*corev1.ConfigMap)
		return includes(observed.BinaryData, wanted.BinaryData) && equality.Semantic.DeepDerivative(wanted.Data, observed.Data)
	case *rbacv1.Role:
		return equality.Semantic.DeepDerivative(wanted.Rules, observed.(*rbacv1.Role).Rules)
	case *appsv1.StatefulSet:
		return unapplied.Covers(&observed.(*appsv1.StatefulSet).Spec, &wanted.Spec)
	default:
		return true
	}
}

func includes(all, some map[string][]byte) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(some)), func(key string) bool { return !bytes.Equal(all[key], some[key]) })
}
