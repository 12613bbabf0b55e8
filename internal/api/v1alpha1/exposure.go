package v1alpha1

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// MaxClaimBytes bounds the JSON of the claims that one object makes.
const MaxClaimBytes = 64 << 10

// MaxRoutedClaimBytes bounds it together with what only a router serves. A thousand routes fit on two listeners.
const MaxRoutedClaimBytes = 480 << 10

// Exposure is a claim on the tailnet, made on behalf of the Ingress, Service or
// ProxyGroup that owns it. Only tailsyncer writes Exposures.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=tailsyncer
// +kubebuilder:printcolumn:name=Hostname,type=string,JSONPath=`.spec.offer.hostname`
// +kubebuilder:printcolumn:name=Group,type=string,JSONPath=`.spec.proxyGroup`
// +kubebuilder:printcolumn:name=Kind,type=string,JSONPath=`.metadata.ownerReferences[0].kind`
// +kubebuilder:printcolumn:name=Owner,type=string,JSONPath=`.metadata.ownerReferences[0].name`
// +kubebuilder:printcolumn:name=Problem,type=string,JSONPath=`.conditions[0].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Exposure struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ExposureSpec `json:"spec"`
	// Conditions has one for each reason that the owner is warned of, and none
	// while all is well. They are not under status, because Metacontroller drops
	// the status of a child.
	//
	// +listType=atomic
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ExposureSpec has one of an offer, an egress and a device. With none, it claims nothing.
//
// +structType=atomic
type ExposureSpec struct {
	// ProxyGroup names the group that should carry the traffic. If it is empty, an
	// offer or an egress goes to the default group.
	ProxyGroup string `json:"proxyGroup"`
	// Since is when the owner was created. The oldest claim wins a free name.
	Since metav1.Time `json:"since"`
	// Leaving marks what the owner had before it asked to move between a group and a
	// device. It is served until the owner's other claim can be granted.
	Leaving bool `json:"leaving,omitempty"`
	// FromGroup marks a claim on a device whose owner still has something in a group. The
	// device waits until that is in view too, since the two can reach a cache in either order.
	FromGroup bool `json:"fromGroup,omitempty"`
	// Offer asks for a name on the tailnet.
	Offer *Offer `json:"offer,omitempty"`
	// Egress asks for a way from the cluster to a tailnet host.
	Egress *Egress `json:"egress,omitempty"`
	// Device asks for a dedicated proxy.
	Device *Device `json:"device,omitempty"`
	// Closures are the paths of an Ingress that is refused for its protection. They claim
	// no name, and keep another Ingress of the namespace from answering for those paths.
	Closures []Closure `json:"closures,omitempty"`
	// Questions are the hostnames, and "/device" or "/egress", about which an owner that is being deleted
	// has no Answer. They claim nothing.
	Questions []string `json:"questions,omitempty"`
}

// Subject returns what the Exposure claims, or "" if it claims nothing.
func (s *ExposureSpec) Subject() string {
	switch {
	case s.Offer != nil:
		return s.Offer.Hostname
	case s.Device != nil:
		return names.SubjectDevice
	case s.Egress != nil:
		return names.SubjectEgress
	default:
		return ""
	}
}

// Digest changes with every field of the claim.
func (s *ExposureSpec) Digest() string { return names.Digest(12, Pack(s)) }

// Labels returns the labels that have an Exposure sent to the Shards of its own subjects, and to those of some others.
func (s *ExposureSpec) Labels(others ...string) map[string]string {
	subjects := slices.Clone(s.Questions)
	if subject := s.Subject(); subject != "" {
		subjects = append(subjects, subject)
	}
	for _, closure := range s.Closures {
		subjects = append(subjects, closure.Hostname)
	}
	labels := map[string]string{names.LabelBinder: BinderName, names.LabelShard: names.ShardOf(cmp.Or(subjects...))}
	for _, subject := range slices.Concat(subjects, others) {
		labels[names.SeenBy(names.ShardOf(subject))] = ""
	}
	return labels
}
