// Package release tells from an image's tag which release of Tailscale it runs.
package release

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
)

// Version is the release v1.<Minor>.<Patch>.
type Version struct{ Minor, Patch int }

func (v Version) before(other Version) bool {
	return cmp.Or(cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch)) < 0
}

// Range holds the releases that an image may be. The tag v1.102.5 gives one, v1.102 gives
// each of its patches, and a tag such as stable gives all.
type Range struct{ oldest, newest Version }

// versionTag matches Tailscale's images, in any registry. The tag of an image with another name may count something else.
var versionTag = regexp.MustCompile(`(?:^|/)(?:tailscale|k8s-proxy|tsrecorder):(?:unstable-)?v?1\.(\d+)\b(?:\.(\d+))?`)

// Of returns the releases that an image may be.
func Of(image string) Range {
	match := versionTag.FindStringSubmatch(image)
	if match == nil {
		return Range{newest: Version{Minor: math.MaxInt}}
	}
	minor, _ := strconv.Atoi(match[1]) // One that overflows is the largest.
	patch, err := strconv.Atoi(match[2])
	if err != nil {
		return Range{Version{minor, 0}, Version{minor, math.MaxInt}}
	}
	return Range{Version{minor, patch}, Version{minor, patch}}
}

// Before reports whether the image is known to be older than a release.
func (r Range) Before(version Version) bool { return r.newest.before(version) }

// AtLeast reports whether the image is known to be a release or a later one.
func (r Range) AtLeast(version Version) bool { return !r.oldest.before(version) }

// NoOlderThan reports whether the image is known to be as new as another.
func (r Range) NoOlderThan(other Range) bool { return r.AtLeast(other.newest) }

// ListsSecrets reports whether a proxy may need to list Secrets to find its renewed certificates. Since v1.106.5 it reads
// them by name. The unstable v1.107 branched off before that patch, so its tags prove nothing.
func (r Range) ListsSecrets() bool { return !r.AtLeast(Version{106, 5}) || r.oldest.Minor == 107 }
