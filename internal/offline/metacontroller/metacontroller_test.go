package metacontroller_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/metacontroller"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	hooks = `
  hooks:
    customize: {webhook: {url: "https://hooks/v1/test/customize"}}
    sync: {webhook: {url: "https://hooks/v1/test/sync"}}
    finalize: {webhook: {url: "https://hooks/v1/test/finalize"}}`
	composite = `
kind: CompositeController
metadata: {name: test}
spec:
  generateSelector: true
  resyncPeriodSeconds: 60
  parentResource: {apiVersion: apps/v1, resource: statefulsets, ignoreStatusChanges: true}
  childResources: [{apiVersion: v1, resource: secrets, updateStrategy: {method: InPlace}}]` + hooks
	decorator = `
kind: DecoratorController
metadata: {name: test}
spec:
  resources: [{apiVersion: v1, resource: services, annotationSelector: {matchAnnotations: {selected: "yes"}}}]
  attachments: [{apiVersion: v1, resource: secrets, updateStrategy: {method: InPlace}}]` + hooks

	parentSpec = "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}}}"
	secret     = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "child"}}`
)

type fixture struct {
	*testing.T
	*metacontroller.Metacontroller
	server  *apiserver.Server
	now     time.Time
	answers map[webhook.Operation]string
	calls   []webhook.Operation
	request map[string]any
}

func start(t *testing.T, text string) *fixture {
	f := &fixture{T: t, answers: map[webhook.Operation]string{
		webhook.Customize: `{"relatedResources": [{"apiVersion": "v1", "resource": "configmaps",
			"labelSelector": {"matchLabels": {"watched": "yes"}}}]}`,
		webhook.Sync:     `{"children": [` + secret + `]}`,
		webhook.Finalize: `{}`,
	}}
	now := func() time.Time { return f.now }
	f.server = apiserver.New("test", now, nil)
	f.apply("Namespace", "default", "{}")
	manifest, err := metacontroller.ParseManifest([]byte(text))
	f.must(err)
	f.Metacontroller, err = metacontroller.Start(metacontroller.Options{
		Server: f.server, Manifests: []*metacontroller.Manifest{manifest}, Now: now,
		Call: func(_ context.Context, _ string, operation webhook.Operation, body []byte) ([]byte, error) {
			f.calls, f.request = append(f.calls, operation), nil
			return []byte(f.answers[operation]), json.Unmarshal(body, &f.request)
		},
	})
	f.must(err)
	f.server.Watch(f.Observe)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) key(kind, name string) apiserver.Key {
	if kind == "StatefulSet" {
		return apiserver.StatefulSets.Key("default", name)
	}
	return f.server.ResourceOf("v1", kind).Key("default", name)
}

func (f *fixture) apply(kind, name, text string) *apiserver.Object {
	f.Helper()
	var fields apiserver.Fields
	f.must(yaml.Unmarshal([]byte(text), &fields))
	object, err := f.server.Apply(f.key(kind, name), "user", fields)
	f.must(err)
	return object
}

func (f *fixture) settle() {
	for f.Waiting(f.Context()) > 0 {
		sync := f.Begin(f.Context(), 0)
		sync.Call(f.Context())
		sync.Finish()
	}
}

// expect settles, and checks the calls since it last did.
func (f *fixture) expect(cause, want string) {
	f.Helper()
	f.settle()
	if got := strings.Trim(fmt.Sprint(f.calls), "[]"); got != want {
		f.Errorf("after %s the calls were %q, want %q", cause, got, want)
	}
	f.calls = nil
}

func (f *fixture) child() *apiserver.Object { return f.server.Get(f.key("Secret", "child")) }

func (f *fixture) skip(duration time.Duration) {
	f.now = f.now.Add(duration)
	f.FireTimers()
}

func TestAParentIsSyncedOnlyForCause(t *testing.T) {
	f := start(t, composite)
	f.apply("StatefulSet", "parent", parentSpec)
	f.expect("creation, and the new child", "customize sync sync")
	f.apply("ConfigMap", "a", "{}")
	f.expect("an unrelated object", "")
	f.apply("ConfigMap", "a", "metadata: {labels: {watched: 'yes'}}")
	f.expect("a related object", "sync")
	f.apply("ConfigMap", "a", "{}")
	f.expect("one that is related no more", "sync")
	f.apply("StatefulSet", "parent", "{metadata: {annotations: {a: b}}, "+parentSpec+"}")
	f.expect("an annotation", "sync")
	f.apply("StatefulSet", "parent", strings.Replace(parentSpec, "{", "{replicas: 2, ", 1))
	f.expect("a new generation, and its status", "customize sync")

	f.answers[webhook.Sync] = `{"children": [` + secret + `], "resyncAfterSeconds": 5}`
	f.skip(59 * time.Second)
	f.expect("less than the period", "")
	f.skip(time.Second)
	f.expect("the period", "sync")
	f.skip(5 * time.Second)
	f.expect("the delay that the hook asked for", "sync")
}

func TestALaggingCacheShowsOldObjects(t *testing.T) {
	f := start(t, composite)
	f.Lag(t.Context(), f.key("Secret", "").Resource)
	f.apply("StatefulSet", "parent", parentSpec)
	f.settle()
	f.Resync()
	f.settle()
	if got := fmt.Sprint(f.request["children"]); f.child() == nil || got != "map[Secret.v1:map[]]" {
		t.Errorf("the hook saw %s, want none of the child that exists", got)
	}
	f.CatchUp()
	f.settle()
	if got := fmt.Sprint(f.request["children"]); !strings.Contains(got, "default/child") {
		t.Errorf("the hook saw %s, want the child", got)
	}
}

func TestChildrenKeepWhatOthersWrote(t *testing.T) {
	f := start(t, composite)
	f.answers[webhook.Sync] = `{"children": [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "child", "labels": {"ours": "x"}}}]}`
	f.apply("StatefulSet", "parent", parentSpec)
	f.settle()
	f.answers[webhook.Sync] = `{"children": [` + secret + `]}`
	f.apply("Secret", "child", "data: {theirs: eA==}")
	f.settle()
	if child := f.child(); child.Labels["ours"] != "" || child.Field("data", "theirs") == nil {
		t.Errorf("the child is %s", child.JSON())
	}
}

func TestACompositeAdoptsAndReleases(t *testing.T) {
	f := start(t, composite)
	parent := f.apply("StatefulSet", "parent", parentSpec)
	orphan := f.apply("Secret", "orphan", "metadata: {labels: {controller-uid: "+string(parent.UID)+"}}")
	f.settle()
	if f.server.Get(orphan.Key()) != nil {
		t.Error("a matching orphan that the hook does not want was not adopted and deleted")
	}

	f.answers[webhook.Sync] = `{}`
	draft := f.child().Draft()
	draft.Labels = nil
	_, err := f.server.Update(draft)
	f.must(err)
	f.settle()
	if child := f.child(); child == nil || child.Controller() != nil {
		t.Error("a child that no longer matches was not released")
	}
}

func TestChildrenAreLeftToTheGarbageCollector(t *testing.T) {
	for policy, managed := range map[metav1.DeletionPropagation]bool{
		metav1.DeletePropagationBackground: true, metav1.DeletePropagationForeground: false, metav1.DeletePropagationOrphan: false,
	} {
		f := start(t, composite)
		parent := f.apply("StatefulSet", "parent", parentSpec)
		f.settle()
		f.must(f.server.Delete(parent.Key(), metav1.DeleteOptions{PropagationPolicy: &policy}))
		f.settle()
		if (f.child() == nil) != managed || !f.server.Get(parent.Key()).HasFinalizer("metacontroller.io/compositecontroller-test") {
			t.Errorf("%s: child deleted: %t, want %t, with the finalizer kept", policy, f.child() == nil, managed)
		}
	}
}

func TestADecoratorFinalizesWhatItNoLongerSelects(t *testing.T) {
	f := start(t, decorator)
	const spec = "spec: {ports: [{port: 80}]}"
	f.answers[webhook.Sync] = `{"attachments": [` + secret + `], "annotations": {"note": "x"}}`
	f.answers[webhook.Finalize] = `{"finalized": true, "annotations": {"note": null}}`
	key := f.apply("Service", "parent", spec).Key()
	f.expect("an unselected Service", "customize")
	f.apply("Service", "parent", "{metadata: {annotations: {selected: 'yes'}}, "+spec+"}")
	f.expect("selection, which leaves the rules cached", "sync sync")
	if parent := f.server.Get(key); f.child() == nil || parent.Annotations["note"] != "x" || len(parent.Finalizers) != 1 {
		t.Errorf("the parent is %s", parent.JSON())
	}
	f.apply("Service", "parent", spec)
	f.expect("deselection", "finalize")
	if parent := f.server.Get(key); f.child() != nil || len(parent.Annotations)+len(parent.Finalizers) != 0 {
		t.Errorf("the parent is %s", parent.JSON())
	}
}

func TestAFailingSyncBacksOffAndRecovers(t *testing.T) {
	f := start(t, composite)
	f.answers[webhook.Sync] = `{"stray": 1}`
	f.apply("StatefulSet", "parent", parentSpec)
	f.settle()
	if failures := f.Failures(); len(failures) != 1 || !strings.Contains(failures[0].Error(), "stray") {
		t.Fatalf("the failures are %v", failures)
	}
	f.answers[webhook.Sync] = `{}`
	f.skip(f.NextTimer(f.now.Add(time.Second)).Sub(f.now))
	f.settle()
	if failures := f.Failures(); failures != nil {
		t.Errorf("the failures are still %v", failures)
	}
}
