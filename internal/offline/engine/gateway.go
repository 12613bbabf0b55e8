package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/metacontroller"
)

// GatewayAPI is Gateway API's kinds, with our controllers for them. Engines may share one.
type GatewayAPI struct {
	// Unchecked are the kinds whose CRD was not given. Their objects get no validation and no defaults.
	Unchecked []*kinds.Kind

	resources   []*apiserver.Resource
	controllers []*metacontroller.Manifest
}

// NewGatewayAPI takes CRDs, as YAML or JSON, and passes over those of other kinds. None is built in, since
// each cluster has its own release and channel.
func NewGatewayAPI(definitions [][]byte) (_ *GatewayAPI, err error) {
	given := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, text := range definitions {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), 1).Decode(crd); err != nil {
			return nil, fmt.Errorf("a CRD of Gateway API: %w", err)
		}
		given[crd.Name] = crd
	}
	api := &GatewayAPI{}
	for _, kind := range kinds.Where((*kinds.Kind).OfGatewayAPI) {
		crd := given[kind.StockResource().GroupResource().String()]
		if crd == nil {
			api.Unchecked = append(api.Unchecked, kind)
		}
		resource, err := inOurVersion(cmp.Or(crd, unchecked(kind)), kind)
		if err != nil {
			return nil, err
		}
		api.resources = append(api.resources, resource)
	}
	api.controllers, err = parseAll(compositecontrollers.Files, kinds.GatewayFolder+"/*.yaml", metacontroller.ParseManifest)
	return api, err
}

// inOurVersion leaves a CRD only the version that the controllers ask for, as the offline server converts nothing.
func inOurVersion(crd *apiextensionsv1.CustomResourceDefinition, kind *kinds.Kind) (*apiserver.Resource, error) {
	crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, func(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return version.Name != kind.GroupVersion.Version || !version.Served
	})
	if names := crd.Spec.Names; len(crd.Spec.Versions) == 0 || names.Kind != kind.Name || names.Plural != kind.Plural ||
		crd.Spec.Group != kind.GroupVersion.Group {
		return nil, fmt.Errorf("the CRD %s does not serve %s in %s; use a later release of Gateway API", crd.Name, kind.Name, kind.GroupVersion)
	}
	text, _ := json.Marshal(crd) // It was decoded from JSON.
	return apiserver.CustomResource(text)
}

// unchecked returns a CRD that takes any object of a kind.
func unchecked(kind *kinds.Kind) *apiextensionsv1.CustomResourceDefinition {
	spec := apiextensionsv1.CustomResourceDefinitionSpec{
		Group: kind.GroupVersion.Group, Scope: apiextensionsv1.ClusterScoped,
		Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Name, Plural: kind.Plural},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
			Name: kind.GroupVersion.Version, Served: true,
			Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
			Schema: &apiextensionsv1.CustomResourceValidation{
				OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
			},
		}},
	}
	if kind.Namespaced {
		spec.Scope = apiextensionsv1.NamespaceScoped
	}
	return &apiextensionsv1.CustomResourceDefinition{Spec: spec}
}

// with returns the installation with Gateway API, unless that is nil.
func (i *installation) with(api *GatewayAPI) *installation {
	if api == nil {
		return i
	}
	return &installation{slices.Concat(i.resources, api.resources), slices.Concat(i.controllers, api.controllers), i.binder}
}
