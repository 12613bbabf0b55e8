package tailscale

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

const defaultReplicas = 2

// ProxyGroup is a set of interchangeable Tailscale proxies.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=pg
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="ProxyGroupReady")].reason`
// +kubebuilder:printcolumn:name=URL,type=string,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type ProxyGroup struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ProxyGroupSpec `json:"spec"`
	// +optional
	Status ProxyGroupStatus `json:"status,omitzero"`
}

// ProxyGroupSpec says what the proxies are for and how many there are.
type ProxyGroupSpec struct {
	// Type is the job that the proxies do. It cannot be changed.
	//
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="type is immutable"
	Type GroupType `json:"type"`
	// Replicas is the number of proxies, 2 if unset.
	//
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`
	// Tags go on the proxies' devices, in place of the syncer's default tags.
	//
	// +kubebuilder:validation:items:Pattern=`^tag:[a-zA-Z][a-zA-Z0-9-]*$`
	Tags []string `json:"tags,omitempty"`
	// HostnamePrefix names the devices <prefix>-0, <prefix>-1 and so on. The
	// group's name is used if it is unset.
	//
	// +kubebuilder:validation:Pattern=`^[a-z0-9][a-z0-9-]{0,61}$`
	HostnamePrefix string `json:"hostnamePrefix,omitempty"`
	// ProxyClass names the class that shapes the Pods, in place of the syncer's default one.
	ProxyClass string `json:"proxyClass,omitempty"`
	// KubeAPIServer is read for type kube-apiserver only.
	KubeAPIServer *KubeAPIServer `json:"kubeAPIServer,omitempty"`
	// Tailnet names the Tailnet to join, in place of the syncer's own. It cannot be changed.
	//
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="tailnet is immutable"
	Tailnet string `json:"tailnet,omitempty"`
}

// GroupType is the job that a group's proxies do.
//
// +kubebuilder:validation:Enum=egress;ingress;kube-apiserver;peer-relay
type GroupType string

// The types of group.
const (
	TypeIngress       GroupType = "ingress"
	TypeEgress        GroupType = "egress"
	TypeKubeAPIServer GroupType = "kube-apiserver"
	TypePeerRelay     GroupType = "peer-relay"
)

// KubeAPIServer says how the cluster's API server appears on the tailnet.
type KubeAPIServer struct {
	// Mode is auth, the default, to impersonate the caller's tailnet identity,
	// or noauth to pass requests on with their own credentials.
	Mode APIServerMode `json:"mode,omitempty"`
	// Hostname is the name on the tailnet. The group's name is used if it is unset.
	//
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`
	Hostname string `json:"hostname,omitempty"`
}

// APIServerMode says who the API server takes a caller to be.
//
// +kubebuilder:validation:Enum=auth;noauth
type APIServerMode string

// The modes of an API server proxy.
const (
	ModeAuth   APIServerMode = "auth"
	ModeNoAuth APIServerMode = "noauth"
)

// ProxyGroupStatus is watched by other controllers, so nothing in it changes
// with the hostnames that the group serves.
type ProxyGroupStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are summed up by Ready.
	//
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Devices lists the replicas that are running and logged in.
	//
	// +listType=map
	// +listMapKey=hostname
	Devices []Device `json:"devices,omitempty"`
	// URL reaches the API server while a kube-apiserver group serves it.
	URL string `json:"url,omitempty"`
	// Identities records each device that a replica has had and that is not yet
	// deleted, so that it can be deleted even if its state Secret goes first.
	Identities []Identity `json:"identities,omitempty"`
	// Logins records each auth key that may have made a device that is not among
	// the identities yet.
	Logins []Login `json:"logins,omitempty"`
}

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

// Replicas returns the number of proxies that the group should have.
func (g *ProxyGroup) Replicas() int {
	if g.Spec.Replicas == nil {
		return defaultReplicas
	}
	return max(int(*g.Spec.Replicas), 0)
}

// Userspace reports whether the group is asked to run without privileges.
func (g *ProxyGroup) Userspace() bool {
	return strings.EqualFold(strings.TrimSpace(g.Annotations[names.AnnotationUserspace]), "true")
}

// SharesACMEAccount reports whether an ingress group uses its tailnet's shared ACME account. As under
// the stock operator, any annotation but true turns that off.
func (g *ProxyGroup) SharesACMEAccount(byDefault bool) bool {
	value, annotated := g.Annotations[names.AnnotationShareACMEAccount]
	return g.Spec.Type == TypeIngress && (names.Normalize(value) == "true" || byDefault && !annotated)
}

// DeviceHostname returns the name that a replica asks for on the tailnet.
func (g *ProxyGroup) DeviceHostname(ordinal int) string {
	return fmt.Sprintf("%s-%d", cmp.Or(g.Spec.HostnamePrefix, g.Name), ordinal)
}

// APIServerMode returns the mode of a kube-apiserver group.
func (g *ProxyGroup) APIServerMode() APIServerMode {
	if g.Spec.KubeAPIServer == nil {
		return ModeAuth
	}
	return cmp.Or(g.Spec.KubeAPIServer.Mode, ModeAuth)
}
