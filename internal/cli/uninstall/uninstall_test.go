package uninstall_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/uninstall"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

const objects = `
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: tailscale}, spec: {controller: tailscale.com/ts-ingress}}
{apiVersion: GROUP/v1alpha1, kind: ProxyGroup, metadata: {name: in}, spec: {type: ingress}}
{apiVersion: GROUP/v1alpha1, kind: ProxyGroup, metadata: {name: out}, spec: {type: egress}}
{apiVersion: GROUP/v1alpha1, kind: ProxyGroup, metadata: {name: api}, spec: {type: kube-apiserver, kubeAPIServer: {mode: noauth}}}
{apiVersion: v1, kind: Service, metadata: {name: backend, namespace: default}, spec: {ports: [{port: 80}]}}
{apiVersion: v1, kind: Service, metadata: {name: far, namespace: default, annotations: {tailscale.com/proxy-group: out,
    tailscale.com/tailnet-ip: 100.64.0.9}}, spec: {type: ExternalName, externalName: placeholder, ports: [{port: 80}]}}`

// alone are the objects that are served only where there is no stock operator.
const alone = `
{apiVersion: tailscale.com/v1alpha1, kind: Connector, metadata: {name: exit}, spec: {exitNode: true}}
{apiVersion: tailscale.com/v1alpha1, kind: Recorder, metadata: {name: audit}, spec: {enableUI: true}}
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: own, namespace: default},
    spec: {ingressClassName: tailscale, defaultBackend: {service: {name: backend, port: {number: 80}}}}}`

const ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress,
  metadata: {name: %[1]s, namespace: default, annotations: {tailscale.com/proxy-group: in, tailsyncer.dev/retain: %s}},
  spec: {ingressClassName: tailscale, tls: [{hosts: [%[1]s]}], defaultBackend: {service: {name: backend, port: {number: 80}}}}}`

type cluster struct {
	*testing.T
	*engine.Engine
}

func (c cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c cluster) apply(manifest string) {
	c.Helper()
	object := &unstructured.Unstructured{}
	c.must(yaml.Unmarshal([]byte(manifest), object))
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	_, err := c.Client().Resource(resource).Namespace(object.GetNamespace()).Create(c.Context(), object, metav1.CreateOptions{})
	c.must(err)
}

func (c cluster) deleteIngress(name string) {
	c.must(c.Client().Resource(kube.Ingresses).Namespace("default").Delete(c.Context(), name, metav1.DeleteOptions{}))
}

// abandoned returns a cluster whose controllers are gone, with names that are
// served, shared, retained and stuck on their finalizer, and a kept certificate.
func abandoned(t *testing.T, apiGroup string) cluster {
	config := settings.Default()
	config.APIGroup, config.Namespace = apiGroup, "proxies"
	manifests, wantDevices := objects, 6
	if !config.BesideStock() {
		config.Ungrouped, manifests, wantDevices = settings.UngroupedDedicated, objects+alone, 9
	}
	running, err := engine.New(engine.Options{Settings: config})
	c := cluster{t, running}
	c.must(err)
	c.Tailnet().PutService(embedded.Service{
		Name: "svc:shared", Ports: []string{"tcp:443"}, Tags: []string{"tag:k8s"},
		Annotations: map[string]string{"tailscale.com/owner-references": `{"ownerRefs":[{"operatorID":"other"}]}`},
	})
	for manifest := range strings.SplitSeq(strings.TrimPrefix(manifests, "\n{"), "\n{") {
		c.apply(strings.Replace("{"+manifest, "GROUP", apiGroup, 1))
	}
	for _, name := range []string{"web", "shared", "stuck", "gone"} {
		c.apply(fmt.Sprintf(ingress, name, "0s"))
	}
	c.apply(fmt.Sprintf(ingress, "retained", "1h"))
	c.must(c.Advance(t.Context(), time.Minute))
	c.deleteIngress("gone")
	c.deleteIngress("retained")
	c.must(c.Advance(t.Context(), time.Minute))
	c.Stop()
	c.deleteIngress("stuck")
	if services, devices := len(c.Tailnet().Services()), len(c.Tailnet().Devices()); services != 5 || devices != wantDevices {
		t.Fatalf("there are %d Tailscale Services and %d devices", services, devices)
	}
	return c
}

// uninstaller knows none of the settings, and gives up after some rounds.
func (c cluster) uninstaller(out io.Writer) *uninstall.Uninstall {
	return c.uninstallerOn(c.Tailnet(), out)
}

// uninstallerOn has the credentials of a tailnet.
func (c cluster) uninstallerOn(network *embedded.Tailnet, out io.Writer) *uninstall.Uninstall {
	config, err := uninstall.Locate(c.Context(), c.Client(), settings.Default())
	c.must(err)
	api := engine.API(network)
	api.TailnetToken, err = uninstall.TailnetTokens(c.Context(), tokenIssuer{c.Client()}, "tailsyncer", config)
	c.must(err)
	local, err := hooks.New(hooks.Options{Settings: hooks.Settings(config), API: api, Now: c.Clock().Now})
	c.must(err)
	rounds := 0
	return &uninstall.Uninstall{Client: c.Client(), Settings: config, Hooks: local, Out: out, Pause: func(ctx context.Context) error {
		if rounds++; rounds > 20 {
			return errors.New("time is up")
		}
		return c.Advance(ctx, 3*time.Second)
	}}
}

func (c cluster) expectNothingLeft() {
	c.Helper()
	services := c.Tailnet().Services()
	owners, _ := vipsvc.Owners(services[0])
	if len(services) != 1 || !slices.Equal(owners, []string{"other"}) || len(c.Tailnet().Devices()) > 0 {
		c.Errorf("the tailnet still has %v and %v", services, c.Tailnet().Devices())
	}
	c.must(c.Settle(c.Context()))
	var left []string
	for _, resource := range c.Server().Resources() {
		for _, object := range c.Server().Find(resource.Any()) {
			if !slices.Contains([]string{"Namespace", "Event", "IngressClass"}, resource.Kind) && object.Name != "own" {
				left = append(left, object.Name)
			}
			written := fmt.Sprint(object.Labels, object.Annotations)
			written = strings.ReplaceAll(written, names.AnnotationRetain, "") // The user's own.
			if len(object.Finalizers) > 0 || strings.Contains(written, "tailsyncer.dev/") && resource.Kind != "Event" ||
				object.Field("status", "loadBalancer", "ingress") != nil {
				c.Errorf("something of ours is left on %s", object.JSON())
			}
		}
	}
	if slices.Sort(left); !slices.Equal(left, []string{"backend", "far", "shared", "web"}) {
		c.Errorf("the cluster still has %v", left)
	}
}

func TestItLeavesNothingBehind(t *testing.T) {
	for _, apiGroup := range []string{settings.StockAPIGroup, settings.OwnAPIGroup} {
		t.Run(apiGroup, func(t *testing.T) {
			c := abandoned(t, apiGroup)
			c.must(c.uninstaller(io.Discard).Run(t.Context()))
			c.expectNothingLeft()
		})
	}
}

func TestWhatAnEarlierReleaseOrAnUnfinishedWithdrawalLeftGoesToo(t *testing.T) {
	c := abandoned(t, settings.StockAPIGroup)
	const retired = "metacontroller.io/decoratorcontroller-tailsyncer-ungrouped"
	for _, left := range []struct {
		resource       schema.GroupVersionResource
		name, metadata string
	}{
		{kube.Ingresses, "own", `"finalizers": ["` + retired + `ingress"], "labels": {"tailsyncer.dev/ungrouped": "true"}`},
		{kube.Ingresses, "web", `"finalizers": null`},
		{kube.Services, "far", `"finalizers": ["` + retired + `service", "` + names.ServiceFinalizer + `"]`},
		{kube.Services, "backend", `"annotations": {"tailsyncer.dev/fence": "passed"}`},
	} {
		_, err := c.Client().Resource(left.resource).Namespace("default").
			Patch(t.Context(), left.name, types.MergePatchType, []byte(`{"metadata": {`+left.metadata+`}}`), metav1.PatchOptions{})
		c.must(err)
	}
	c.must(c.uninstaller(io.Discard).Run(t.Context()))
	c.expectNothingLeft()
}

func TestStatusesAreClearedAfterTheClaimsAndAnswersHaveGone(t *testing.T) {
	c := abandoned(t, settings.StockAPIGroup)
	for _, resource := range []schema.GroupVersionResource{v1alpha1.Exposures, v1alpha1.Answers} {
		for path := range strings.FieldsSeq(c.namesOf(resource)) {
			namespace, name, _ := strings.Cut(path, "/")
			c.must(c.Client().Resource(resource).Namespace(namespace).Delete(t.Context(), name, metav1.DeleteOptions{}))
		}
	}
	c.must(c.uninstaller(io.Discard).Run(t.Context()))
	c.expectNothingLeft()
}

func TestAnotherTailnetsCredentialsReleaseNothing(t *testing.T) {
	c := abandoned(t, settings.StockAPIGroup)
	other := embedded.New(embedded.Options{Suffix: "other.ts.net", Now: c.Clock().Now, ClientID: "other", ClientSecret: "secret"})
	if err := c.uninstallerOn(other, io.Discard).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "VIPService web: ") {
		t.Fatalf("got %v", err)
	}
	c.must(c.uninstaller(io.Discard).Run(t.Context()))
	c.expectNothingLeft()
}

func TestADryRunChangesNothing(t *testing.T) {
	c, out := abandoned(t, settings.StockAPIGroup), &strings.Builder{}
	before := c.Server().Revision()
	c.must(c.uninstaller(out).DryRun(t.Context()))
	text := out.String()
	if c.Server().Revision() != before || !strings.Contains(text, "would delete ProxyGroup in,") ||
		!strings.Contains(text, "would take Ingress default/web off") {
		t.Errorf("after %d writes it printed:\n%s", c.Server().Revision()-before, text)
	}
}

func TestAnOutageKeepsTheRecordsForTheNextRun(t *testing.T) {
	c := abandoned(t, settings.StockAPIGroup)
	c.Tailnet().Inject(func(embedded.Call) embedded.Fault { return embedded.Down })
	err := c.uninstaller(io.Discard).Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "VIPService web: TailscaleAPIUnavailable") {
		t.Fatalf("got %v", err)
	}
	c.Tailnet().Inject(nil)
	c.must(c.uninstaller(io.Discard).Run(t.Context()))
	c.expectNothingLeft()
}

func TestItDeletesDedicatedProxiesAndUnmarksTheirObjects(t *testing.T) {
	config := settings.Default()
	config.Ungrouped = settings.UngroupedDedicated
	running, err := engine.New(engine.Options{Settings: config})
	c := cluster{t, running}
	c.must(err)
	c.apply(`{apiVersion: v1, kind: Service, metadata: {name: db, namespace: default},
  spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 5432}]}}`)
	c.must(c.Advance(t.Context(), time.Minute))
	c.Stop()
	if devices := c.Tailnet().Devices(); len(devices) != 1 {
		t.Fatalf("the devices are %v", devices)
	}

	c.must(c.uninstaller(io.Discard).Run(t.Context()))
	c.must(c.Settle(t.Context()))
	services := c.Server().Find(apiserver.Services.Any())
	if devices := c.Tailnet().Devices(); len(devices) > 0 || len(services) != 1 {
		t.Fatalf("there are still the devices %v and %d Services", devices, len(services))
	}
	if text := string(services[0].JSON()); strings.Contains(text, "tailsyncer") || strings.Contains(text, "ts.net") {
		t.Errorf("something of ours is left on %s", text)
	}
}

// unlisting is a cluster in which one resource cannot be listed.
type unlisting struct {
	dynamic.Interface
	resource schema.GroupVersionResource
}

type unlistable struct {
	dynamic.NamespaceableResourceInterface
}

func (u unlisting) Resource(resource schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	if resource == u.resource {
		return unlistable{u.Interface.Resource(resource)}
	}
	return u.Interface.Resource(resource)
}

func (u unlistable) Namespace(string) dynamic.ResourceInterface { return u }

func (unlistable) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return nil, errors.New("no answer")
}

func TestAFailedReadEndsTheRunAndLosesNothing(t *testing.T) {
	for _, resource := range []schema.GroupVersionResource{kube.Secrets, kube.Ingresses, kube.StatefulSets} {
		c := abandoned(t, settings.StockAPIGroup)
		run := c.uninstaller(io.Discard)
		run.Client = unlisting{run.Client, resource}
		if err := run.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "no answer") {
			t.Errorf("without %s, got %v", resource.Resource, err)
		}
		c.must(c.uninstaller(io.Discard).Run(t.Context()))
		c.expectNothingLeft()
	}
}
