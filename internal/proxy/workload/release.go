package workload

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

// Release is Tailscale v1.<Minor>.<Patch>.
type Release struct{ Minor, Patch int }

func (v Release) before(other Release) bool {
	return cmp.Or(cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch)) < 0
}

// Releases are those that an image may be. The tag v1.102.5 gives one, v1.102 gives
// each of its patches, and a tag such as stable gives all.
type Releases struct{ oldest, newest Release }

// versionTag matches Tailscale's images, in any registry. The tag of an image with another name may count something else.
var versionTag = regexp.MustCompile(`(?:^|/)(?:tailscale|k8s-proxy|tsrecorder):(?:unstable-)?v?1\.(\d+)\b(?:\.(\d+))?`)

// ReleasesOf tells from an image's tag which releases of Tailscale it may run.
func ReleasesOf(image string) Releases {
	match := versionTag.FindStringSubmatch(image)
	if match == nil {
		return Releases{newest: Release{Minor: math.MaxInt}}
	}
	minor, _ := strconv.Atoi(match[1]) // One that overflows is the largest.
	patch, err := strconv.Atoi(match[2])
	if err != nil {
		return Releases{Release{minor, 0}, Release{minor, math.MaxInt}}
	}
	return Releases{Release{minor, patch}, Release{minor, patch}}
}

// Before reports whether the image is known to be older than a release.
func (r Releases) Before(version Release) bool { return r.newest.before(version) }

// AtLeast reports whether the image is known to be a release or a later one.
func (r Releases) AtLeast(version Release) bool { return !r.oldest.before(version) }

// NoOlderThan reports whether the image is known to be as new as another.
func (r Releases) NoOlderThan(other Releases) bool { return r.AtLeast(other.newest) }

// ListsSecrets reports whether a proxy may need to list Secrets to find its renewed certificates. Since v1.106.5 it reads
// them by name. The unstable v1.107 branched off before that patch, so its tags prove nothing.
func (r Releases) ListsSecrets() bool { return !r.AtLeast(Release{106, 5}) || r.oldest.Minor == 107 }

// requirement is the first Tailscale 1.x that understands some of what a proxy is given.
type requirement struct {
	minor, capability int
	// otherwise says what an older release does.
	otherwise string
}

var (
	forAnyProxy  = requirement{82, 115, "may not start, or may ignore its config"}
	forAPIServer = requirement{86, 122, "does not know its config"}
	forServing   = requirement{92, 131, "ignores redirects and the PROXY protocol, and before v1.84 Services too"}
	forRelay     = requirement{102, 142, "does not start as a peer relay"}
	// These two have no capability version, because the Pod template leaves out what the image's tag does not promise.
	forSharedAccount = requirement{minor: 104, otherwise: "keeps an ACME account of its own"}
	forClassProbes   = requirement{minor: 106, otherwise: "runs without the probes of its ProxyClass"}
)

// lacks reports whether the tag of the proxies' image shows that it is too old for a requirement.
func (s Shape) lacks(needed requirement) bool {
	return ReleasesOf(s.ProxyImage()).Before(Release{Minor: needed.minor})
}

func (s Shape) requirements() []requirement {
	needs := []requirement{forAnyProxy}
	switch {
	case s.Mode == APIServer:
		needs[0] = forAPIServer
	case s.RelayPort != 0:
		needs[0] = forRelay
	case s.IssuesCertificates:
		needs[0] = forServing
	}
	if s.AccountKey != "" {
		needs = append(needs, forSharedAccount)
	}
	if s.ClassSetsProbes() {
		needs = append(needs, forClassProbes)
	}
	return needs
}

// ImageWarnings warns of an image that predates the config that some replicas get. The tag
// shows that even if no Pod can start, and a replica's own report shows it whatever the tag.
func (s Shape) ImageWarnings(replicas []*replica.Replica) (warnings []*v1alpha1.Problem) {
	if len(replicas) == 0 {
		return nil
	}
	image := s.ProxyImage()
	for _, needed := range s.requirements() {
		reportsOlder := func(r *replica.Replica) bool {
			runsIt := r.Live() && slices.ContainsFunc(r.Pod.Spec.Containers, func(c corev1.Container) bool { return c.Image == image })
			return runsIt && r.Capability() > 0 && r.Capability() < needed.capability
		}
		if s.lacks(needed) || slices.ContainsFunc(replicas, reportsOlder) {
			warnings = append(warnings, v1alpha1.Problemf(reasons.ProxyImageTooOld,
				"the image %s is older than Tailscale v1.%d, so it %s; use a newer one", image, needed.minor, needed.otherwise))
		}
	}
	return warnings
}
