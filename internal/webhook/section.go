package webhook

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
)

const sectionForm = `objects go by Kind.apiVersion and then by namespace/name, as in {"Secret.v1": {"tailscale/web": {...}}}`

// section is the children or the related objects of a request.
type section[T any] struct {
	Declared T `json:",inline"`
	// Others has the kinds that T lacks. They are no mistake: a manifest may list
	// more children than a hook reads, and cached rules may be another release's.
	Others otherSets `json:",inline"`
}

type otherSets map[string]map[string]jsontext.Value

// checkedSet is a Set of any type.
type checkedSet interface{ check(kind string) error }

// setsOf yields the sets of a struct by their keys, with those of the structs that it embeds.
func setsOf(sets reflect.Value) iter.Seq2[string, checkedSet] {
	return func(yield func(string, checkedSet) bool) { walkSets(sets, yield) }
}

func walkSets(sets reflect.Value, yield func(string, checkedSet) bool) bool {
	for field, value := range sets.Fields() {
		if field.Anonymous && value.Kind() == reflect.Struct {
			if !walkSets(value, yield) {
				return false
			}
		} else if field.IsExported() {
			if set, ok := value.Interface().(checkedSet); ok && !yield(field.Tag.Get("json"), set) {
				return false
			}
		}
	}
	return true
}

func declaredKeys[T any]() []string {
	return slices.Sorted(maps.Keys(maps.Collect(setsOf(reflect.ValueOf(*new(T))))))
}

// check makes sure that no object is where a hook would fail to find it.
func (s *section[T]) check(name string) error {
	for key, set := range setsOf(reflect.ValueOf(s.Declared)) {
		if err := set.check(kindOf(key)); err != nil {
			return fmt.Errorf("in %q, under %q, %w", name, key, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Others)) {
		if meant := meantKey(key, s.Others[key], declaredKeys[T]()); meant != key {
			return fmt.Errorf("in %q, the key %.100q must be %.100q", name, key, meant)
		}
		if !keyForm.MatchString(key) {
			return fmt.Errorf("in %q, the key %.100q names no kind: %s", name, key, sectionForm)
		}
	}
	return nil
}

var keyForm = regexp.MustCompile(`^[A-Z]\w*\.([a-z0-9.-]+/)?[a-z0-9-]+$`)

func kindOf(key string) string {
	kind, _, _ := strings.Cut(key, ".")
	return kind
}

// meantKey returns the key that some objects belong under: the one that they give
// themselves, or else a declared one that has a word of theirs as its kind.
func meantKey(key string, objects map[string]jsontext.Value, declared []string) string {
	if len(objects) > 0 {
		var first metav1.TypeMeta
		if json.Unmarshal(objects[slices.Min(slices.Collect(maps.Keys(objects)))], &first, decoding) == nil && first.Kind != "" &&
			first.APIVersion != "" {
			if own := first.Kind + "." + first.APIVersion; own != key {
				return own
			}
		}
	}
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return r == '.' || r == '/' })
	if keyForm.MatchString(key) {
		words = words[:1]
	}
	for _, candidate := range declared {
		kind := strings.ToLower(kindOf(candidate))
		if slices.ContainsFunc(words, func(word string) bool { return word == kind || word == kind+"s" || word == kind+"es" }) {
			return candidate
		}
	}
	return key
}

// misplaced refuses objects of a kind that the hooks look for only in the other section, T.
func misplaced[T any](others otherSets, here, there string) error {
	for _, key := range declaredKeys[T]() {
		if len(others[key]) > 0 {
			return fmt.Errorf("%q is in %q, but the hooks look for it in %q", key, here, there)
		}
	}
	return nil
}

// check spares every hook a nil check, and makes sure that Get finds every object.
func (s Set[T]) check(kind string) error {
	namespaced := isNamespaced(kind)
	for key, item := range s {
		if item == nil {
			return fmt.Errorf("the object %.100q is null", key)
		}
		namespace, name, qualified := strings.Cut(key, "/")
		if !qualified {
			namespace, name = "", key
		}
		// A hook that needs only an object's key may declare a type with no metadata.
		object, named := any(item).(metav1.Object)
		switch {
		case namespaced && !qualified && (!named || object.GetNamespace() == ""):
			return fmt.Errorf(`the object %.100q needs a namespace, in its key ("namespace/name") and in its metadata`, key)
		case !named:
		case object.GetName() == "" || namespaced && object.GetNamespace() == "":
			return fmt.Errorf("the object %.100q needs a metadata.name, and any namespace, as in its key", key)
		case object.GetName() != name || object.GetNamespace() != namespace:
			return fmt.Errorf("the key %.100q must be %.320q, as the object's metadata says", key,
				path.Join(object.GetNamespace(), object.GetName()))
		}
	}
	return nil
}

// namespacedBuiltIns are the kinds of Kubernetes that hooks read and do not serve.
var namespacedBuiltIns = []string{
	"ConfigMap", "Deployment", "EndpointSlice", "Event", "NetworkPolicy", "Pod", "PodDisruptionBudget",
	"Role", "RoleBinding", "Secret", "ServiceAccount", "StatefulSet",
}

// isNamespaced is false for a kind that we do not know, so that no real object is refused.
func isNamespaced(name string) bool {
	kind := kinds.Find(name)
	return kind != nil && kind.Namespaced || slices.Contains(namespacedBuiltIns, name)
}
