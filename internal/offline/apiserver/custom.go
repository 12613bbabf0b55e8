package apiserver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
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
	groupVersion := runtimeschema.GroupVersion{Group: crd.Spec.Group, Version: version.Name}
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
		validName:            apivalidation.NameIsDNSSubdomain,
		admit:                admit,
		admitStatus:          admit,
	}, nil
}

// customSchema is a CRD's schema, compiled by the packages that the real API server uses.
type customSchema struct {
	structure *schema.Structural
	values    validation.SchemaValidator
	// rules is nil if the schema has no CEL rule.
	rules *cel.Validator
}

func compileSchema(written *apiextensionsv1.JSONSchemaProps) (*customSchema, error) {
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(written, &props, nil); err != nil {
		return nil, err
	}
	structure, err := schema.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	values, _, err := validation.NewSchemaValidator(&props)
	return &customSchema{structure, values, cel.NewValidator(structure, true, celconfig.PerCallLimit)}, err
}

// admit prunes and defaults a draft's body, and refuses what does not fit.
func (s *customSchema) admit(w *write) {
	// The packages edit in place, and a draft shares its values with stored objects.
	body := runtime.DeepCopyJSON(w.draft.Body)
	unknown := pruning.PruneWithOptions(body, s.structure, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: w.strict})
	for _, path := range unknown {
		w.refuse(field.Forbidden(field.NewPath(path), "unknown field"))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(body, s.structure)
	defaulting.Default(body, s.structure)
	w.draft.Body = body

	var faults field.ErrorList
	if w.old == nil {
		faults = s.checkNew(schemaView(w.draft))
	} else if !Equal(body, w.old.Body) {
		faults = s.checkUpdate(schemaView(w.draft), schemaView(w.old))
	}
	// The validators walk maps, and the same input must give the same message.
	slices.SortFunc(faults, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	w.refuse(faults...)
}

func (s *customSchema) checkNew(object Fields) field.ErrorList {
	faults := validation.ValidateCustomResource(nil, object, s.values)
	faults = append(faults, listtype.ValidateListSetsAndMaps(nil, s.structure, object)...)
	return s.withRules(faults, object, nil)
}

// checkUpdate accepts a fault that the old object had too, as a cluster does.
func (s *customSchema) checkUpdate(object, old Fields) field.ErrorList {
	pair := common.NewCorrelatedObject(object, old, &model.Structural{Structural: s.structure})
	faults := validation.ValidateCustomResourceUpdate(nil, object, old, s.values, validation.WithRatcheting(pair))
	repeated := listtype.ValidateListSetsAndMaps(nil, s.structure, object)
	if len(repeated) > 0 && len(listtype.ValidateListSetsAndMaps(nil, s.structure, old)) == 0 {
		faults = append(faults, repeated...)
	}
	return s.withRules(faults, object, old, cel.WithRatcheting(pair))
}

// ruleBlockers are the faults after which a cluster evaluates no CEL rule, since rules rely on types, sizes and required fields.
var ruleBlockers = []field.ErrorType{
	field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
}

// withRules adds what the CEL rules refuse to the faults found so far.
func (s *customSchema) withRules(faults field.ErrorList, object, old any, options ...cel.Option) field.ErrorList {
	if s.rules == nil || slices.ContainsFunc(faults, func(fault *field.Error) bool { return slices.Contains(ruleBlockers, fault.Type) }) {
		return faults
	}
	broken, _ := s.rules.Validate(context.Background(), nil, s.structure, object, old, celconfig.RuntimeCELCostBudget, options...)
	return append(faults, broken...)
}

// schemaView returns all that a schema may look at. Of the metadata, that is the name.
func schemaView(object *Object) Fields {
	view := Fields{"apiVersion": object.Resource.APIVersion(), "kind": object.Resource.Kind, "metadata": Fields{"name": object.Name}}
	maps.Copy(view, object.Body)
	return view
}
