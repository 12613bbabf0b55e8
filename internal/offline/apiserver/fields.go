package apiserver

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Fields is a JSON object, with whole numbers as int64.
type Fields = map[string]any

// ParseFields reads a JSON object.
func ParseFields(encoded []byte) (parsed Fields, err error) {
	if utiljson.Unmarshal(encoded, &parsed) != nil || parsed == nil {
		return nil, apierrors.NewBadRequest("the body is not a JSON object")
	}
	return parsed, nil
}

// Equal compares two JSON values, many times faster than reflect.DeepEqual.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Fields:
		b, ok := b.(Fields)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	default:
		return a == b
	}
}

// Encode turns a pointer to an API type into fields.
func Encode(typed any) Fields {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		panic(fmt.Sprintf("%T is not an API type: %v", typed, err))
	}
	return fields
}

// decode fills a typed value. Its error names the field, which the converter's
// does not, and never the value, which may be a secret.
func decode(fields Fields, typed any) error {
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, typed) == nil {
		return nil
	}
	encoded, _ := json.Marshal(fields, json.Deterministic(true))
	mismatch, ok := errors.AsType[*json.SemanticError](json.Unmarshal(encoded, typed))
	if !ok {
		return errors.New("a field has the wrong type")
	}
	return fmt.Errorf("the value at %s has the wrong type or format, want %v", mismatch.JSONPointer, mismatch.GoType)
}
