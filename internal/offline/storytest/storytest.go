// Package storytest gives tests hook requests of full size: those that the offline
// cluster sends while the objects of story.yaml are created, served and deleted.
package storytest

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

//go:embed story.yaml
var story []byte

// Call is one request. Tests share the body, and must not change it.
type Call struct {
	Controller string
	Operation  webhook.Operation
	Body       []byte
	// settled says that every object was being served when the request was sent.
	settled bool
}

var played = sync.OnceValues(func() ([]Call, error) { return play(context.Background()) })

// Calls returns every request of the story, in order.
func Calls(tb testing.TB) []Call {
	tb.Helper()
	calls, err := played()
	if err != nil {
		tb.Fatal(err)
	}
	return calls
}

// Fullest returns the largest request to each hook, by <controller>-<operation>.
// All but those to finalize show a cluster that has settled.
func Fullest(tb testing.TB) map[string][]byte {
	tb.Helper()
	fullest := map[string][]byte{}
	for _, call := range Calls(tb) {
		name := call.Controller + "-" + string(call.Operation)
		if (call.settled || call.Operation == webhook.Finalize) && len(call.Body) > len(fullest[name]) {
			fullest[name] = call.Body
		}
	}
	return fullest
}

func play(ctx context.Context) (calls []Call, _ error) {
	settled := false
	cluster, err := engine.New(engine.Options{Tap: func(route string, operation webhook.Operation, body []byte) {
		calls = append(calls, Call{kinds.Route(route), operation, body, settled})
	}})
	if err != nil {
		return nil, err
	}
	keys, err := apply(cluster.Server())
	if err != nil {
		return nil, err
	}
	if err := cluster.Advance(ctx, time.Minute); err != nil {
		return nil, err
	}

	// After a restart, Metacontroller asks about every parent again.
	settled = true
	if err := cluster.Start(); err != nil {
		return nil, err
	}
	if err := cluster.Settle(ctx); err != nil {
		return nil, err
	}
	settled = false

	for _, key := range slices.Backward(keys) {
		if err := cluster.Server().Delete(key, metav1.DeleteOptions{}); err != nil {
			return nil, err
		}
		if err := cluster.Advance(ctx, 5*time.Second); err != nil {
			return nil, err
		}
	}
	return calls, nil
}

func apply(server *apiserver.Server) (keys []apiserver.Key, _ error) {
	for document := range bytes.SplitSeq(story, []byte("\n---\n")) {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal(document, &object.Object); err != nil {
			return nil, fmt.Errorf("story.yaml: %w", err)
		}
		resource := server.ResourceOf(object.GetAPIVersion(), object.GetKind())
		if resource.Namespaced {
			object.SetNamespace(metav1.NamespaceDefault)
		}
		key := resource.Key(object.GetNamespace(), object.GetName())
		if _, err := server.Apply(key, "story", object.Object); err != nil {
			return nil, fmt.Errorf("story.yaml: %w", err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}
