package takeover

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

func adoptAll(parent owner, children []managedObject, fieldManager string) []step {
	var steps []step
	for _, child := range children {
		if child.label(names.LabelControllerUID) != string(parent.GetUID()) {
			steps = append(steps, adopt(parent, child, fieldManager))
		}
	}
	return steps
}

// adopt makes a child look as if Metacontroller had written it. Otherwise the
// fields that only the stock operator sets would stay in it for good.
func adopt(parent owner, child managedObject, fieldManager string) step {
	adoption := step{description: fmt.Sprintf("label %s for %s", child, parent)}
	edit := metadata{
		Labels:          map[string]*string{names.LabelControllerUID: new(string(parent.GetUID()))},
		OwnerReferences: []metav1.OwnerReference{parent.reference()},
		Finalizers:      withoutStockFinalizers(child.GetFinalizers()),
	}

	if !hasLastingFields(child) {
		var err error
		if edit.ManagedFields, err = handOverFields(child.Unstructured, fieldManager); err != nil {
			adoption.blocker = fmt.Sprintf("the managedFields of %s can't be read: %v", child, err)
		}
	}
	adoption.change = patchMetadata(child.resource, child, edit)
	return adoption
}

// hasLastingFields reports whether a child has fields that our hooks leave out, and that must stay. Metacontroller would
// delete them if it owned them: a proxy's state, the config that a standalone proxy reads until it is replaced, and the
// pull secrets that the stock chart gave a ServiceAccount.
func hasLastingFields(child managedObject) bool {
	return child.resource == kube.Secrets && child.label(names.LabelSecretType) != kubetypes.LabelSecretTypeConfig ||
		child.resource == kube.ServiceAccounts && child.Object["imagePullSecrets"] != nil
}

// handOverFields gives the stock operator's fields to Metacontroller. Its manager is named
// after its binary, so it is known here by a label that only it sets.
func handOverFields(object *unstructured.Unstructured, fieldManager string) ([]metav1.ManagedFieldsEntry, error) {
	// The library moves only the fields of updates, and a PeerRelay's objects are applied.
	entries := object.GetManagedFields()
	for i, entry := range entries {
		if entry.Manager == "peerrelay-reconciler" {
			entries[i].Operation = metav1.ManagedFieldsOperationUpdate
		}
	}
	managers := sets.New[string]()
	for _, label := range []string{names.LabelManaged, labelManagedBy} {
		field := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "labels", label))
		for _, entry := range csaupgrade.FindFieldsOwners(entries, metav1.ManagedFieldsOperationUpdate, field) {
			managers.Insert(entry.Manager)
		}
	}
	upgraded := object.DeepCopy()
	upgraded.SetManagedFields(entries)
	err := csaupgrade.UpgradeManagedFields(upgraded, managers, fieldManager)
	return upgraded.GetManagedFields(), err
}
