package render

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// variable matches ${NAME}, with any default or edit, as Flux and envsubst fill it in, and a template's {{ name }}.
var variable = regexp.MustCompile(`\$\{(\w+)(?::?[-=]([^}]*)|[%#/:^,][^}]*)?\}|\{\{(.*?)\}\}`)

// standIns has the made-up value of each variable in an object, by the variable's text.
type standIns map[string]string

// withStandIns fills in the variables in what the hooks read of an object, so that
// it, and what depends on it, can be checked. Only a folder's objects are taken to
// be unfinished: a variable in a file that was named is a mistake.
func withStandIns(object input.Object) (input.Object, standIns) {
	used := standIns{}
	if !object.Found {
		return object, used
	}
	object.Unstructured = *object.DeepCopy()
	metadata, _ := object.Object["metadata"].(map[string]any)
	for _, field := range []string{"name", "namespace", "labels"} {
		if value, set := metadata[field]; set {
			metadata[field] = used.fill(value)
		}
	}
	annotations, _ := metadata["annotations"].(map[string]any)
	for key, value := range annotations {
		if strings.HasPrefix(key, settings.StockAPIGroup) || strings.HasPrefix(key, settings.OwnAPIGroup) {
			annotations[key] = used.fill(value)
		}
	}
	if spec, ok := object.Object["spec"].(map[string]any); ok {
		// With a made-up count or class the group could not be made, and all that use it would be told so.
		for _, field := range []string{"replicas", "proxyClass"} {
			if value, _ := spec[field].(string); used.fill(value) != value {
				delete(spec, field)
			}
		}
		used.fill(spec)
	}
	return object, used
}

var notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// fill changes maps and lists in place.
func (s standIns) fill(value any) any {
	switch value := value.(type) {
	case string:
		return variable.ReplaceAllStringFunc(value, func(text string) string {
			parts := variable.FindStringSubmatch(text)
			name := notAlphanumeric.ReplaceAllString(strings.ToLower("var-"+parts[1]+parts[3]), "-")
			s[text] = cmp.Or(parts[2], strings.TrimSuffix(name, "-"))
			return s[text]
		})
	case []any:
		for i := range value {
			value[i] = s.fill(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = s.fill(value[key])
		}
	}
	return value
}

func (s standIns) advice() string {
	return fmt.Sprintf("it has variables (%s), so it was checked with made-up values; "+
		"fill them in, as with `flux envsubst`, and pipe it into `syncer render -f -`",
		strings.Join(slices.Sorted(maps.Keys(s)), ", "))
}

// mayCause reports whether a problem may be due to a made-up value, and not to the object.
func (s standIns) mayCause(problem Problem) bool {
	if len(s) == 0 || problem.Severity == Note {
		return false
	}
	return problem.Reason == reasons.RefusedByAPIServer ||
		slices.ContainsFunc(slices.Collect(maps.Values(s)), func(value string) bool { return strings.Contains(problem.Message, value) })
}
