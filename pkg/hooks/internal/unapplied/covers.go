package unapplied

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Covers reports whether a spec has all that is wanted, given pointers to two structs.
// It compares them as JSON, where a field that is left to its default is absent. A list's
// objects may be in any order, as an apply may keep the order that it found.
func Covers(observed, wanted any) bool {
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
