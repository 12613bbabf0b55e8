package proxyset

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// chosenClass is the ProxyClass that a set runs with. Its problem says why the class that was asked for cannot be used.
type chosenClass struct {
	Part
	spec tailscale.ProxyClassSpec
	// nodeAddresses are those that it offers for static endpoints, or nil if they are not known.
	nodeAddresses []string
	// found is false if there is no class to run with.
	found bool
}

// chooseClass returns the named class or, if that cannot be used, the one that the
// running StatefulSet was built from, so that its traffic is still looked after.
func chooseClass(spec Spec, related Related, running *appsv1.StatefulSet) chosenClass {
	if spec.ClassName == "" {
		return chosenClass{found: true}
	}
	named := cmp.Or(related.StockClasses.Get("", spec.ClassName), related.OwnClasses.Get("", spec.ClassName))
	if problem := checkClass(spec, named); problem != nil {
		applied, found := workload.AppliedClass(running)
		return chosenClass{Part: Part{Problem: problem}, spec: applied, found: found}
	}
	return chosenClass{spec: named.Spec, nodeAddresses: named.Status.NodeAddresses, found: true}
}

func checkClass(spec Spec, class *tailscale.ProxyClass) *v1alpha1.Problem {
	if class == nil {
		return v1alpha1.Problemf(reasons.ClassNotFound,
			"ProxyClass %q does not exist; name another, or have an administrator create it", spec.ClassName)
	}
	ready := meta.FindStatusCondition(class.Status.Conditions, tailscale.ConditionClassReady)
	if ready == nil || ready.ObservedGeneration != class.Generation {
		return v1alpha1.Problemf(spec.Kind.Creating, "waiting for ProxyClass %s to be checked", class.Name)
	}
	if ready.Status != metav1.ConditionTrue {
		return v1alpha1.Problemf(reasons.ClassInvalid, "ProxyClass %s is invalid: %s", class.Name, ready.Message)
	}
	spec.Class = class.Spec
	err := spec.CheckClass(spec.Kind.Description)
	if spec.UnsuitedClass != nil {
		err = cmp.Or(spec.UnsuitedClass(class.Spec), err)
	}
	if err != nil {
		return v1alpha1.Problemf(spec.Kind.Invalid,
			"ProxyClass %s does not suit this %s: %v; name another class, or have an administrator change this one", class.Name, spec.Kind.Noun, err)
	}
	return nil
}

// usablePart returns a class less what the set cannot honour, and a warning for each such field.
func usablePart(spec Spec, class tailscale.ProxyClassSpec) (tailscale.ProxyClassSpec, []*v1alpha1.Problem) {
	var warnings []*v1alpha1.Problem
	ignore := func(field, why string) {
		warnings = append(warnings, v1alpha1.Problemf(reasons.FieldIgnored,
			"spec.%s of the ProxyClass is ignored for %s: %s; name another class, or have an administrator remove the field",
			field, spec.Kind.Description, why))
	}
	if class.StaticEndpoints != nil && spec.Kind.NoEndpoints == "" {
		class.StaticEndpoints = nil
		ignore("staticEndpoints", "only a ProxyGroup and a Connector have them")
	}
	if !spec.Kind.TakesProbes && (workload.Shape{Class: class}).ClassSetsProbes() {
		container := *class.StatefulSet.Pod.TailscaleContainer
		container.LivenessProbe, container.ReadinessProbe = nil, nil
		class.StatefulSet.Pod.TailscaleContainer = &container
		ignore("statefulSet.pod.tailscaleContainer.{livenessProbe,readinessProbe}", "only a ProxyGroup takes its probes from a class")
	}
	if spec.NoProbe && class.Metrics.Enable {
		class.Metrics.Enable = false
		ignore("metrics", "its Pod passes on all that reaches it, a scrape included")
	}
	return class, warnings
}
