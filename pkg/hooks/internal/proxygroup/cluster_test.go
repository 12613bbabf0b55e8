package proxygroup_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxygroup"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

var now = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// objects are keyed as in a request: by kind and version, then by namespace and name.
type objects map[string]map[string]*unstructured.Unstructured

func (o objects) put(object *unstructured.Unstructured) {
	kind, name := object.GetKind()+"."+object.GetAPIVersion(), object.GetName()
	if object.GetNamespace() != "" {
		name = object.GetNamespace() + "/" + name
	}
	if o[kind] == nil {
		o[kind] = map[string]*unstructured.Unstructured{}
	}
	o[kind][name] = object
}

// cluster holds what Metacontroller would send about one group. It is for the
// states that a scenario cannot reach.
type cluster struct {
	testing.TB
	controller        webhook.Controller
	tailnet           *embedded.Tailnet
	group             tailscale.ProxyGroup
	children, related objects
	childResources    []map[string]string
}

type answer struct {
	Status    tailscale.ProxyGroupStatus
	Children  []*unstructured.Unstructured
	Finalized bool
}

func newCluster(tb testing.TB, apiGroup string) *cluster {
	tb.Helper()
	c := &cluster{TB: tb, tailnet: embedded.New(embedded.Options{}), children: objects{}, related: objects{}}
	options := settings.Default()
	options.APIGroup = apiGroup
	clock := func() time.Time { return now }
	directory, err := tailnets.NewDirectory(tailnets.Options{Settings: options, Client: c.tailnet.ClientOptions()}, clock)
	if err != nil {
		tb.Fatal(err)
	}
	c.controller = proxygroup.New(options, directory, clock, zerolog.Nop())
	c.group.TypeMeta = webhook.TypeMeta(tailscale.GroupVersion(apiGroup), "ProxyGroup")
	c.group.ObjectMeta = metav1.ObjectMeta{Name: "edge", UID: "group-uid"}
	c.group.Spec.Type = tailscale.TypeIngress
	return c
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) parse(text string) *unstructured.Unstructured {
	c.Helper()
	var object unstructured.Unstructured
	c.must(yaml.Unmarshal([]byte(text), &object))
	return &object
}

func (c *cluster) request(operation webhook.Operation) []byte {
	c.Helper()
	hooks := map[webhook.Operation]any{operation: map[string]string{"version": "v2"}}
	body, err := json.Marshal(map[string]any{
		"controller": map[string]any{"spec": map[string]any{"hooks": hooks, "childResources": c.childResources}},
		"finalizing": operation == webhook.Finalize,
		"parent":     c.group, "children": c.children, "related": c.related,
	})
	c.must(err)
	return body
}

func (c *cluster) call(operation webhook.Operation, into any) {
	c.Helper()
	body, err := c.controller.Call(c.Context(), operation, c.request(operation))
	c.must(err)
	c.must(json.Unmarshal(body, into))
}

// apply calls a hook, and makes its answer the observed state.
func (c *cluster) apply(operation webhook.Operation) answer {
	c.Helper()
	var got answer
	c.call(operation, &got)
	c.group.Status, c.children = got.Status, objects{}
	for _, child := range got.Children {
		c.children.put(child)
	}
	return got
}

// logIn gives the first replica a device, and has the group record it.
func (c *cluster) logIn() answer {
	c.Helper()
	device := c.tailnet.AddDevice(embedded.Device{Hostname: "edge-0", Tags: []string{"tag:k8s"}})
	c.apply(webhook.Sync)
	c.children["Secret.v1"]["tailscale/edge-0"].Object["data"] = map[string]any{"device_id": []byte(device.NodeID)}
	return c.apply(webhook.Sync)
}

func (a answer) ready() *metav1.Condition {
	return meta.FindStatusCondition(a.Status.Conditions, "Ready")
}

// onlyReports is true if the one child is the group's NameList for the Binder, which every group sends.
func (a answer) onlyReports() bool {
	return len(a.Children) == 1 && a.Children[0].GetKind() == "NameList"
}
