// Package webhooktest calls a controller as Metacontroller would, for tests and benchmarks.
package webhooktest

import (
	"encoding/json"
	"flag"
	"path"
	"testing"

	"pgregory.net/rapid"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Object is a Kubernetes object with its TypeMeta set.
type Object interface {
	metav1.Object
	GroupVersionKind() schema.GroupVersionKind
}

// Request is what a hook is shown.
type Request struct {
	Parent   Object
	Children []Object
	Related  []Object
	// Finalizing marks a request to finalize. Call sets it.
	Finalizing bool
}

// Body returns the request in the style of the controller that has such parents.
func (r Request) Body(tb testing.TB) []byte {
	tb.Helper()
	v2 := map[string]string{"version": "v2"}
	childrenKey := "children"
	if kinds.Find(r.Parent.GroupVersionKind().Kind).Controllers[0].Style == kinds.Decorator {
		childrenKey = "attachments"
	}
	body, err := json.Marshal(map[string]any{
		"controller": map[string]any{"spec": map[string]any{"hooks": map[string]any{"customize": v2, "sync": v2, "finalize": v2}}},
		"parent":     r.Parent,
		"object":     r.Parent,
		childrenKey:  byKind(r.Children),
		"related":    byKind(r.Related),
		"finalizing": r.Finalizing,
	})
	if err != nil {
		tb.Fatal(err)
	}
	return body
}

func byKind(objects []Object) map[string]map[string]Object {
	sets := map[string]map[string]Object{}
	for _, object := range objects {
		kind := object.GroupVersionKind()
		key := kind.Kind + "." + kind.GroupVersion().String()
		if sets[key] == nil {
			sets[key] = map[string]Object{}
		}
		sets[key][path.Join(object.GetNamespace(), object.GetName())] = object
	}
	return sets
}

// Response is a hook's answer, with a status of type S and children of type C.
type Response[S, C any] struct {
	Status             *S
	Children           []*C
	Attachments        []*C
	Annotations        map[string]*string
	ResyncAfterSeconds float64
	Finalized          bool
}

// Call calls a hook and decodes its answer.
func Call[S, C any](tb testing.TB, controller webhook.Controller, operation webhook.Operation, request Request) Response[S, C] {
	tb.Helper()
	request.Finalizing = operation == webhook.Finalize
	body, err := controller.Call(tb.Context(), operation, request.Body(tb))
	if err != nil {
		tb.Fatal(err)
	}
	var response Response[S, C]
	if err := json.Unmarshal(body, &response); err != nil {
		tb.Fatal(err)
	}
	return response
}

// Check is rapid.Check with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
