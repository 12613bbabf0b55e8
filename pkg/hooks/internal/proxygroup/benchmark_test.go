package proxygroup_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// servedName is a settled VIPService of an Ingress, as a cluster holds it.
const servedName = `{
"apiVersion": "tailsyncer.dev/v1alpha1", "kind": "VIPService",
"metadata": {
	"name": "web-%05[1]d", "uid": "00000000-0000-0000-0000-%012[1]d", "resourceVersion": "123456", "generation": 1,
	"creationTimestamp": "2026-01-01T00:00:00Z",
	"annotations": {"tailsyncer.dev/report": "{\"servedBy\":[\"edge\"]}"},
	"labels": {"group.tailsyncer.dev/edge": "", "claim.tailsyncer.dev/11111111-0000-0000-0000-%012[1]d": "", "tailsyncer.dev/binder": "tailsyncer"},
	"finalizers": ["metacontroller.io/compositecontroller-tailsyncer-vipservice"],
	"ownerReferences": [{"apiVersion": "tailsyncer.dev/v1alpha1", "kind": "Binder", "name": "tailsyncer",
		"uid": "22222222-0000-0000-0000-000000000000", "controller": true, "blockOwnerDeletion": true}],
	"managedFields": [
		{"apiVersion": "tailsyncer.dev/v1alpha1", "fieldsType": "FieldsV1", "manager": "metacontroller", "operation": "Apply", "time": "2026-01-01T00:00:00Z",
			"fieldsV1": {"f:spec": {}, "f:metadata": {"f:annotations": {"f:tailsyncer.dev/report": {}},
				"f:labels": {"f:group.tailsyncer.dev/edge": {}, "f:claim.tailsyncer.dev/11111111-0000-0000-0000-%012[1]d": {}, "f:tailsyncer.dev/binder": {}},
				"f:ownerReferences": {"k:{\"uid\":\"22222222-0000-0000-0000-000000000000\"}": {}}}}},
		{"apiVersion": "tailsyncer.dev/v1alpha1", "fieldsType": "FieldsV1", "manager": "metacontroller", "operation": "Update", "time": "2026-01-01T00:00:00Z",
			"fieldsV1": {"f:metadata": {"f:finalizers": {".": {}, "v:\"metacontroller.io/compositecontroller-tailsyncer-vipservice\"": {}}}}},
		{"apiVersion": "tailsyncer.dev/v1alpha1", "fieldsType": "FieldsV1", "manager": "metacontroller", "operation": "Update", "time": "2026-01-01T00:00:00Z",
			"subresource": "status", "fieldsV1": {"f:status": {}}}]},
"spec": {
	"phase": "Bound", "proxyGroup": "edge", "fqdn": "web-%05[1]d.example.ts.net", "operatorID": "33333333-0000-0000-0000-000000000000",
	"holder": {"kind": "Ingress", "namespace": "default", "name": "web-%05[1]d", "uid": "11111111-0000-0000-0000-%012[1]d"},
	"offer": {"hostname": "web-%05[1]d", "tags": ["tag:k8s"], "web": {"https": true, "routes": [{"mount": "/", "host": "10.96.0.10", "number": 80}]}}},
"status": {
	"observedGeneration": 1, "owner": "Ingress default/web-%05[1]d", "applied": "0123456789abcdef",
	"addresses": ["100.100.0.1", "fd7a:115c:a1e0::1"], "operatorID": "33333333-0000-0000-0000-000000000000",
	"certificate": {"state": "Issued", "notAfter": "2026-04-01T00:00:00Z"},
	"conditions": [{"type": "Ready", "status": "True", "reason": "Serving", "message": "served by ProxyGroup edge",
		"observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`

// settle gives a group of two some hostnames, and replicas that serve them all.
func (c *cluster) settle(hostnames int) {
	c.Helper()
	for i := range hostnames {
		var name unstructured.Unstructured
		c.must(name.UnmarshalJSON(fmt.Appendf(nil, servedName, i)))
		c.related.put(&name)
	}
	c.apply(webhook.Sync)
	c.apply(webhook.Sync)

	files := c.children["ConfigMap.v1"]["tailscale/edge-ingress-config"].Object["binaryData"].(map[string]any)
	for _, name := range []string{"edge-0", "edge-1"} {
		c.related.put(c.parse(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: tailscale, uid: pod}}`, name)))
		config := c.children["Secret.v1"]["tailscale/"+name+"-config"].Object["data"].(map[string]any)
		c.children["Secret.v1"]["tailscale/"+name].Object["data"] = map[string]any{
			"pod_uid": []byte("pod"), "device_id": []byte(name), "device_fqdn": []byte(name + ".example.ts.net."),
			"_current-profile": []byte("profile-1"), "profile-1": config["cap-106.hujson"], "_serve_1": files["serve-config.json"],
		}
	}
}

func TestStatusDoesNotChangeWithTheHostnames(t *testing.T) {
	var statuses [2]string
	for hostnames := range statuses {
		c := newCluster(t, settings.StockAPIGroup)
		c.settle(hostnames)
		got := c.apply(webhook.Sync)
		text, _ := json.Marshal(got.Status)
		if statuses[hostnames] = string(text); got.ready().Status != "True" {
			t.Errorf("the group is not ready: %s", text)
		}
	}
	if statuses[0] != statuses[1] {
		t.Errorf("it changed from\n%s to\n%s", statuses[0], statuses[1])
	}
}

func BenchmarkSync(b *testing.B) {
	for _, hostnames := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(hostnames), func(b *testing.B) {
			c := newCluster(b, settings.StockAPIGroup)
			c.settle(hostnames)
			request := c.request(webhook.Sync)
			c.children, c.related = nil, nil // Or the garbage collector would be timed scanning them.
			b.SetBytes(int64(len(request)))
			b.ReportAllocs()
			for b.Loop() {
				_, err := c.controller.Call(b.Context(), webhook.Sync, request)
				c.must(err)
			}
		})
	}
}
