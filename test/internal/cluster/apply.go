package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// Apply applies every document of a manifest on the server side, as the administrator.
func (c *ControlPlane) Apply(ctx context.Context, manifest string) error {
	objects, err := Decode([]byte(manifest))
	if err != nil {
		return err
	}
	return c.ApplyObjects(ctx, objects...)
}

// ApplyFiles applies files, and the *.yaml files of folders.
func (c *ControlPlane) ApplyFiles(ctx context.Context, paths ...string) error {
	manifest, err := ReadManifests(paths...)
	if err != nil {
		return err
	}
	return c.Apply(ctx, manifest)
}

// ApplyObjects applies objects in order, and waits until the CRDs among them are served.
func (c *ControlPlane) ApplyObjects(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		client, err := c.ClientFor(ctx, object)
		if err == nil {
			_, err = client.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "test", Force: true})
		}
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	for _, object := range objects {
		if object.GetKind() == "CustomResourceDefinition" {
			group, _, _ := unstructured.NestedString(object.Object, "spec", "group")
			kind, _, _ := unstructured.NestedString(object.Object, "spec", "names", "kind")
			if _, err := c.mapping(ctx, schema.GroupVersionKind{Group: group, Kind: kind}); err != nil {
				return err
			}
		}
	}
	return nil
}

// ClientFor returns the client for an object's kind and namespace.
func (c *ControlPlane) ClientFor(ctx context.Context, object *unstructured.Unstructured) (dynamic.ResourceInterface, error) {
	mapping, err := c.mapping(ctx, object.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return c.Client.Resource(mapping.Resource), nil
	}
	return c.Client.Resource(mapping.Resource).Namespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)), nil
}

// mapping is patient, because a new CRD takes a moment to reach discovery.
func (c *ControlPlane) mapping(ctx context.Context, kind schema.GroupVersionKind) (mapping *meta.RESTMapping, err error) {
	err = Eventually(ctx, 30*time.Second, func() error {
		if mapping, err = c.mapper.RESTMapping(kind.GroupKind(), kind.Version); err != nil {
			c.mapper.Reset()
		}
		return err
	})
	return mapping, err
}

// ReadManifests joins files, and the *.yaml files of folders, into one manifest.
func ReadManifests(paths ...string) (string, error) {
	var documents [][]byte
	for _, path := range paths {
		files, _ := filepath.Glob(filepath.Join(path, "*.yaml")) // The pattern is well formed.
		if len(files) == 0 {
			files = []string{path}
		}
		files = slices.DeleteFunc(files, func(file string) bool { return filepath.Base(file) == "kustomization.yaml" })
		for _, file := range files {
			document, err := os.ReadFile(file)
			if err != nil {
				return "", err
			}
			documents = append(documents, document)
		}
	}
	return string(bytes.Join(documents, []byte("\n---\n"))), nil
}

// Decode returns the objects of a YAML or JSON manifest.
func Decode(manifest []byte) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(manifest), 4096)
	for {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case object != nil:
			objects = append(objects, object)
		}
	}
}
