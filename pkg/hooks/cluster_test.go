package hooks_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
)

// cluster is the offline engine, for tests that a scenario cannot express.
type cluster struct {
	*engine.Engine
	t *testing.T
}

func newCluster(t *testing.T) cluster {
	t.Helper()
	running, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := cluster{running, t}
	c.apply(`{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: tailscale}, spec: {controller: ` +
		`tailscale.com/ts-ingress}}`)
	return c
}

// tryApply applies a manifest, formatted as by Sprintf.
func (c cluster) tryApply(format string, arguments ...any) (apiserver.Key, error) {
	var object unstructured.Unstructured
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, arguments...), &object.Object); err != nil {
		return apiserver.Key{}, err
	}
	key := c.Server().ResourceOf(object.GetAPIVersion(), object.GetKind()).Key(object.GetNamespace(), object.GetName())
	_, err := c.Server().Apply(key, "test", object.Object)
	return key, err
}

func (c cluster) apply(format string, arguments ...any) apiserver.Key {
	c.t.Helper()
	key, err := c.tryApply(format, arguments...)
	if err != nil {
		c.t.Fatal(err)
	}
	return key
}

func (c cluster) remove(key apiserver.Key) {
	c.t.Helper()
	if err := c.Server().Delete(key, metav1.DeleteOptions{}); err != nil {
		c.t.Fatal(err)
	}
	c.pass(5 * time.Second)
}

func (c cluster) pass(duration time.Duration) {
	c.t.Helper()
	if err := c.Advance(c.t.Context(), duration); err != nil {
		c.t.Fatal(err)
	}
}

// all returns every object of the cluster.
func (c cluster) all() (objects []*apiserver.Object) {
	for _, resource := range c.Server().Resources() {
		objects = append(objects, c.Server().Find(resource.Any())...)
	}
	return objects
}

// report returns all that an object says about itself, as text.
func (c cluster) report(key apiserver.Key) string {
	object := c.Server().Get(key)
	return fmt.Sprint(object.Field("status"), object.Annotations["tailsyncer.dev/status"])
}

// list returns the objects of a kind in their Go type.
func list[T any](c cluster, apiVersion, kind string) (objects []*T) {
	c.t.Helper()
	for _, object := range c.Server().Find(c.Server().ResourceOf(apiVersion, kind).Any()) {
		typed := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Fields(), typed); err != nil {
			c.t.Fatal(err)
		}
		objects = append(objects, typed)
	}
	return objects
}
