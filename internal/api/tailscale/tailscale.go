// Package tailscale defines the resources that users of the stock Tailscale
// operator already write: ProxyGroup, Connector and the rest. Their
// schemas accept every manifest that the stock ones do.
//
// +groupName=tailscale.com
// +versionName=v1alpha1
package tailscale

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// Version is the API version of every kind in this package.
const Version = "v1alpha1"

// ProxyGroupPolicies is the resource of [ProxyGroupPolicy].
var ProxyGroupPolicies = GroupVersion("tailscale.com").WithResource("proxygrouppolicies")

// GroupVersion returns the version of these kinds in an API group, which is
// tailscale.com unless the stock operator is using that one.
func GroupVersion(apiGroup string) schema.GroupVersion {
	return schema.GroupVersion{Group: apiGroup, Version: Version}
}

// ProxyGroups returns the resource of [ProxyGroup] in an API group.
func ProxyGroups(apiGroup string) schema.GroupVersionResource {
	return GroupVersion(apiGroup).WithResource("proxygroups")
}

// ProxyClasses returns the resource of [ProxyClass] in an API group.
func ProxyClasses(apiGroup string) schema.GroupVersionResource {
	return GroupVersion(apiGroup).WithResource("proxyclasses")
}

// The conditions that a set of proxies of any kind may have.
const (
	// ConditionDevicesTagged is false while a device lacks the set's tags.
	ConditionDevicesTagged = "DevicesTagged"
	// ConditionStaticEndpoints is true once every replica has static endpoints.
	ConditionStaticEndpoints = "StaticEndpointsReady"
)

// SetStatus is the part of a status that the kinds that run proxies share.
type SetStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are summed up by Ready.
	//
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Identities records each device that a replica has had and that is not yet
	// deleted, so that it can be deleted even if its state Secret goes first.
	Identities []Identity `json:"identities,omitempty"`
	// Logins records each auth key that may have made a device that is not among
	// the identities yet.
	Logins []Login `json:"logins,omitempty"`
}

// Shared returns the part that every kind's status embeds, for the runner to fill.
func (s *SetStatus) Shared() *SetStatus { return s }

// Device is a replica as the tailnet sees it.
type Device struct {
	// Hostname is the first label of the device's MagicDNS name.
	Hostname string `json:"hostname"`
	// TailnetIPs are the device's addresses.
	TailnetIPs []string `json:"tailnetIPs,omitempty"`
	// StaticEndpoints are the Node addresses and ports that reach the replica.
	StaticEndpoints []string `json:"staticEndpoints,omitempty"`
}

// Identity is the record of one device.
type Identity struct {
	// DeviceID is the device's stable ID.
	DeviceID string `json:"deviceID"`
	// Replica is the ordinal of the replica that reported it.
	Replica int `json:"replica"`
	// Hostname is the name that the replica was told to take.
	Hostname string `json:"hostname"`
	// Tags are the tags that the device was last given.
	Tags []string `json:"tags,omitempty"`
	// KeyID names the auth key that made the device, if that is known.
	KeyID string `json:"keyID,omitempty"`
	// FormerHostnames are the last names that it was told to take before. It may still have one.
	FormerHostnames []string `json:"formerHostnames,omitempty"`
	// OtherTags are the last further tags that it was given, or is about to be. It may have them.
	OtherTags []string `json:"otherTags,omitempty"`
	// ReissuedAt is when its key was minted, if its replica had asked for it.
	ReissuedAt *metav1.Time `json:"reissuedAt,omitempty"`
	// State is what is wrong with the device, if anything.
	State DeviceState `json:"state,omitempty"`
	// LastPod is the UID of the Pod that ran when the device was found invalid, or its state Secret empty.
	LastPod string `json:"lastPod,omitempty"`
}

// DeviceState is Offline, Expired or Deleted.
type DeviceState string

// The states of a device that does not work.
const (
	// DeviceOffline is valid, but its replica could not log in.
	DeviceOffline DeviceState = "Offline"
	DeviceExpired DeviceState = "Expired"
	DeviceDeleted DeviceState = "Deleted"
)

// Invalid reports whether it takes a new device to log in again.
func (s DeviceState) Invalid() bool { return s == DeviceExpired || s == DeviceDeleted }

// Login is the record of one auth key. It holds no secret.
type Login struct {
	// KeyID is the key's public ID.
	KeyID string `json:"keyID"`
	// Replica is the ordinal of the replica that was given the key.
	Replica int `json:"replica"`
	// Hostname is the name that the replica was told to take.
	Hostname string `json:"hostname"`
	// FormerHostnames are the last names that it was told to take before.
	FormerHostnames []string `json:"formerHostnames,omitempty"`
	// Tags are those that the key gives its device.
	Tags []string `json:"tags,omitempty"`
	// AwaitedSince is when a device that the key may have made was first found online.
	AwaitedSince *metav1.Time `json:"awaitedSince,omitempty"`
}

func replicasOr(replicas *int32, byDefault int32) int {
	return int(max(ptr.Deref(replicas, byDefault), 0))
}
