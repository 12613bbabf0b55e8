package binder_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder"
)

var (
	epoch           = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	shardController = binder.NewShard(settings.Default(), now, soundTailnet{})
)

func now() time.Time { return epoch }

type soundTailnet struct{}

func (soundTailnet) DefaultHealth() tailnet.Health { return tailnet.Health{} }

func (soundTailnet) DefaultLacksServices(context.Context) bool { return false }

// cluster runs the Binder and its Shards one sync at a time, so that each view is one that the Binder wrote.
// It is for sizes and states that a scenario cannot reach.
type cluster struct {
	testing.TB
	// groups has the MagicDNS suffixes that each group's replicas report.
	groups map[string][]string
	claims []*v1alpha1.Exposure
	// related are sent to every Shard.
	related []webhooktest.Object

	shards map[string]*v1alpha1.Shard
	// services has each Shard's, the oldest claim's first.
	services map[string][]*v1alpha1.VIPService
	// inventory is what the Binder's last sync gave the metrics, or nil.
	inventory *binder.Inventory
}

func newCluster(tb testing.TB) *cluster {
	return &cluster{
		TB: tb, groups: map[string][]string{"edge": {"example.ts.net"}}, related: []webhooktest.Object{namespace(metav1.NamespaceSystem)},
		shards: map[string]*v1alpha1.Shard{}, services: map[string][]*v1alpha1.VIPService{},
	}
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Namespace"), ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)},
	}
}

func nameList(name string, body any) *v1alpha1.NameList {
	return &v1alpha1.NameList{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "NameList"), ObjectMeta: metav1.ObjectMeta{Name: name}, Body: v1alpha1.Pack(body),
	}
}

// store adds the metadata that the API server would.
func store(meta *metav1.ObjectMeta) {
	meta.UID, meta.ResourceVersion, meta.CreationTimestamp = types.UID(meta.Name), "123456", metav1.NewTime(epoch)
	meta.ManagedFields = []metav1.ManagedFieldsEntry{{
		Manager: "metacontroller", Operation: "Apply", APIVersion: "tailsyncer.dev/v1alpha1", Time: &metav1.Time{Time: epoch},
		FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{Raw: []byte(
			`{"f:metadata":{"f:annotations":{"f:metacontroller.k8s.io/decorator-controller":{}},"f:labels":{"f:tailsyncer.dev/binder":{}},` +
				`"f:ownerReferences":{"k:{\"uid\":\"00000000-0000-0000-0000-000000000000\"}":{}}},"f:spec":{}}`)},
	}}
}

// claim adds an Ingress's claim, newer than the others. Each thousand has a namespace.
func (c *cluster) claim(hostname, group string) *v1alpha1.Exposure {
	i := len(c.claims)
	name := fmt.Sprintf("app-%05d", i)
	claim := &v1alpha1.Exposure{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Exposure"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: fmt.Sprintf("team-%d", i/1000), Name: name,
			Annotations: map[string]string{names.AnnotationDecorator: "tailsyncer-ingress"},
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: "networking.k8s.io/v1", Kind: "Ingress", Name: name, UID: types.UID(fmt.Sprintf("%036d", i)), Controller: new(true),
			}},
		},
		Spec: v1alpha1.ExposureSpec{
			ProxyGroup: group, Since: metav1.NewTime(epoch.Add(time.Duration(i) * time.Second)),
			Offer: &v1alpha1.Offer{Hostname: hostname, Tags: []string{"tag:k8s"}, Web: &v1alpha1.Web{
				HTTPS: true, Routes: []v1alpha1.Route{{Mount: "/", Host: "10.96.100.100", Number: 8080}},
			}},
		},
	}
	claim.Labels = claim.Spec.Labels()
	store(&claim.ObjectMeta)
	c.claims = append(c.claims, claim)
	return claim
}

// hostnamesOf returns some hostnames of one length that hash to a Shard.
func hostnamesOf(shard string, count int) (hostnames []string) {
	for i := 0; len(hostnames) < count; i++ {
		if hostname := fmt.Sprintf("h%08d", i); names.ShardOf(hostname) == shard {
			hostnames = append(hostnames, hostname)
		}
	}
	return hostnames
}

func (c *cluster) binderRequest() webhooktest.Request {
	request := webhooktest.Request{Related: []webhooktest.Object{namespace(metav1.NamespaceSystem)}, Parent: &v1alpha1.Binder{
		TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "Binder"),
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName, UID: "binder"},
		Spec:       v1alpha1.BinderSpec{OperatorID: "us"},
	}}
	for _, shard := range c.shards {
		request.Children = append(request.Children, shard)
	}
	for _, claim := range c.claims {
		request.Related = append(request.Related, namespace(claim.Namespace))
	}
	for name, suffixes := range c.groups {
		request.Related = append(request.Related,
			nameList(names.ListForShard(names.BinderShard, name), v1alpha1.GroupState{GroupUID: "group", Suffixes: suffixes, Ready: true}),
			&tailscale.ProxyGroup{
				TypeMeta:   webhook.TypeMeta(tailscale.GroupVersion(settings.StockAPIGroup), "ProxyGroup"),
				ObjectMeta: metav1.ObjectMeta{Name: name, UID: "group"},
				Spec:       tailscale.ProxyGroupSpec{Type: tailscale.TypeIngress},
			})
	}
	return request
}

func (c *cluster) binderController() webhook.Controller {
	return binder.New(settings.Default(), now, soundTailnet{}, func(seen binder.Inventory) { c.inventory = &seen })
}

func (c *cluster) syncBinder() {
	c.Helper()
	c.inventory = nil
	response := webhooktest.Call[v1alpha1.BinderStatus, json.RawMessage](c, c.binderController(), webhook.Sync, c.binderRequest())
	for _, shard := range ofKind[v1alpha1.Shard](c, "Shard", response.Children) {
		shard.UID, shard.Status = types.UID(shard.Name), cmp.Or(c.shards[shard.Name], shard).Status
		c.shards[shard.Name] = shard
	}
}

func (c *cluster) shardRequest(shard string) webhooktest.Request {
	request := webhooktest.Request{Parent: c.shards[shard], Related: slices.Clone(c.related)}
	for _, service := range c.services[shard] {
		request.Children = append(request.Children, service)
	}
	for _, claim := range c.claims {
		if metav1.HasLabel(claim.ObjectMeta, names.SeenBy(shard)) {
			request.Related = append(request.Related, claim)
		}
	}
	return request
}

// syncShard stores the VIPServices and the tally that a Shard answers with, and returns its Answers.
func (c *cluster) syncShard(shard string) []*v1alpha1.Answer {
	c.Helper()
	response := webhooktest.Call[v1alpha1.ShardStatus, json.RawMessage](c, shardController, webhook.Sync, c.shardRequest(shard))
	statuses := map[string]v1alpha1.VIPServiceStatus{}
	for _, service := range c.services[shard] {
		statuses[service.Name] = service.Status
	}
	c.shards[shard].Status, c.services[shard] = *response.Status, ofKind[v1alpha1.VIPService](c, "VIPService", response.Children)
	for _, service := range c.services[shard] {
		store(&service.ObjectMeta)
		service.Status = statuses[service.Name]
	}
	return ofKind[v1alpha1.Answer](c, "Answer", response.Children)
}

// bind has a Shard ask for the namespaces of its claims, be told of them, and decide.
func (c *cluster) bind(shard string) []*v1alpha1.VIPService {
	c.Helper()
	for range 2 {
		c.syncBinder()
		c.syncShard(shard)
	}
	return c.services[shard]
}

func ofKind[T any](tb testing.TB, kind string, children []*json.RawMessage) (found []*T) {
	tb.Helper()
	for _, child := range children {
		var typed metav1.TypeMeta
		if json.Unmarshal(*child, &typed) != nil || typed.Kind != kind {
			continue
		}
		object := new(T)
		if err := json.Unmarshal(*child, object); err != nil {
			tb.Fatal(err)
		}
		found = append(found, object)
	}
	return found
}
