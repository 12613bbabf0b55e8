package unapplied

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Covers reports whether a spec has all that is wanted. It compares them as JSON, where
// a field that is left to its default is absent. A list's objects may be in any order,
// as Metacontroller's default apply keeps the order that it found and adds at the end.
func Covers[T any](observed, wanted *T) bool {
	have, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(observed) // Both were or will be JSON.
	want, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted)
	return covers(have, want)
}

func covers(have, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := have.(map[string]any)
		for key, field := range want {
			if !covers(fields[key], field) {
				return false
			}
		}
		return true
	case []any:
		items, _ := have.([]any)
		for i, wanted := range want {
			candidates := items
			if _, isObject := wanted.(map[string]any); !isObject {
				candidates = items[min(i, len(items)):min(i+1, len(items))]
			}
			if !slices.ContainsFunc(candidates, func(item any) bool { return covers(item, wanted) }) {
				return false
			}
		}
		return true
	default:
		return want == nil || want == "" || want == have
	}
}
