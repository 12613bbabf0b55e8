package webhook

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// envelope is a request of either style. A decorator says object and
// attachments where a composite says parent and children.
//
// To customize, Metacontroller sends controller and parent, whatever the style.
// To sync or finalize it sends every key of the style, and none of them is null.
type envelope[C, R any] struct {
	Controller  *manifest      `json:"controller"`
	Parent      jsontext.Value `json:"parent"`
	Object      jsontext.Value `json:"object"`
	Children    *section[C]    `json:"children"`
	Attachments *section[C]    `json:"attachments"`
	Related     *section[R]    `json:"related"`
	Finalizing  bool           `json:"finalizing"`
}

// manifest is the part of the calling controller that hooks need.
type manifest struct {
	Spec struct {
		Resources      []resourceRule `json:"resources"`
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

// decode refuses a request that leaves anything unsaid. A hook would take what is
// missing for absent from the cluster, and answer that the rest must go.
func (h Hooks[P, C, R]) decode(operation Operation, body []byte) (*Request[P, C, R], error) {
	var wire envelope[C, R]
	if err := json.Unmarshal(body, &wire, decoding); err != nil {
		return nil, withoutValues(err, "")
	}
	if err := cmp.Or(checkOperation(operation, wire.Finalizing), h.checkManifest(operation, wire.Controller)); err != nil {
		return nil, err
	}

	parentKey, childrenKey, rawParent, children := "parent", "children", wire.Parent, wire.Children
	if h.Style == Decorator && operation != Customize {
		parentKey, childrenKey, rawParent, children = "object", "attachments", wire.Object, wire.Attachments
	}
	parent, err := h.decodeParent(operation, parentKey, rawParent)
	switch {
	case err != nil || operation == Customize:
		return &Request[P, C, R]{Parent: parent}, err
	case children == nil:
		return nil, missingSection(childrenKey)
	case wire.Related == nil:
		return nil, missingSection("related")
	}

	request := &Request[P, C, R]{
		Parent: parent, Children: children.Declared, Related: wire.Related.Declared,
		childResources: slices.Concat(wire.Controller.Spec.ChildResources, wire.Controller.Spec.Attachments),
		otherRelated:   wire.Related.Others,
	}
	err = cmp.Or(children.check(childrenKey), wire.Related.check("related"))
	// Each of our manifests lists children, so a request whose manifest has none was written by hand.
	if err == nil && len(request.childResources) == 0 {
		err = cmp.Or(misplaced[R](children.Others, childrenKey, "related"), misplaced[C](wire.Related.Others, "related", childrenKey))
	}
	return request, err
}

func checkOperation(operation Operation, finalizing bool) error {
	switch {
	case operation == Finalize && !finalizing:
		return errors.New(`"finalizing" is not true, so this is not a finalize request: send it to sync, or add "finalizing": true`)
	case operation == Sync && finalizing:
		return errors.New(`"finalizing" is true, so this is not a sync request: send it to finalize`)
	default:
		return nil
	}
}

func (h Hooks[P, C, R]) checkManifest(operation Operation, controller *manifest) error {
	switch {
	case controller == nil:
		return fmt.Errorf(`"controller" is missing: the least is "controller": {"spec": {"hooks": {%q: {"version": "v2"}}}}`, operation)
	case controller.Spec.Hooks[operation].Version != "v2":
		return fmt.Errorf("hook version v1 is not supported: set spec.hooks.%s.version to v2 in the %s", operation, h.Style)
	}
	listed := slices.Concat(controller.Spec.ChildResources, controller.Spec.Attachments)
	// A decorator's manifest may list no children, but only one that was written by hand lists no parents either.
	byHand := len(listed)+len(controller.Spec.Resources) == 0
	if !h.Needs.Empty() && !byHand && !slices.Contains(listed, ruleFor(h.Needs)) {
		return fmt.Errorf("the %s does not list %s, so it is from an earlier release: apply this release's manifests", h.Style, h.Needs.Resource)
	}
	return nil
}

func missingSection(key string) error {
	return fmt.Errorf(`%q is missing or null: write %[1]q: {} if there are no such objects`, key)
}

func (h Hooks[P, C, R]) decodeParent(operation Operation, key string, raw jsontext.Value) (*P, error) {
	if len(raw) == 0 || raw.Kind() == 'n' {
		return nil, fmt.Errorf("%q is missing: the %s hooks belong to a %s", key, h.Name, h.Style)
	}
	var (
		parent  P
		outline struct {
			Spec *struct{} `json:"spec"`
		}
	)
	if err := cmp.Or(json.Unmarshal(raw, &parent, decoding), json.Unmarshal(raw, &outline, decoding)); err != nil {
		return nil, withoutValues(err, "/"+key)
	}

	switch object := any(&parent).(object); {
	case object.GroupVersionKind() != h.Parent && !slices.Contains(h.OtherParents, object.GroupVersionKind()):
		got := object.GroupVersionKind()
		return nil, fmt.Errorf("%q has kind %.63q in %.63q, but the %s hooks take %s in %s",
			key, got.Kind, got.GroupVersion(), h.Name, h.Parent.Kind, h.Parent.GroupVersion())
	case object.GetName() == "" || object.GetUID() == "":
		return nil, fmt.Errorf("%q needs metadata.name and metadata.uid", key)
	case object.GetNamespace() == "" && isNamespaced(h.Parent.Kind):
		return nil, fmt.Errorf("%q needs metadata.namespace", key)
	case outline.Spec == nil && !h.NoSpec && operation != Customize:
		// The API server gives every object of our parents' kinds one.
		return nil, fmt.Errorf(`%q has no "spec"`, key)
	default:
		return &parent, nil
	}
}

// withoutValues says where decoding failed, in the value at a JSON pointer. The
// decoder's own errors quote the input, which may be a private key.
func withoutValues(err error, at string) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the body is not valid JSON, or is nested too deeply, at byte %d", syntax.ByteOffset)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return errors.New("the body is not valid JSON")
	}
	pointer := jsontext.Pointer(at) + semantic.JSONPointer
	if path := slices.Collect(pointer.Tokens()); len(path) > 0 && len(path) <= 2 &&
		slices.Contains([]string{"children", "attachments", "related"}, path[0]) {
		return fmt.Errorf("the value at %.200q has the wrong type: %s", pointer, sectionForm)
	}
	return fmt.Errorf("the value at %.200q has the wrong type or format", cmp.Or(pointer, "/"))
}
