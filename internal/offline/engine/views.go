package engine

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// views is a sim.Cache that is never stale and copies nothing.
type views struct{ server *apiserver.Server }

func (v views) resource(name schema.GroupVersionResource) *apiserver.Resource {
	return v.server.ResourceNamed(name.GroupVersion().String(), name.Resource)
}

func (v views) Get(_ context.Context, resource schema.GroupVersionResource, namespace, name string) (*unstructured.Unstructured, error) {
	if object := v.server.Get(v.resource(resource).Key(namespace, name)); object != nil {
		return object.View(), nil
	}
	return nil, nil
}

func (v views) List(_ context.Context, resource schema.GroupVersionResource, namespace string) (found []*unstructured.Unstructured, _ error) {
	for _, object := range v.server.Find(v.resource(resource).Any()) {
		if object.Namespace == namespace {
			found = append(found, object.View())
		}
	}
	return found, nil
}
