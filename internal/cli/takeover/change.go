package takeover

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// change is one write to an object as it was surveyed.
type change struct {
	resource schema.GroupVersionResource
	object   metav1.Object
	// patch is nil to delete the object.
	patch *patch
}

// patch is a JSON merge patch, in which null removes a key.
type patch struct {
	Metadata metadata          `json:"metadata"`
	Spec     any               `json:"spec,omitempty"`
	Data     map[string][]byte `json:"data,omitempty"`
	// Status, if set, sends the patch to that subresource.
	Status *corev1.PodStatus `json:"status,omitempty"`
}

type metadata struct {
	ResourceVersion string                      `json:"resourceVersion"`
	Labels          map[string]*string          `json:"labels,omitempty"`
	Annotations     map[string]*string          `json:"annotations,omitempty"`
	Finalizers      *[]string                   `json:"finalizers,omitempty"`
	OwnerReferences []metav1.OwnerReference     `json:"ownerReferences,omitempty"`
	ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
}

func patchMetadata(resource schema.GroupVersionResource, object metav1.Object, edit metadata) change {
	return change{resource: resource, object: object, patch: &patch{Metadata: edit}}
}

func patchSpec(resource schema.GroupVersionResource, object metav1.Object, spec any) change {
	return change{resource: resource, object: object, patch: &patch{Spec: spec}}
}

func remove(resource schema.GroupVersionResource, object metav1.Object) change {
	return change{resource: resource, object: object}
}

// apply reports false if the object has changed or gone since the survey. The
// next round then plans afresh.
func (c change) apply(ctx context.Context, client dynamic.Interface) (done bool, err error) {
	objects := client.Resource(c.resource).Namespace(c.object.GetNamespace())
	if c.patch == nil {
		err = objects.Delete(ctx, c.object.GetName(), metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(c.object.GetUID()))})
	} else {
		c.patch.Metadata.ResourceVersion = c.object.GetResourceVersion()
		text, _ := json.Marshal(c.patch) // It holds only API types.
		var subresource []string
		if c.patch.Status != nil {
			subresource = []string{"status"}
		}
		options := metav1.PatchOptions{FieldManager: "syncer-takeover"}
		_, err = objects.Patch(ctx, c.object.GetName(), types.MergePatchType, text, options, subresource...)
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}
