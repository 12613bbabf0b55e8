package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
)

// Operation is one of a controller's hooks.
type Operation string

// The hooks.
const (
	Customize Operation = "customize"
	Sync      Operation = "sync"
	Finalize  Operation = "finalize"
)

// Known reports whether Metacontroller has such a hook.
func (o Operation) Known() bool { return o == Customize || o == Sync || o == Finalize }

// Style is the kind of Metacontroller controller that calls the hooks.
type Style = kinds.Style

// The styles.
const (
	Composite = kinds.Composite
	Decorator = kinds.Decorator
)

// ErrBadRequest marks a request that cannot be understood. The error's text
// names the cause and quotes nothing of the request's objects but their kinds and names.
var ErrBadRequest = errors.New("bad request")

// Controller answers the calls of one Metacontroller controller.
type Controller interface {
	// Route is the controller's segment in /v1/<route>/<operation>.
	Route() string
	// Call turns a request body into a response body.
	Call(ctx context.Context, operation Operation, body []byte) ([]byte, error)
}

// Hooks is a Controller made of typed functions. P must be a Kubernetes object.
type Hooks[P, C, R any] struct {
	Name   string
	Style  Style
	Parent schema.GroupVersionKind
	// OtherParents are the further kinds of a decorator, which must be namespaced if Parent is.
	OtherParents []schema.GroupVersionKind

	// NoSpec says that the parents are of kinds that have no spec.
	NoSpec bool
	// Needs is a child resource that the manifest must list. A manifest from an earlier release does not, and is refused.
	Needs schema.GroupVersionResource
	// Check, if set, refuses a sync that the hook cannot answer safely.
	Check func(*Request[P, C, R]) error
	// Customize is optional.
	Customize func(parent *P) []Rule
	Sync      func(context.Context, *Request[P, C, R]) Response
	// Finalize is optional, for a controller whose manifest has no such hook.
	Finalize func(context.Context, *Request[P, C, R]) Response
}

// Route implements Controller.
func (h Hooks[P, C, R]) Route() string { return h.Name }

// Call implements Controller.
func (h Hooks[P, C, R]) Call(ctx context.Context, operation Operation, body []byte) ([]byte, error) {
	request, err := h.decode(operation, body)
	if err == nil && operation != Customize && h.Check != nil {
		err = h.Check(request)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadRequest, err)
	}
	return json.Marshal(h.answer(ctx, operation, request))
}

func (h Hooks[P, C, R]) answer(ctx context.Context, operation Operation, request *Request[P, C, R]) any {
	switch {
	case operation == Customize && h.Customize == nil:
		return customizeWire(nil)
	case operation == Customize:
		return customizeWire(h.Customize(request.Parent))
	case operation == Finalize && h.Finalize != nil:
		return h.Finalize(ctx, request).wire(h.Style)
	default:
		response := h.Sync(ctx, request)
		response.Finalized = operation == Finalize
		return response.wire(h.Style)
	}
}

// object is what every parent type has by embedding TypeMeta and ObjectMeta.
type object interface {
	metav1.Object
	GroupVersionKind() schema.GroupVersionKind
}
