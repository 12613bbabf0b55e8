package v1alpha1

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// VIPService is one name on the tailnet: a Tailscale Service and its
// certificate. The binder makes one for each claimed hostname and names it so.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=vip,categories=tailsyncer
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Hostname,type=string,JSONPath=`.spec.fqdn`
// +kubebuilder:printcolumn:name=Group,type=string,JSONPath=`.spec.proxyGroup`
// +kubebuilder:printcolumn:name=Owner,type=string,JSONPath=`.status.owner`
// +kubebuilder:printcolumn:name=Address,type=string,JSONPath=`.status.addresses[0]`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type VIPService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec VIPServiceSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status VIPServiceStatus `json:"status,omitzero"`
}

// VIPServiceSpec is the claim that won the name.
//
// +structType=atomic
type VIPServiceSpec struct {
	// Phase is where the name stands with its holder.
	Phase Phase `json:"phase"`
	// Holder is the object that has the name, or had it last.
	// +optional
	Holder Source `json:"holder,omitzero"`
	// Offer is what the holder serves.
	// +optional
	Offer Offer `json:"offer,omitzero"`
	// Parts are set while the offer's routes are merged from several Ingresses. The holder is one of them.
	Parts []Part `json:"parts,omitempty"`
	// ProxyGroup names the group that should serve the name.
	ProxyGroup string `json:"proxyGroup,omitempty"`
	// FormerGroups keep serving during a move, until proxyGroup does.
	FormerGroups []string `json:"formerGroups,omitempty"`
	// FQDN is the full name. Nothing is made in the tailnet until it is known,
	// which is when a replica of the group has logged in.
	FQDN string `json:"fqdn,omitempty"`
	// Tailnet names the Tailnet that has the name. It is empty for the default one.
	Tailnet string `json:"tailnet,omitempty"`
	// OperatorID stands for this cluster among the Tailscale Service's owners.
	OperatorID string `json:"operatorID,omitempty"`
	// WithdrawnAt is when the holder's claim went away.
	WithdrawnAt *metav1.Time `json:"withdrawnAt,omitempty"`
	// KeepSeconds is how long the address outlives the claim, unless it was the
	// holder that gave the name up.
	KeepSeconds int64 `json:"keepSeconds,omitempty"`
	// Restored says that the VIPService came from a backup, and its holder may be yet to come.
	Restored bool `json:"restored,omitempty"`
	// Inherited says that the VIPService came from a backup or replaces a deleted one, so the
	// name may have had an address that its status never showed.
	Inherited bool `json:"inherited,omitempty"`
}

// InUse reports whether the name is claimed, or has not finished draining.
func (s *VIPServiceSpec) InUse() bool { return s.Phase == PhaseBound || s.Phase == PhaseDraining }

// Direct reports whether a connection to the holder's cluster IP gets what one to the name would.
func (s *VIPServiceSpec) Direct() bool {
	stream := s.Offer.Stream
	return s.Phase == PhaseBound && s.FQDN != "" && stream != nil && stream.ProxyProtocol == 0 && !s.Offer.TerminatesTLS()
}

// Groups names every group that has a part in serving the name.
func (s *VIPServiceSpec) Groups() []string {
	if s.ProxyGroup == "" {
		return nil
	}
	return append([]string{s.ProxyGroup}, s.FormerGroups...)
}

// RetainedUntil returns when a withdrawn name is to be released.
func (s *VIPServiceSpec) RetainedUntil() time.Time {
	if s.WithdrawnAt == nil {
		return time.Time{}
	}
	return s.WithdrawnAt.Add(time.Duration(max(s.Offer.RetainSeconds, s.KeepSeconds)) * time.Second)
}

// RetainedUntilText is RetainedUntil as messages give it.
func (s *VIPServiceSpec) RetainedUntilText() string {
	return s.RetainedUntil().UTC().Format(time.RFC3339)
}

// NeedsRestoring reports whether the VIPService is being deleted by someone
// other than the binder, and may stand for a Tailscale Service that is wanted.
// Deleting a retained one is the way to release it.
func (v *VIPService) NeedsRestoring() bool {
	wanted := v.Spec.Phase == PhaseBound || (v.Spec.Phase == PhaseDraining && v.Spec.KeepSeconds > 0 && !v.Status.HolderLeft)
	return v.DeletionTimestamp != nil && v.Spec.FQDN != "" && wanted
}

// Phase is where a name stands with its holder.
//
// +kubebuilder:validation:Enum=Unbound;Bound;Draining;Retained
type Phase string

// The phases of a VIPService.
const (
	// PhaseUnbound has no holder: it only tells refused claims why.
	PhaseUnbound Phase = "Unbound"
	// PhaseBound is claimed.
	PhaseBound Phase = "Bound"
	// PhaseDraining still answers, but is no longer advertised.
	PhaseDraining Phase = "Draining"
	// PhaseRetained keeps its address and certificate for the holder's namespace.
	PhaseRetained Phase = "Retained"
)

// Source identifies the object behind a claim.
type Source struct {
	// Kind is Ingress, Service, Gateway or ProxyGroup.
	Kind string `json:"kind"`
	// Namespace is where the claim was made.
	Namespace string `json:"namespace"`
	// Name is the object's name.
	Name string `json:"name"`
	// UID tells the object from an earlier one of the same name.
	UID types.UID `json:"uid"`
	// NamespaceUID tells the namespace from an earlier one of the same name.
	NamespaceUID types.UID `json:"namespaceUID,omitempty"`
	// Tenant is the namespace of the routes for which a Gateway makes the claim, if it makes one for each hostname.
	Tenant string `json:"tenant,omitempty"`
}

// Account returns the namespace whose policies, caps and reservations apply to the claim.
func (c Source) Account() string { return cmp.Or(c.Tenant, c.Namespace) }

// String names the object as kubectl would.
func (c Source) String() string {
	switch c.Kind {
	case "":
		return ""
	case "ProxyGroup":
		return "ProxyGroup " + c.Name
	default:
		return fmt.Sprintf("%s %s/%s", c.Kind, c.Namespace, c.Name)
	}
}

// VIPServiceStatus is what the tailnet and the cluster hold for the name.
//
// +structType=atomic
type VIPServiceStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Owner is the holder, for display.
	Owner string `json:"owner,omitempty"`
	// Registration is the outcome of the last exchange with the Tailscale API.
	Registration `json:",inline"`
	// Certificate is set for a name that terminates TLS, once its Secret is made.
	Certificate *Certificate `json:"certificate,omitempty"`
	// NoEndpoints says that no Service in needsEndpoints has a ready endpoint.
	NoEndpoints bool `json:"noEndpoints,omitempty"`
	// Lookups holds the port number found for each route that has a lookup.
	Lookups map[string]int32 `json:"lookups,omitempty"`
	// HolderLeft says that the claim went by the holder's own act: it was deleted,
	// renamed or given to another controller.
	HolderLeft bool `json:"holderLeft,omitempty"`
	// HolderYields says that the holder has become a canary. The name is kept for
	// it, unless another object of its namespace claims the name.
	HolderYields bool `json:"holderYields,omitempty"`
	// Unwatched says that the name's NameWatch has yet to report, so what is said of endpoints and of the holder may be out of date.
	Unwatched bool `json:"unwatched,omitempty"`
	// ChangedBackends are the Services that no longer have the cluster IPs in the
	// offer. They are looked for only while the name drains.
	ChangedBackends []Backend `json:"changedBackends,omitempty"`
	// CertificateWantedSince is when the present wait for a certificate began.
	CertificateWantedSince *metav1.Time `json:"certificateWantedSince,omitempty"`
	// CopyWantedSince is set while the holder's Secret lacks the present certificate.
	CopyWantedSince *metav1.Time `json:"copyWantedSince,omitempty"`
	// Warnings are about the Tailscale Service, and do not keep the name from being served.
	Warnings []Problem `json:"warnings,omitempty"`
	// Conditions holds Ready.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Registration is the state of a Tailscale Service as last seen.
type Registration struct {
	// Addresses are set while this cluster is an owner of the Tailscale Service.
	Addresses []string `json:"addresses,omitempty"`
	// OperatorID is the ID in this cluster's owner entry.
	OperatorID string `json:"operatorID,omitempty"`
	// CoOwners are the operator IDs of the other clusters that serve the name.
	CoOwners []string `json:"coOwners,omitempty"`
	// Duplicates are the other clusters that run with this one's operator ID,
	// each by the UID of its kube-system namespace.
	Duplicates []string `json:"duplicates,omitempty"`
	// MissingPorts are listed by the shared Tailscale Service, but not served here.
	MissingPorts []string `json:"missingPorts,omitempty"`
	// Approval is set unless the tailnet's policy approved every host.
	Approval Approval `json:"approval,omitempty"`
	// Applied is a digest of the settings that the API last accepted.
	Applied string `json:"applied,omitempty"`
	// Attempted is a digest of the settings that failure is about.
	Attempted string `json:"attempted,omitempty"`
	// Failure says why the Tailscale Service is not as the spec asks.
	Failure *Problem `json:"failure,omitempty"`
	// Conflict says how the other owners' settings differ from ours.
	Conflict *Problem `json:"conflict,omitempty"`
	// LeftAt is when this cluster took its entry off a shared Tailscale Service.
	LeftAt *metav1.Time `json:"leftAt,omitempty"`
}

// Approval is how far the tailnet has approved the hosts of a Tailscale Service.
//
// +kubebuilder:validation:Enum=Manual;Partial;Pending
type Approval string

// The degrees of approval.
const (
	// ApprovalManual has every host approved, but a new one would wait for a person.
	ApprovalManual Approval = "Manual"
	// ApprovalPartial has some hosts waiting.
	ApprovalPartial Approval = "Partial"
	// ApprovalPending has every host waiting, so no traffic flows.
	ApprovalPending Approval = "Pending"
)

// Certificate describes the name's TLS Secret.
type Certificate struct {
	// State is how far issuance has got.
	State CertificateState `json:"state"`
	// NotAfter is when the certificate expires.
	NotAfter *metav1.Time `json:"notAfter,omitempty"`
	// IssuedAt is when a new order was seen to succeed. A renewal leaves it as it is.
	IssuedAt *metav1.Time `json:"issuedAt,omitempty"`
	// StaleBefore is when an earlier certificate was lost, or was replaced with less than a day left.
	// A replica that started before that may still have it in memory.
	StaleBefore *metav1.Time `json:"staleBefore,omitempty"`
}

// CertificateState is how far issuance has got.
//
// +kubebuilder:validation:Enum=Pending;Issued;Restarting
type CertificateState string

// The states of a certificate.
const (
	// CertificatePending waits for the group's first replica to issue it.
	CertificatePending CertificateState = "Pending"
	// CertificateIssued is in the Secret.
	CertificateIssued CertificateState = "Issued"
	// CertificateRestarting was lost. The name stays out of the serve config
	// until the issuer has let go of it, as only that makes it start over.
	CertificateRestarting CertificateState = "Restarting"
)

// CertificateState returns the state of the name's certificate, or "" if it has none.
func (v *VIPService) CertificateState() CertificateState {
	if v.Status.Certificate == nil {
		return ""
	}
	return v.Status.Certificate.State
}

// KeptFor says who may have a retained name.
func (s *VIPServiceSpec) KeptFor() string {
	if s.KeepSeconds > 0 {
		return s.Holder.String()
	}
	return "namespace " + s.Holder.Namespace
}

// Part is one Ingress's share of a name whose paths come from several.
type Part struct {
	// Source is the Ingress.
	Source Source `json:"source"`
	// Digest stands for the offer that was merged.
	Digest string `json:"digest"`
	// Problem says how the Ingress is not served as it asks, such as by a path that an older one has.
	Problem *Problem `json:"problem,omitempty"`
}

// Closure is the paths of one hostname that are to answer with an error.
type Closure struct {
	// Hostname is a DNS label.
	Hostname string `json:"hostname"`
	// Routes have no backends. With none, the paths were too many to list, and every path is meant.
	Routes []Route `json:"routes,omitempty"`
}

// PartOf returns a source's part, or nil if the name is not merged or the source has none.
func (s *VIPServiceSpec) PartOf(source types.UID) *Part {
	if i := slices.IndexFunc(s.Parts, func(part Part) bool { return part.Source.UID == source }); i >= 0 {
		return &s.Parts[i]
	}
	return nil
}

// IsFor reports whether a source is the holder, or has a part in the name.
func (s *VIPServiceSpec) IsFor(source types.UID) bool {
	return s.Holder.UID == source || s.PartOf(source) != nil
}
