package proxyset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/release"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// need is the first Tailscale 1.x that reads all of some config.
type need struct {
	minor, capability int
	// otherwise says what an older one does.
	otherwise string
}

var (
	anyProxy  = need{82, 115, "may not start, or may ignore its config"}
	apiServer = need{86, 122, "does not know its config"}
	serving   = need{92, 131, "ignores redirects and the PROXY protocol, and before v1.84 Services too"}
	relay     = need{102, 142, "does not start as a peer relay"}
	// These two go by the tag alone, as does the Pod template, which leaves out what the image lacks.
	sharedAccount = need{minor: workload.SharedAccountSince.Minor, otherwise: "keeps an ACME account of its own"}
	classProbes   = need{minor: workload.ProbesSince.Minor, otherwise: "runs without the probes of its ProxyClass"}
)

// oldImage warns of an image that predates the config that the proxies get. A tag
// shows that even if no Pod can start, and a replica's report whatever the tag.
func (s Set) oldImage(plan Plan) (warnings []*v1alpha1.Problem) {
	if s.Size() == 0 {
		return nil
	}
	needs, image := []need{s.neededRelease(plan)}, s.ProxyImage()
	if s.AccountKey != "" {
		needs = append(needs, sharedAccount)
	}
	if s.ClassSetsProbes() {
		needs = append(needs, classProbes)
	}
	for _, needed := range needs {
		reportsOlder := func(r Replica) bool {
			runsIt := r.Live() && slices.ContainsFunc(r.Pod.Spec.Containers, func(c corev1.Container) bool { return c.Image == image })
			return runsIt && r.Capability() > 0 && r.Capability() < needed.capability
		}
		if release.Of(image).Before(release.Version{Minor: needed.minor}) || slices.ContainsFunc(s.Wanted(), reportsOlder) {
			warnings = append(warnings, v1alpha1.Problemf(reasons.ProxyImageTooOld,
				"the image %s is older than Tailscale v1.%d, so it %s; use a newer one", image, needed.minor, needed.otherwise))
		}
	}
	return warnings
}

func (s Set) neededRelease(plan Plan) need {
	switch {
	case s.Mode == workload.APIServer:
		return apiServer
	case plan.Config(s.Known[0]).RelayPort != 0:
		return relay
	case s.IssuesCertificates:
		return serving
	default:
		return anyProxy
	}
}
