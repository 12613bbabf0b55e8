package apiserver

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// definition is the part of a CustomResourceDefinition that the server acts on.
type definition struct {
	Spec struct {
		Group string `json:"group"`
		Scope string `json:"scope"`
		Names struct {
			Kind   string `json:"kind"`
			Plural string `json:"plural"`
		} `json:"names"`
		Versions []struct {
			Name         string `json:"name"`
			Subresources Fields `json:"subresources"`
			Schema       struct {
				Root *shape `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

// shape is a structural schema. Its CEL rules are not evaluated.
type shape struct {
	Type       string            `json:"type"`
	Properties map[string]*shape `json:"properties"`
	Additional *shape            `json:"additionalProperties"`
	Items      *shape            `json:"items"`
	Open       bool              `json:"x-kubernetes-preserve-unknown-fields"`
	Default    any               `json:"default"`
	Required   []string          `json:"required"`
	Enum       []string          `json:"enum"`
	Pattern    *regexp.Regexp    `json:"pattern"`
	Minimum    *int64            `json:"minimum"`
	Maximum    *int64            `json:"maximum"`
	MaxLength  *int              `json:"maxLength"`
	MinItems   int               `json:"minItems"`
}

// CustomResource returns the resource that a CustomResourceDefinition of one version describes.
func CustomResource(manifest []byte) (*Resource, error) {
	var crd definition
	encoded, err := yaml.ToJSON(manifest)
	if err == nil {
		err = json.Unmarshal(encoded, &crd)
	}
	if err != nil {
		return nil, err
	}
	if len(crd.Spec.Versions) != 1 {
		return nil, fmt.Errorf("%s has %d versions, want one", crd.Spec.Names.Kind, len(crd.Spec.Versions))
	}
	version := crd.Spec.Versions[0]
	groupVersion := schema.GroupVersion{Group: crd.Spec.Group, Version: version.Name}
	admit := func(w *write) error {
		w.draft.Body = version.Schema.Root.admitObject(w, w.draft.Body, nil)
		return nil
	}
	return &Resource{
		GroupVersionResource: groupVersion.WithResource(crd.Spec.Names.Plural),
		Kind:                 crd.Spec.Names.Kind,
		Namespaced:           crd.Spec.Scope == "Namespaced",
		HasStatus:            version.Subresources["status"] != nil,
		apiVersion:           groupVersion.String(),
		hasGeneration:        true,
		validName:            validation.NameIsDNSSubdomain,
		admit:                admit,
		admitStatus:          admit,
	}, nil
}

// admit returns a value pruned and defaulted, and refuses what does not fit.
func (s *shape) admit(w *write, value any, path *field.Path) any {
	if actual := typeOf(value); s.Type != "" && s.Type != actual && (s.Type != "number" || actual != "integer") {
		w.refuse(field.TypeInvalid(path, actual, "must be of type "+s.Type))
		return value
	}
	switch value := value.(type) {
	case Fields:
		return s.admitObject(w, value, path)
	case []any:
		return s.admitList(w, value, path)
	case string:
		s.checkText(w, value, path)
	case int64:
		s.checkNumber(w, value, path)
	}
	return value
}

func (s *shape) admitObject(w *write, object Fields, path *field.Path) Fields {
	admitted := make(Fields, len(object))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		switch value, property := object[name], s.Properties[name]; {
		case value == nil:
		case property != nil:
			admitted[name] = property.admit(w, value, path.Child(name))
		case s.Additional != nil:
			admitted[name] = s.Additional.admit(w, value, path.Key(name))
		case s.Open:
			admitted[name] = value
		case w.strict:
			w.refuse(field.Forbidden(path.Child(name), "unknown field"))
		}
	}
	for name, property := range s.Properties {
		if property.Default != nil && admitted[name] == nil {
			admitted[name] = property.admit(w, property.Default, path.Child(name))
		}
	}
	for _, name := range s.Required {
		if admitted[name] == nil && (path != nil || name != "metadata") {
			w.refuse(field.Required(path.Child(name), ""))
		}
	}
	return admitted
}

func (s *shape) admitList(w *write, list []any, path *field.Path) []any {
	if len(list) < s.MinItems {
		w.refuse(field.Invalid(path, len(list), fmt.Sprintf("should have at least %d items", s.MinItems)))
	}
	if s.Items == nil {
		return list
	}
	admitted := make([]any, len(list))
	for i, item := range list {
		admitted[i] = s.Items.admit(w, item, path.Index(i))
	}
	return admitted
}

func (s *shape) checkText(w *write, text string, path *field.Path) {
	switch {
	case s.Enum != nil && !slices.Contains(s.Enum, text):
		w.refuse(field.NotSupported(path, text, s.Enum))
	case s.Pattern != nil && !s.Pattern.MatchString(text):
		w.refuse(field.Invalid(path, text, "should match "+s.Pattern.String()))
	case s.MaxLength != nil && len([]rune(text)) > *s.MaxLength:
		w.refuse(field.TooLong(path, "", *s.MaxLength))
	}
}

func (s *shape) checkNumber(w *write, number int64, path *field.Path) {
	switch {
	case s.Minimum != nil && number < *s.Minimum:
		w.refuse(field.Invalid(path, number, fmt.Sprintf("should be at least %d", *s.Minimum)))
	case s.Maximum != nil && number > *s.Maximum:
		w.refuse(field.Invalid(path, number, fmt.Sprintf("should be at most %d", *s.Maximum)))
	}
}

func typeOf(value any) string {
	switch value.(type) {
	case Fields:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case int64:
		return "integer"
	case float64:
		return "number"
	case bool:
		return "boolean"
	default:
		return "null"
	}
}
