package proxyset

import (
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// release is the first Tailscale 1.x that reads all of some config.
type release struct {
	minor, capability int
	// otherwise says what an older one does.
	otherwise string
}

var (
	anyProxy  = release{82, 115, "may not start, or may ignore its config"}
	apiServer = release{86, 122, "does not know its config"}
	serving   = release{92, 131, "ignores redirects and the PROXY protocol, and before v1.84 Services too"}
	relay     = release{102, 142, "does not start as a peer relay"}
)

// versionTag finds the minor version of Tailscale's images, in any registry. The
// tag of an image with another name may count something else.
var versionTag = regexp.MustCompile(`(?:^|/)(?:tailscale|k8s-proxy):(?:unstable-)?v?1\.(\d+)\b`)

// oldImage warns of an image that predates the config that the proxies get. A tag
// shows that even if no Pod can start, and a replica's report whatever the tag.
func (s Set) oldImage(plan Plan) []*v1alpha1.Problem {
	if s.Size() == 0 {
		return nil
	}
	needed, image := s.neededRelease(plan), s.ProxyImage()
	old := slices.ContainsFunc(s.Wanted(), func(r Replica) bool {
		runsIt := r.Live() && slices.ContainsFunc(r.Pod.Spec.Containers, func(c corev1.Container) bool { return c.Image == image })
		return runsIt && r.Capability() > 0 && r.Capability() < needed.capability
	})
	if match := versionTag.FindStringSubmatch(image); match != nil {
		minor, _ := strconv.Atoi(match[1]) // One that overflows is the largest.
		old = old || minor < needed.minor
	}
	if !old {
		return nil
	}
	return []*v1alpha1.Problem{v1alpha1.Problemf(reasons.ProxyImageTooOld,
		"the image %s is older than Tailscale v1.%d, so it %s; use a newer one", image, needed.minor, needed.otherwise)}
}

func (s Set) neededRelease(plan Plan) release {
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
