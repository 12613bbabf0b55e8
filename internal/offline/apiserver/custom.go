package apiserver

import (
	"fmt"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// CustomResource returns the resource that a CustomResourceDefinition of one version describes.
// Its schema is compiled at the first write, since most runs use few of the kinds. Servers may share the resource.
func CustomResource(manifest []byte) (*Resource, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(manifest, &crd); err != nil {
		return nil, err
	}
	if len(crd.Spec.Versions) != 1 || crd.Spec.Versions[0].Schema == nil {
		return nil, fmt.Errorf("%s has %d versions, want one with a schema", crd.Spec.Names.Kind, len(crd.Spec.Versions))
	}
	version := crd.Spec.Versions[0]
	groupVersion := schema.GroupVersion{Group: crd.Spec.Group, Version: version.Name}
	compiled := sync.OnceValues(func() (*customSchema, error) { return compileSchema(version.Schema.OpenAPIV3Schema) })
	admit := func(w *write) error {
		s, err := compiled()
		if err != nil {
			return fmt.Errorf("the schema of %s: %w", crd.Spec.Names.Kind, err)
		}
		s.admit(w)
		return nil
	}
	return &Resource{
		GroupVersionResource: groupVersion.WithResource(crd.Spec.Names.Plural),
		Kind:                 crd.Spec.Names.Kind,
		Namespaced:           crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
		HasStatus:            version.Subresources != nil && version.Subresources.Status != nil,
		apiVersion:           groupVersion.String(),
		hasGeneration:        true,
		validName:            validation.NameIsDNSSubdomain,
		admit:                admit,
		admitStatus:          admit,
	}, nil
}
