package webhook

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// envelope is a request of either style. A decorator says object and
// attachments where a composite says parent and children.
type envelope[P, C, R any] struct {
	Controller  *manifest `json:"controller"`
	Parent      *P        `json:"parent"`
	Object      *P        `json:"object"`
	Children    *C        `json:"children"`
	Attachments *C        `json:"attachments"`
	Related     R         `json:"related"`
}

// manifest is the part of the calling controller that hooks need.
type manifest struct {
	Spec struct {
		ChildResources []resourceRule `json:"childResources"`
		Attachments    []resourceRule `json:"attachments"`
		Hooks          map[Operation]struct {
			Version string `json:"version"`
		} `json:"hooks"`
	} `json:"spec"`
}

// decoding does without the search for duplicate names, which Metacontroller cannot send.
var decoding = json.JoinOptions(
	jsontext.AllowDuplicateNames(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(skipManagedFields), json.UnmarshalFromFunc(decodeTime))),
)

// skipManagedFields saves a third of the work on what no hook reads.
func skipManagedFields(decoder *jsontext.Decoder, _ *[]metav1.ManagedFieldsEntry) error {
	return decoder.SkipValue()
}

// decodeTime is several times faster than the type's own method, which starts another decoder.
func decodeTime(decoder *jsontext.Decoder, into *metav1.Time) error {
	return json.UnmarshalDecode(decoder, &into.Time)
}

func (h Hooks[P, C, R]) decode(operation Operation, body []byte) (*Request[P, C, R], error) {
	var wire envelope[P, C, R]
	if err := json.Unmarshal(body, &wire, decoding); err != nil {
		return nil, withoutValues(err)
	}
	if wire.Controller == nil {
		return nil, errors.New(`"controller" is missing`)
	}
	spec := wire.Controller.Spec
	if spec.Hooks[operation].Version != "v2" {
		return nil, fmt.Errorf("hook version v1 is not supported: set spec.hooks.%s.version to v2 in the %s", operation, h.Style)
	}

	field, parent := "parent", wire.Parent
	if h.Style == Decorator && operation != Customize {
		field, parent = "object", wire.Object
	}
	if parent == nil {
		return nil, fmt.Errorf("%q is missing: the %s hooks belong to a %s", field, h.Name, h.Style)
	}
	if err := h.checkParent(any(parent).(object)); err != nil {
		return nil, fmt.Errorf("%q %w", field, err)
	}

	request := &Request[P, C, R]{
		Parent:         parent,
		Children:       *cmp.Or(wire.Children, wire.Attachments, new(C)),
		Related:        wire.Related,
		childResources: append(spec.ChildResources, spec.Attachments...),
	}
	return request, cmp.Or(checkSets(request.Children), checkSets(request.Related))
}

func (h Hooks[P, C, R]) checkParent(parent object) error {
	if got := parent.GroupVersionKind(); got != h.Parent {
		return fmt.Errorf("has kind %.63q in %.63q, but the %s hooks take %s in %s",
			got.Kind, got.GroupVersion(), h.Name, h.Parent.Kind, h.Parent.GroupVersion())
	}
	if parent.GetName() == "" || parent.GetUID() == "" {
		return errors.New("needs metadata.name and metadata.uid")
	}
	return nil
}

// checkSets spares every hook a nil check on every object.
func checkSets(sets any) error {
	for field, value := range reflect.ValueOf(sets).Fields() {
		if !field.IsExported() {
			continue
		}
		if field.Anonymous {
			if err := checkSets(value.Interface()); err != nil {
				return err
			}
		} else if set, ok := value.Interface().(interface{ hasNull() bool }); ok && set.hasNull() {
			return fmt.Errorf("an object under %q is null", field.Tag.Get("json"))
		}
	}
	return nil
}

func (s Set[T]) hasNull() bool {
	for _, object := range s {
		if object == nil {
			return true
		}
	}
	return false
}

// withoutValues says where decoding failed. The decoder's own errors quote the
// input, which may be a private key.
func withoutValues(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the body is not valid JSON, or is nested too deeply, at byte %d", syntax.ByteOffset)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the value at %.200q has the wrong type or format", cmp.Or(string(semantic.JSONPointer), "/"))
	}
	return errors.New("the body is not valid JSON")
}
