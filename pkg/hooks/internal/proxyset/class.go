package proxyset

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// Class is the ProxyClass that a set runs with.
type Class struct {
	Spec tailscale.ProxyClassSpec
	// NodeAddresses are those that it offers for static endpoints, or nil if they are not known.
	NodeAddresses []string
	// Problem says why the class that was asked for cannot be used.
	Problem *v1alpha1.Problem
	// Found is false if there is no class to run with.
	Found bool
}

// ChooseClass returns the named class or, if that cannot be used, the one that
// the set is running with, so that its traffic is still looked after. The check
// says why a valid class does not suit the parent.
func (s Set) ChooseClass(name string, check func(tailscale.ProxyClassSpec) error) Class {
	if name == "" {
		return Class{Found: true}
	}
	named := cmp.Or(s.Related.StockClasses.Get("", name), s.Related.OwnClasses.Get("", name))
	problem := s.checkClass(name, named, check)
	if problem == nil {
		return Class{Spec: named.Spec, NodeAddresses: named.Status.NodeAddresses, Found: true}
	}
	applied, found := workload.AppliedClass(s.Running())
	return Class{Spec: applied, Problem: problem, Found: found}
}

// WithClass returns the set as a class shapes it.
func (s Set) WithClass(class tailscale.ProxyClassSpec) Set {
	s.Class = class
	return s
}

func (s Set) checkClass(name string, class *tailscale.ProxyClass, check func(tailscale.ProxyClassSpec) error) *v1alpha1.Problem {
	if class == nil {
		return v1alpha1.Problemf(reasons.ClassNotFound, "ProxyClass %q does not exist; create it, or name another", name)
	}
	ready := meta.FindStatusCondition(class.Status.Conditions, tailscale.ConditionClassReady)
	if ready == nil || ready.ObservedGeneration != class.Generation {
		return v1alpha1.Problemf(s.Parent.Creating, "waiting for ProxyClass %s to be checked", name)
	}
	if ready.Status != metav1.ConditionTrue {
		return v1alpha1.Problemf(reasons.ClassInvalid, "ProxyClass %s is invalid: %s", name, ready.Message)
	}
	if err := cmp.Or(check(class.Spec), s.WithClass(class.Spec).CheckClass(s.Parent.Description)); err != nil {
		return v1alpha1.Problemf(s.Parent.Invalid, "ProxyClass %s does not suit this %s: %v", name, s.Parent.Noun, err)
	}
	return nil
}
