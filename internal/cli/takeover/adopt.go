package takeover

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// childrenOf goes by labels, as Metacontroller takes the owner reference off an
// object that lacks its own label.
func (s *survey) childrenOf(group *tailscale.ProxyGroup) []managedObject {
	var children []managedObject
	for _, object := range s.managed {
		isChild := object.label(names.LabelParentType) == kinds.ProxyGroup.ParentType && object.label(names.LabelParent) == group.Name
		isMetrics := object.label("ts_proxy_type") == "proxygroup" && object.label("ts_proxy_parent_name") == group.Name
		// An EndpointSlice only has its Service's labels.
		if (isChild || isMetrics) && !isCertificate(object) && object.resource != kube.EndpointSlices {
			children = append(children, object)
		}
	}
	return children
}

func (s *survey) adoptChildren(fieldManager string) []step {
	var steps []step
	for _, group := range s.groups {
		for _, child := range s.childrenOf(group) {
			if child.label(names.LabelControllerUID) != string(group.UID) {
				steps = append(steps, adopt(group, child, fieldManager))
			}
		}
	}
	return steps
}

// adopt makes a child look as if Metacontroller had written it. Otherwise the
// fields that only the stock operator sets would stay in it for good.
func adopt(group *tailscale.ProxyGroup, child managedObject, fieldManager string) step {
	adoption := step{description: fmt.Sprintf("label %s for ProxyGroup %s", child, group.Name)}
	edit := metadata{
		Labels:          map[string]*string{names.LabelControllerUID: new(string(group.UID))},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(group, proxyGroups.GroupVersion().WithKind(kinds.ProxyGroup.Name))},
	}

	// Whatever Metacontroller owned of a state Secret's data, it would delete.
	if child.label(names.LabelSecretType) != kubetypes.LabelSecretTypeState {
		var err error
		if edit.ManagedFields, err = handOverFields(child.Unstructured, fieldManager); err != nil {
			adoption.blocker = fmt.Sprintf("the managedFields of %s can't be read: %v", child, err)
		}
	}
	if child.resource == kube.StatefulSets {
		edit.Annotations = map[string]*string{names.AnnotationLastApplied: new(lastApplied(child.Unstructured))}
	}
	adoption.change = patchMetadata(child.resource, child, edit)
	return adoption
}

// handOverFields is for server-side apply. The stock operator's manager is named
// after its binary, so it is known here by a label that only it sets.
func handOverFields(object *unstructured.Unstructured, fieldManager string) ([]metav1.ManagedFieldsEntry, error) {
	stockLabel := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "labels", names.LabelManaged))
	managers := sets.New[string]()
	for _, entry := range csaupgrade.FindFieldsOwners(object.GetManagedFields(), metav1.ManagedFieldsOperationUpdate, stockLabel) {
		managers.Insert(entry.Manager)
	}
	upgraded := object.DeepCopy()
	err := csaupgrade.UpgradeManagedFields(upgraded, managers, fieldManager)
	return upgraded.GetManagedFields(), err
}

// lastApplied is for the default apply, which removes only what it last applied.
func lastApplied(statefulSet *unstructured.Unstructured) string {
	var applied struct {
		Spec struct {
			Template any `json:"template"`
		} `json:"spec"`
	}
	applied.Spec.Template, _, _ = unstructured.NestedFieldNoCopy(statefulSet.Object, "spec", "template")
	text, _ := json.Marshal(applied) // It was decoded from JSON.
	return string(text)
}
