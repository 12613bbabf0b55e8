package apiserver

import (
	"context"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
)

func (c client) Apply(ctx context.Context, name string, object *unstructured.Unstructured, options metav1.ApplyOptions, subresources ...string) (*unstructured.Unstructured, error) {
	encoded, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	return c.Patch(ctx, name, types.ApplyPatchType, encoded, options.ToPatchOptions(), subresources...)
}

func (c client) ApplyStatus(ctx context.Context, name string, object *unstructured.Unstructured, options metav1.ApplyOptions) (*unstructured.Unstructured, error) {
	return c.Apply(ctx, name, object, options, "status")
}

// Patch takes JSON only. A strategic merge patch replaces lists, as a plain one does.
func (c client) Patch(_ context.Context, name string, kind types.PatchType, patch []byte, options metav1.PatchOptions, subresources ...string) (*unstructured.Unstructured, error) {
	if kind == types.ApplyPatchType {
		return reply(c.apply(name, patch, options, subresources))
	}
	old, err := c.get(name)
	if err != nil {
		return nil, err
	}
	fields, err := patched(old, kind, patch)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	draft, err := draftOf(old.Key(), fields)
	if err != nil {
		return nil, err
	}
	return reply(c.update(draft, subresources))
}

func (c client) apply(name string, patch []byte, options metav1.PatchOptions, subresources []string) (*Object, error) {
	key, err := c.key(name)
	if err != nil {
		return nil, err
	}
	fields, err := ParseFields(patch)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(subresources, "status") {
		return c.server.apply(key, options.FieldManager, fields, options.FieldValidation == metav1.FieldValidationStrict)
	}
	draft, err := applied(key, c.server.Get(key), options.FieldManager+"/status", Fields{"status": fields["status"]})
	if err != nil {
		return nil, err
	}
	stored, err := c.server.UpdateStatus(draft)
	if err == nil {
		stored.applied = draft.applied
	}
	return stored, err
}

func patched(old *Object, kind types.PatchType, patch []byte) (Fields, error) {
	if kind != types.JSONPatchType {
		changes, err := ParseFields(patch)
		return mergePatch(old.Fields(), changes), err
	}
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	encoded, err := operations.Apply(old.JSON())
	if err != nil {
		return nil, err
	}
	return ParseFields(encoded)
}

// mergePatch follows RFC 7386, and changes neither argument.
func mergePatch(target, patch Fields) Fields {
	merged := make(Fields, len(target))
	maps.Copy(merged, target)
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(merged, name)
		case Fields:
			inner, _ := merged[name].(Fields)
			merged[name] = mergePatch(inner, value)
		default:
			merged[name] = value
		}
	}
	return merged
}
