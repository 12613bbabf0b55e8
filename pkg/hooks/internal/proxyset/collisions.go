package proxyset

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// childName is a name that the set needs in its namespace.
type childName struct{ kind, name string }

// Collision reports the first name that the set needs and someone else has.
func (s Set) Collision() *v1alpha1.Problem {
	noun, uid := s.Parent.Noun, s.Parent.GetUID()
	for _, needed := range s.neededNames() {
		holder := s.Foreign(needed.kind, needed.name)
		if holder == nil {
			continue
		}
		remedy := fmt.Sprintf("delete it, label it %s=%s to hand it over, or give the %s another name", names.LabelControllerUID, uid, noun)
		if owner := metav1.GetControllerOfNoCopy(holder); owner != nil && owner.UID != uid {
			remedy = fmt.Sprintf("it belongs to another %s called %s, so give the %s another name", owner.Kind, owner.Name, noun)
		}
		return v1alpha1.Problemf(reasons.NameCollision, "%s %s/%s exists and is not this %s's; %s", needed.kind, s.Namespace, needed.name, noun, remedy)
	}
	return nil
}

func (s Set) neededNames() []childName {
	needed := []childName{
		{"StatefulSet", s.Name}, {"ServiceAccount", s.Name}, {"Role", s.Name}, {"RoleBinding", s.Name}, {"ConfigMap", s.SharedConfig},
		{"NetworkPolicy", s.NetworkPolicyName()},
	}
	if s.Headless {
		needed = append(needed, childName{"Service", s.Name})
	}
	if s.Class.Metrics.Enable {
		needed = append(needed, childName{"Service", s.MetricsName()})
	}
	for _, r := range s.Wanted() {
		needed = append(needed, childName{"Secret", r.Name}, childName{"Secret", s.ConfigSecretName(r.Ordinal)})
		if s.Class.StaticEndpoints != nil {
			needed = append(needed, childName{"Service", s.NodePortName(r.Ordinal)})
		}
	}
	return needed
}

// Foreign returns the object that has a name in the set's namespace, unless it is the set's own.
func (s Set) Foreign(kind, name string) metav1.Object {
	holder := s.Related.find(kind, s.Namespace, name)
	if holder == nil {
		return nil
	}
	if s.owns(holder) {
		return nil
	}
	return holder
}

func (s Set) owns(object metav1.Object) bool {
	// The owner reference alone proves nothing: the stock operator's objects have it too.
	owner, uid := metav1.GetControllerOfNoCopy(object), s.Parent.GetUID()
	return object.GetLabels()[names.LabelControllerUID] == string(uid) && (owner == nil || owner.UID == uid) || s.adopts(object)
}

// find returns an object of one of the kinds that can collide, or nil.
func (c Children) find(kind, namespace, name string) metav1.Object {
	switch kind {
	case "StatefulSet":
		return orNil(c.StatefulSets.Get(namespace, name))
	case "Secret":
		return orNil(c.Secrets.Get(namespace, name))
	case "ConfigMap":
		return orNil(c.ConfigMaps.Get(namespace, name))
	case "ServiceAccount":
		return orNil(c.ServiceAccounts.Get(namespace, name))
	case "Role":
		return orNil(c.Roles.Get(namespace, name))
	case "RoleBinding":
		return orNil(c.RoleBindings.Get(namespace, name))
	case "Service":
		return orNil(c.Services.Get(namespace, name))
	case "NetworkPolicy":
		return orNil(c.NetworkPolicies.Get(namespace, name))
	default:
		return nil
	}
}

// object is a pointer to a Kubernetes type.
type object[T any] interface {
	*T
	metav1.Object
}

// orNil keeps a nil pointer from becoming an interface that is not nil.
func orNil[T any, P object[T]](pointer P) metav1.Object {
	if pointer == nil {
		return nil
	}
	return pointer
}
