// Package gatewayapi has the fields of Gateway API that tailsyncer reads and writes. The upstream Go module would
// raise the versions of the Kubernetes libraries for everyone who imports ours.
//
// The CRDs are the user's to install. Their defaults are repeated here, since `syncer render` also runs without them.
//
// +kubebuilder:skip
package gatewayapi

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

const (
	// Group is Gateway API's own.
	Group = "gateway.networking.k8s.io"
	// Release is the version of Gateway API that the suites run.
	Release = "v1.6.3"
	// Controller is the spec.controllerName of the GatewayClasses that are ours.
	Controller = "tailsyncer.dev/gateway"
)

// The versions in use. Older releases serve ReferenceGrants only as v1beta1.
var (
	GroupVersion = schema.GroupVersion{Group: Group, Version: "v1"}
	GrantVersion = schema.GroupVersion{Group: Group, Version: "v1beta1"}
)

// The resources that hooks have rules on.
var (
	GatewayClasses  = GroupVersion.WithResource("gatewayclasses")
	ReferenceGrants = GrantVersion.WithResource("referencegrants")
)

// The types of conditions.
const (
	ConditionAccepted         = "Accepted"
	ConditionProgrammed       = "Programmed"
	ConditionResolvedRefs     = "ResolvedRefs"
	ConditionConflicted       = "Conflicted"
	ConditionPartiallyInvalid = "PartiallyInvalid"
	// ConditionServed is ours. A route has it, as false, while the Tailscale Service of one of its hostnames is in trouble.
	ConditionServed = "tailsyncer.dev/Served"
)

// Reference names a parent, a backend, a certificate or parameters. Each sort has only some of the fields.
type Reference struct {
	Group       *string `json:"group,omitzero"`
	Kind        string  `json:"kind,omitempty"`
	Namespace   string  `json:"namespace,omitempty"`
	Name        string  `json:"name,omitempty"`
	SectionName string  `json:"sectionName,omitempty"`
	Port        int32   `json:"port,omitzero"`
}

// Is reports whether the reference is to a kind, given that this kind is the default of its field.
func (r Reference) Is(group, kind string) bool {
	return ptr.Deref(r.Group, group) == group && cmp.Or(r.Kind, kind) == kind
}

// From returns the reference with its namespace, given that of the object that has it.
func (r Reference) From(namespace string) Reference {
	r.Namespace = cmp.Or(r.Namespace, namespace)
	return r
}

// String returns namespace/name.
func (r Reference) String() string { return r.Namespace + "/" + r.Name }

// ReferenceGrant lets objects of other namespaces refer to some of its own.
type ReferenceGrant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		From []Reference `json:"from"`
		To   []Reference `json:"to"`
	} `json:"spec"`
}

// Permitted reports whether a Gateway or a route may refer to a Service or a Secret. Both references have their kind and namespace.
func Permitted(grants map[string]*ReferenceGrant, from, to Reference) bool {
	isSource := func(r Reference) bool {
		return ptr.Deref(r.Group, "") == Group && r.Kind == from.Kind && r.Namespace == from.Namespace
	}
	isTarget := func(r Reference) bool {
		return ptr.Deref(r.Group, "") == "" && r.Kind == to.Kind && cmp.Or(r.Name, to.Name) == to.Name
	}
	for _, grant := range grants {
		if grant.Namespace == to.Namespace && slices.ContainsFunc(grant.Spec.From, isSource) && slices.ContainsFunc(grant.Spec.To, isTarget) {
			return true
		}
	}
	return from.Namespace == to.Namespace
}
