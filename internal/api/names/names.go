// Package names spells the labels, annotations and object names that several
// controllers must agree on.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
)

// SourceLabel is the label key on each VIPService and EgressRoute that an object has claimed.
func SourceLabel(source types.UID) string {
	return "claim.tailsyncer.dev/" + string(source)
}

// GroupLabel is the label key on each VIPService and EgressRoute that a group serves.
func GroupLabel(group string) string {
	return "group.tailsyncer.dev/" + LabelValue(group)
}

// Normalize returns a name as it is compared: trimmed, in lower case, with no trailing dot.
func Normalize(name string) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".")
}

// TailscaleService returns the name that the tailnet knows a hostname by.
func TailscaleService(hostname string) string { return "svc:" + hostname }

// Hostname is the reverse of [TailscaleService].
func Hostname(service string) string { return strings.TrimPrefix(service, "svc:") }

// Exposure names the claim that an object makes on a hostname, or its egress
// claim if hostname is empty. The UID keeps it apart from a predecessor's.
func Exposure(owner string, uid types.UID, hostname string) string {
	return shorten(owner, 40) + "-" + Digest(10, string(uid), hostname)
}

// Event names the Event that tells an object of one problem.
func Event(owner string, uid types.UID, problem string) string {
	return shorten(owner, 40) + "." + Digest(16, string(uid), problem)
}

// ConfigWatch names the ConfigWatch of a Pod. The UID keeps it apart from a predecessor's.
func ConfigWatch(pod string, uid types.UID) string { return pod + "-" + Digest(10, string(uid)) }

// EgressService names the EgressRoute and the ClusterIP Service behind an egress
// Service. Users commit this name, so it must never change.
func EgressService(namespace, name string) string {
	return "ts-" + shorten(name, 40) + "-" + Digest(10, namespace, name)
}

// ServiceDNS returns the name that a Service has in the cluster's DNS.
func ServiceDNS(name, namespace, clusterDomain string) string {
	return name + "." + namespace + ".svc." + clusterDomain
}

// LabelValue fits an object's name into a label the way the stock operator does.
func LabelValue(name string) string {
	if len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return name[:54] + "-" + Digest(8, name)
}

// Digest returns the first hex digits of the SHA-256 of parts joined by slashes.
func Digest(digits int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "/")))
	return hex.EncodeToString(sum[:])[:digits]
}

func shorten(name string, length int) string {
	return strings.TrimRight(name[:min(len(name), length)], "-.")
}

// UnderTSNet reports whether a name has the suffix of Tailscale's own tailnets. Those of a Headscale may have any.
func UnderTSNet(name string) bool { return strings.HasSuffix(name, ".ts.net") }
