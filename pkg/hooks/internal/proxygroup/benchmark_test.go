package proxygroup_test

import (
	"encoding/json"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// served returns a registered name with one route.
func served(hostname string, certificate v1alpha1.CertificateState) ingressconfig.Name {
	return ingressconfig.Name{
		Hostname: hostname, FQDN: hostname + ".example.ts.net", Registered: true, Bound: true,
		Certificate: certificate, Advertise: certificate == v1alpha1.CertificateIssued,
		Web: &v1alpha1.Web{HTTPS: true, Routes: []v1alpha1.Route{{Mount: "/", Host: "10.96.0.10", Number: 80}}},
	}
}

func nameList(shard string, listed ...ingressconfig.Name) *v1alpha1.NameList {
	return &v1alpha1.NameList{
		TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "NameList"),
		ObjectMeta: metav1.ObjectMeta{Name: names.ListForGroup(shard, "edge")},
		Body:       v1alpha1.Pack(ingressconfig.List{Shard: shard, Names: listed}),
	}
}

// lists returns the NameLists in which the Shards tell a group of some settled hostnames.
func lists(hostnames int) (all []*v1alpha1.NameList) {
	byShard := map[string][]ingressconfig.Name{}
	for i := range hostnames {
		hostname := fmt.Sprintf("web-%05d", i)
		shard := names.ShardOf(hostname)
		byShard[shard] = append(byShard[shard], served(hostname, v1alpha1.CertificateIssued))
	}
	for shard, listed := range byShard {
		all = append(all, nameList(shard, listed...))
	}
	return all
}

// settle gives a group of two some hostnames, and replicas that serve them all.
func (c *cluster) settle(hostnames int) {
	c.Helper()
	for _, list := range lists(hostnames) {
		c.related.put(c.parse(v1alpha1.Pack(list)))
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
	for _, hostnames := range []int{100, 1000, 5000} {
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
