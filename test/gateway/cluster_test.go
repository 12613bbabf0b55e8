package gateway

import (
	"os"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func example(t *testing.T) string { return read(t, "../../manifests/recipes/gateway.yaml") }

type cluster struct {
	*testing.T
	*engine.Engine
	// syncs counts the calls of each controller's sync hook.
	syncs map[string]int
}

// newCluster returns one that serves the example.
func newCluster(t *testing.T) cluster {
	t.Helper()
	api, err := gatewaycrds.Offline()
	if err != nil {
		skip.Test(t, err)
	}
	c := cluster{T: t, syncs: map[string]int{}}
	c.Engine, err = engine.New(engine.Options{GatewayAPI: api, Tap: func(route string, operation webhook.Operation, _ []byte) {
		if operation == webhook.Sync {
			c.syncs[route]++
		}
	}})
	c.must(err)
	c.apply(example(t))
	c.must(c.Advance(t.Context(), time.Minute))
	return c
}

func (c cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c cluster) key(kind *kinds.Kind, name string) apiserver.Key {
	return c.Server().ResourceOf(kind.GroupVersion.String(), kind.Name).Key("default", name)
}

func (c cluster) apply(documents string) {
	c.Helper()
	for document := range strings.SplitSeq(documents, "\n---\n") {
		var object unstructured.Unstructured
		c.must(yaml.Unmarshal([]byte(document), &object))
		key := c.key(kinds.Find(object.GetKind()), object.GetName())
		object.SetNamespace(key.Namespace)
		_, err := c.Server().Apply(key, "test", object.Object)
		c.must(err)
	}
	c.must(c.Settle(c.Context()))
}

func expectText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}
