package proxygroup_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const monitoredClass = `
apiVersion: %s/v1alpha1
kind: ProxyClass
metadata: {name: watched}
spec: {metrics: {enable: true, serviceMonitor: {enable: true, labels: {release: prometheus, ts_prom_job: mine}}}}
status: {conditions: [{type: ProxyClassReady, status: "True"}]}`

func TestServiceMonitorUnderEitherAPIGroup(t *testing.T) {
	for _, apiGroup := range []string{settings.StockAPIGroup, settings.OwnAPIGroup} {
		c := newCluster(t, apiGroup)
		c.group.Spec.ProxyClass = "watched"
		c.related.put(c.parse(fmt.Sprintf(monitoredClass, apiGroup)))
		c.childResources = []map[string]string{
			{"apiVersion": "monitoring.coreos.com/v1", "resource": "servicemonitors"},
			{"apiVersion": "tailsyncer.dev/v1alpha1", "resource": "namelists"},
		}
		c.apply(webhook.Sync)

		want := c.parse(`
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: edge-metrics
  namespace: tailscale
  labels:
    release: prometheus
    <<: &labels
      tailscale.com/managed: "true"
      tailscale.com/metrics-target: edge
      ts_prom_job: ts_proxygroup_edge
      ts_proxy_parent_name: edge
      ts_proxy_type: proxygroup
spec:
  selector: {matchLabels: *labels}
  endpoints: [{port: metrics}]
  jobLabel: ts_prom_job
  targetLabels: [ts_proxy_parent_name, ts_proxy_type]`)
		if diff := cmp.Diff(want, c.children["ServiceMonitor.monitoring.coreos.com/v1"]["tailscale/edge-metrics"]); diff != "" {
			t.Errorf("%s: %s", apiGroup, diff)
		}
	}
}

func TestARefusalKeepsEveryChildButClaimsNoState(t *testing.T) {
	c := newCluster(t, settings.StockAPIGroup)
	want := objects{}
	for _, child := range c.logIn().Children {
		want.put(child.DeepCopy())
	}
	c.children["Secret.v1"]["tailscale/edge-0"].Object["data"] = map[string]any{"_machinekey": []byte("private")}
	c.children["ConfigMap.v1"]["tailscale/edge-ingress-config"].SetResourceVersion("7")
	c.children.put(c.parse(`{apiVersion: v1, kind: ConfigMap, metadata: {name: copy, namespace: tenant}}`))
	want.put(c.parse(`{apiVersion: v1, kind: ConfigMap,
		metadata: {name: copy, namespace: tenant, labels: {tailsyncer.dev/give-back: "true"}}}`))

	c.group.Spec.Replicas = new(int32(1 << 30))
	got := c.apply(webhook.Sync)
	if diff := cmp.Diff(want, c.children); diff != "" {
		t.Error(diff)
	}
	if got.ready().Reason != reasons.GroupInvalid || len(got.Status.Identities) != 1 {
		t.Errorf("the status is %+v", got.Status)
	}
}

func TestAGroupOfTheStockOperatorIsLeftAlone(t *testing.T) {
	c := newCluster(t, settings.StockAPIGroup)
	c.group.Finalizers = []string{"tailscale.com/finalizer"}
	c.group.Status.Devices = []tailscale.Device{{Hostname: "edge-0"}}
	got := c.apply(webhook.Sync)
	if !got.onlyReports() || c.tailnet.Calls() > 0 || len(got.Status.Devices) != 1 || got.ready().Reason != reasons.NotTakenOver {
		t.Errorf("got %+v after %d calls", got, c.tailnet.Calls())
	}
}

func TestAnotherGroupsObjectIsACollision(t *testing.T) {
	c := newCluster(t, settings.OwnAPIGroup)
	c.related.put(c.parse(`
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: edge
  namespace: tailscale
  ownerReferences: [{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, name: edge, uid: other, controller: true}]`))
	if got := c.apply(webhook.Sync); !got.onlyReports() || c.tailnet.Calls() > 0 || got.ready().Reason != reasons.NameCollision {
		t.Errorf("got %+v after %d calls", got, c.tailnet.Calls())
	}

	c.related.put(c.parse(`{apiVersion: v1, kind: Pod, metadata: {name: edge-0, namespace: tailscale}}`))
	c.group.DeletionTimestamp = new(metav1.NewTime(now))
	if !c.apply(webhook.Finalize).Finalized {
		t.Error("its deletion waits for the other group's Pod")
	}
}

func TestOrphanedPodsKeepTheirDevices(t *testing.T) {
	c := newCluster(t, settings.StockAPIGroup)
	c.logIn()
	c.group.DeletionTimestamp, c.group.Finalizers = new(metav1.NewTime(now)), []string{metav1.FinalizerOrphanDependents}
	if got := c.apply(webhook.Finalize); !got.Finalized || len(c.tailnet.Devices()) != 1 {
		t.Errorf("got %+v, and devices %v", got, c.tailnet.Devices())
	}
}

func TestAPodOnADeadNodeHoldsDeletionUpForTwoMinutes(t *testing.T) {
	for overdue, finalized := range map[time.Duration]bool{time.Minute: false, 2 * time.Minute: true} {
		c := newCluster(t, settings.StockAPIGroup)
		c.logIn()
		pod := c.parse(`{apiVersion: v1, kind: Pod, metadata: {name: edge-0, namespace: tailscale}}`)
		pod.SetDeletionTimestamp(new(metav1.NewTime(now.Add(-overdue))))
		c.related.put(pod)
		c.group.DeletionTimestamp = new(metav1.NewTime(now))
		c.apply(webhook.Finalize)
		if got := c.apply(webhook.Finalize); got.Finalized != finalized || (len(c.tailnet.Devices()) == 0) != finalized {
			t.Errorf("%s overdue: finalized is %t, with devices %v", overdue, got.Finalized, c.tailnet.Devices())
		}
	}
}

func TestRulesStayInTheNamespaceAndOffWhatGrowsWithHostnames(t *testing.T) {
	clusterScoped := map[string]bool{"vipservices": true, "namelists": true, "egressroutes": true, "proxyclasses": true}
	types := []tailscale.GroupType{tailscale.TypeIngress, tailscale.TypeEgress, tailscale.TypeKubeAPIServer, tailscale.TypePeerRelay}
	for _, groupType := range types {
		c := newCluster(t, settings.StockAPIGroup)
		c.group.Spec = tailscale.ProxyGroupSpec{Type: groupType, Replicas: new(int32(1 << 30)), ProxyClass: "some"}
		var got struct{ RelatedResources []webhook.Rule }
		c.call(webhook.Customize, &got)

		for _, rule := range got.RelatedResources {
			if (rule.Namespace == "") != clusterScoped[rule.Resource] {
				t.Errorf("%s has the rule %+v", groupType, rule)
			}
		}
		const ofAGroup = "tailscale.com/managed=true,tailscale.com/parent-resource-type=proxygroup,"
		for secret, want := range map[string]bool{
			"": true,
			ofAGroup + "tailscale.com/parent-resource=edge":                           true,
			ofAGroup + "tailscale.com/parent-resource=edge,controller-uid=older":      true,
			ofAGroup + "tailscale.com/parent-resource=edge,controller-uid=group-uid":  false,
			ofAGroup + "tailscale.com/parent-resource=other,controller-uid=other-uid": false,
			"tailscale.com/managed=true,tailscale.com/secret-type=certs":              false,
			"owner=helm": false,
		} {
			secretLabels, err := labels.ConvertSelectorToLabelsMap(secret)
			c.must(err)
			watched := slices.ContainsFunc(got.RelatedResources, func(rule webhook.Rule) bool {
				selector, err := metav1.LabelSelectorAsSelector(rule.Selector)
				c.must(err)
				return rule.Resource == "secrets" && len(rule.Names) == 0 && (rule.Selector == nil || selector.Matches(secretLabels))
			})
			if watched != want {
				t.Errorf("%s watches a Secret labelled %q: %t", groupType, secret, watched)
			}
		}
	}
}

// The kubelet refreshes the config within a second, which can be before the Role is in force.
func TestACertificateIsAskedForOnlyOnceItCanBeStored(t *testing.T) {
	c := newCluster(t, settings.StockAPIGroup)
	c.logIn()
	c.related.put(c.parse(v1alpha1.Pack(nameList(names.ShardOf("web"), served("web", v1alpha1.CertificatePending)))))
	for sync, want := range []bool{false, true} {
		c.apply(webhook.Sync)
		config := c.serveConfig(c.children)
		if asks := strings.Contains(config, "web.example.ts.net:443"); asks != want {
			t.Errorf("sync %d gives the serve config %s", sync, config)
		}
	}
}

// A list that is missing may be yet to reach the cache. Only one that leaves a name out takes it away.
func TestAGroupWithAMissingListChangesNothing(t *testing.T) {
	c := newCluster(t, settings.StockAPIGroup)
	c.settle(8)
	sync := func() objects {
		var got answer
		c.call(webhook.Sync, &got)
		wanted := objects{}
		for _, child := range got.Children {
			wanted.put(child)
		}
		return wanted
	}
	settled := sync()
	if !strings.Contains(c.serveConfig(settled), "web-00000") {
		t.Fatal("the group does not serve web-00000")
	}

	shard, lists := names.ShardOf("web-00000"), c.related["NameList.tailsyncer.dev/v1alpha1"]
	delete(lists, names.ListForGroup(shard, "edge"))
	if diff := cmp.Diff(settled, sync()); diff != "" {
		t.Errorf("without one list:\n%s", diff)
	}
	others := maps.Clone(lists)
	clear(lists)
	if diff := cmp.Diff(settled, sync()); diff != "" {
		t.Errorf("without any list:\n%s", diff)
	}

	maps.Copy(lists, others)
	c.related.put(c.parse(v1alpha1.Pack(nameList(shard))))
	if config := c.serveConfig(sync()); strings.Contains(config, "web-00000") || !strings.Contains(config, "web-00001") {
		t.Errorf("an empty list gives the serve config %s", config)
	}
}

func (c *cluster) serveConfig(children objects) string {
	c.Helper()
	shared := children["ConfigMap.v1"]["tailscale/edge-ingress-config"]
	file, _, _ := unstructured.NestedString(shared.Object, "binaryData", "serve-config.json")
	config, err := base64.StdEncoding.DecodeString(file)
	c.must(err)
	return string(config)
}
