package proxygroup

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// childName is a name that the group needs in its namespace.
type childName struct{ kind, name string }

// findCollision reports the first name that the group needs and someone else has.
func (g *group) findCollision() *v1alpha1.Problem {
	for _, needed := range g.neededNames() {
		holder := g.foreign(needed)
		if holder == nil {
			continue
		}
		remedy := fmt.Sprintf("delete it, label it %s=%s to hand it over, or give the group another name", names.LabelControllerUID, g.UID)
		if owner := metav1.GetControllerOfNoCopy(holder); owner != nil && owner.UID != g.UID {
			remedy = fmt.Sprintf("it belongs to another %s called %s, so give the group another name", owner.Kind, owner.Name)
		}
		return v1alpha1.Problemf(reasons.NameCollision, "%s %s/%s exists and is not this group's; %s", needed.kind, g.namespace, needed.name, remedy)
	}
	return nil
}

func (g *group) neededNames() []childName {
	needed := []childName{
		{"StatefulSet", g.Name}, {"ServiceAccount", g.Name}, {"Role", g.Name}, {"RoleBinding", g.Name}, {"ConfigMap", g.ConfigMapName()},
	}
	if g.Class.Metrics.Enable {
		needed = append(needed, childName{"Service", g.MetricsName()})
	}
	for _, m := range g.wanted() {
		needed = append(needed, childName{"Secret", m.Name}, childName{"Secret", g.ConfigSecretName(m.Ordinal)})
		if g.Class.StaticEndpoints != nil {
			needed = append(needed, childName{"Service", g.NodePortName(m.Ordinal)})
		}
	}
	return needed
}

// dropCollisions keeps server-side apply from taking over others' objects.
func (g *group) dropCollisions() {
	g.response.Children = slices.DeleteFunc(g.response.Children, func(child metav1.Object) bool {
		return g.foreign(childName{child.(conditions.Subject).GroupVersionKind().Kind, child.GetName()}) != nil
	})
}

// foreign returns the object that has a name, unless it is the group's own.
func (g *group) foreign(needed childName) metav1.Object {
	holder := g.holderOf(needed)
	if holder == nil {
		return nil
	}
	// The owner reference alone proves nothing: the stock operator's objects have it too.
	owner := metav1.GetControllerOfNoCopy(holder)
	if holder.GetLabels()[names.LabelControllerUID] == string(g.UID) && (owner == nil || owner.UID == g.UID) {
		return nil
	}
	return holder
}

func (g *group) holderOf(needed childName) metav1.Object {
	var namesakes webhook.Set[namesake]
	switch needed.kind {
	case "Service":
		if service := g.Related.Services.Get(g.namespace, needed.name); service != nil {
			return service
		}
	case "StatefulSet":
		namesakes = g.Related.StatefulSets
	case "Secret":
		namesakes = g.Related.Secrets
	case "ConfigMap":
		namesakes = g.Related.ConfigMaps
	case "ServiceAccount":
		namesakes = g.Related.ServiceAccounts
	case "Role":
		namesakes = g.Related.Roles
	case "RoleBinding":
		namesakes = g.Related.RoleBindings
	}
	if holder := namesakes.Get(g.namespace, needed.name); holder != nil {
		return holder
	}
	return nil
}
