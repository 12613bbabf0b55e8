package tailscale

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// The conditions of a ProxyGroup, besides Ready and those of every set.
const (
	// ConditionAvailable is true while at least one replica is logged in.
	ConditionAvailable = "ProxyGroupAvailable"
	// ConditionGroupReady is true while the group is all that its spec asks for.
	ConditionGroupReady = "ProxyGroupReady"
	// ConditionAPIServerValid is true if a kube-apiserver group may serve its name.
	ConditionAPIServerValid = "KubeAPIServerProxyValid"
	// ConditionAPIServerConfigured is true while a replica advertises that name.
	ConditionAPIServerConfigured = "KubeAPIServerProxyConfigured"
)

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
	// +kubebuilder:default={observedGeneration:-1}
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
	SetStatus `json:",inline"`
	// Devices lists the replicas that are running and logged in.
	//
	// +listType=map
	// +listMapKey=hostname
	Devices []Device `json:"devices,omitempty"`
	// URL reaches the API server while a kube-apiserver group serves it.
	URL string `json:"url,omitempty"`
}

// Replicas returns the number of proxies that the group should have.
func (g *ProxyGroup) Replicas() int { return replicasOr(g.Spec.Replicas, 2) }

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

// ProxyGroupPolicy limits the groups that the Ingresses and Services of its
// namespace may use. A namespace with no policy may use any group; one with
// several may use those that any of them lists.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced,shortName=pgp
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ProxyGroupPolicy struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ProxyGroupPolicySpec `json:"spec"`
	// +optional
	Status ProxyGroupPolicyStatus `json:"status,omitzero"`
}

// ProxyGroupPolicySpec lists groups by name. An empty list allows none.
type ProxyGroupPolicySpec struct {
	// Ingress lists the groups that may put the namespace's objects on the tailnet.
	Ingress []string `json:"ingress,omitempty"`
	// Egress lists the groups that may carry the namespace's egress Services.
	Egress []string `json:"egress,omitempty"`
}

// ProxyGroupPolicyStatus is accepted but never written.
type ProxyGroupPolicyStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
