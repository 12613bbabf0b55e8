package binder

import (
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// A VIPService carries only so many refusals. Without a bound, a tenant could
// pile claims on another's name until its VIPService was too large to update.
const (
	maxRefusals             = 64
	maxRefusalsPerNamespace = 8
)

// refusals are the reasons given to the claims that do not have a name. Those
// past the bounds are refused all the same, and read as pending.
type refusals struct {
	bySource    map[types.UID]v1alpha1.Problem
	byNamespace map[string]int
}

func (r *refusals) add(c *claim, problem *v1alpha1.Problem) {
	if count := r.byNamespace[c.source.Namespace]; count < maxRefusalsPerNamespace && len(r.bySource) < maxRefusals {
		mak.Set(&r.byNamespace, c.source.Namespace, count+1)
		mak.Set(&r.bySource, c.source.UID, *problem)
	}
}

func hostnameTaken(hostname string, spec *v1alpha1.VIPServiceSpec) *v1alpha1.Problem {
	switch spec.Phase {
	case v1alpha1.PhaseDraining:
		return v1alpha1.Problemf(reasons.HostnameTaken,
			"hostname %q is being given up by %s; wait for it, or choose another", hostname, spec.Holder)
	case v1alpha1.PhaseRetained:
		return v1alpha1.Problemf(reasons.HostnameTaken,
			"hostname %q is kept for %s until %s; choose another", hostname, spec.KeptFor(), spec.RetainedUntilText())
	default:
		return v1alpha1.Problemf(reasons.HostnameTaken, "hostname %q is held by %s; choose another", hostname, spec.Holder)
	}
}
