package tailnets_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// users are one manifest of each kind that has a device, with a place for its name.
var users = map[string]string{
	"ProxyGroup": `{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: %s}, spec: {type: ingress, replicas: 1}}`,
	"Connector":  `{apiVersion: tailscale.com/v1alpha1, kind: Connector, metadata: {name: %s}, spec: {exitNode: true}}`,
	"PeerRelay":  `{apiVersion: tailscale.com/v1alpha1, kind: PeerRelay, metadata: {name: %s}, spec: {}}`,
	"Recorder":   `{apiVersion: tailscale.com/v1alpha1, kind: Recorder, metadata: {name: %s}, spec: {enableUI: true}}`,
	"Service": `{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: default},
		spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 80}]}}`,
}

const groupedService = `{apiVersion: v1, kind: Service,
	metadata: {name: %s, namespace: default, annotations: {tailscale.com/proxy-group: in}},
	spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 80}]}}`

type cluster struct {
	*testing.T
	*engine.Engine
}

func newCluster(t *testing.T) cluster {
	config := settings.Default()
	config.Ungrouped = settings.UngroupedDedicated
	running, err := engine.New(engine.Options{Settings: config})
	c := cluster{t, running}
	c.must(err)
	return c
}

func (c cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c cluster) pass(span time.Duration) { c.must(c.Advance(c.Context(), span)) }

func (c cluster) resource(kind string) dynamic.ResourceInterface {
	found := kinds.Find(kind)
	if found.Namespaced {
		return c.Client().Resource(found.StockResource()).Namespace("default")
	}
	return c.Client().Resource(found.StockResource())
}

func (c cluster) create(manifest string, values ...any) {
	c.Helper()
	object := &unstructured.Unstructured{}
	c.must(yaml.Unmarshal([]byte(strings.ReplaceAll(fmt.Sprintf(manifest, values...), "\t", " ")), object))
	resource := kube.Secrets
	if kind := kinds.Find(object.GetKind()); kind != nil {
		resource = kind.StockResource()
	}
	_, err := c.Client().Resource(resource).Namespace(object.GetNamespace()).Create(c.Context(), object, metav1.CreateOptions{})
	c.must(err)
	c.must(c.Settle(c.Context()))
}

func (c cluster) patch(kind, name, patch string) {
	c.Helper()
	_, err := c.resource(kind).Patch(c.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	c.must(err)
	c.must(c.Settle(c.Context()))
}

// expectCondition returns the message of an object's one condition.
func (c cluster) expectCondition(kind, name, reason string) string {
	c.Helper()
	object, err := kube.Get[kinds.Object](c.Context(), c.Client(), kinds.Find(kind).StockResource(), "", name)
	c.must(err)
	if conditions := object.Status.Conditions; len(conditions) == 0 || conditions[0].Reason != reason {
		c.Fatalf("%s %s has %+v, want %s", kind, name, conditions, reason)
	}
	return object.Status.Conditions[0].Message
}

// follow runs the command that a message gives.
func (c cluster) follow(message string) {
	c.Helper()
	words := regexp.MustCompile(`kubectl annotate --overwrite (\S+) (\S+) (\S+)=(\w+)`).FindStringSubmatch(message)
	if words == nil {
		c.Fatalf("there is no command in %q", message)
	}
	c.patch(words[1], words[2], fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, words[3], words[4]))
}

func TestTheSyncersOwnCredentialsOfAnotherTailnetAreNotUsed(t *testing.T) {
	for kind, manifest := range users {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(kind, "/restarts=", restarts), func(t *testing.T) {
				c := newCluster(t)
				home, other := c.Tailnet(), c.Tailnet().Beside("other")
				found := "a tailnet that has no devices"
				if restarts {
					other.AddDevice(embedded.Device{Hostname: "laptop"})
					found = "the tailnet other.ts.net"
				}
				c.create(manifest, "old")

				home.UseCredentialsOf("other")
				if restarts {
					c.must(c.StartSyncer())
				}
				c.create(manifest, "new")
				c.must(c.resource(kind).Delete(t.Context(), "old", metav1.DeleteOptions{}))
				c.pass(3 * time.Minute)
				message := c.expectCondition("Binder", "tailsyncer", reasons.OtherTailnet)
				if !strings.Contains(message, found+", and the proxies and names are on example.ts.net") || other.Writes() > 0 {
					t.Fatalf("%d writes to the other tailnet; the Binder says: %s", other.Writes(), message)
				}

				// The deletion has waited, and so leaks no device.
				home.UseCredentialsOf("")
				c.pass(6 * time.Minute)
				c.expectCondition("Binder", "tailsyncer", reasons.APIAnswering)
				if devices := home.Devices(); len(devices) != 1 || !strings.Contains(devices[0].Name, "new") {
					t.Errorf("the devices are %v", devices)
				}
			})
		}
	}
}

func TestNamesStayOnTheirTailnetUntilAnAdministratorAcceptsTheMove(t *testing.T) {
	c := newCluster(t)
	other := c.Tailnet().Beside("other")
	c.create(users["ProxyGroup"], "in")
	c.create(groupedService, "db")

	c.Tailnet().UseCredentialsOf("other")
	c.must(c.resource("Binder").Delete(t.Context(), "tailsyncer", metav1.DeleteOptions{}))
	c.must(c.Start())
	c.create(groupedService, "new")
	c.pass(25 * time.Minute)
	if other.Writes() > 0 || len(c.Tailnet().Devices()) != 1 || len(c.Tailnet().Services()) != 1 {
		t.Fatalf("%d writes to the other tailnet, and ours has %v and %v", other.Writes(), c.Tailnet().Devices(), c.Tailnet().Services())
	}
	c.expectCondition("VIPService", "default-new", reasons.APIRefused)

	c.follow(c.expectCondition("Binder", "tailsyncer", reasons.OtherTailnet))
	c.pass(time.Minute)
	c.expectCondition("Binder", "tailsyncer", reasons.APIAnswering)
	if _, found := other.Service("svc:default-new"); !found {
		t.Errorf("the other tailnet has %v", other.Services())
	}
}

func TestTheSyncersCredentialsMayLeadAnywhereWhileNothingIsOnATailnet(t *testing.T) {
	c := newCluster(t)
	c.create(users["Connector"], "old")
	c.must(c.resource("Connector").Delete(t.Context(), "old", metav1.DeleteOptions{}))
	c.pass(time.Minute)
	c.Tailnet().UseCredentialsOf("other")
	c.create(users["Connector"], "new")
	if minted := c.Tailnet().Beside("other").KeysMinted(); minted == 0 {
		t.Error("no key was minted on the other tailnet")
	}
}

func TestAnAdministratorCanMoveATailnetThatIsInUse(t *testing.T) {
	c := newCluster(t)
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: %[1]s, namespace: kube-system},
		stringData: {client_id: id, client_secret: secret-of-%[1]s}}`
	server := c.Tailnet().ClientOptions().BaseURL + "/tailnets/"
	c.create(secret, "partner")
	c.create(secret, "other")
	c.create(`{apiVersion: tailscale.com/v1alpha1, kind: Tailnet, metadata: {name: partner},
		spec: {loginUrl: %q, credentials: {secretName: partner}}}`, server+"partner")
	c.create(strings.Replace(users["Connector"], "spec: {", "spec: {tailnet: partner, ", 1), "exit")
	c.Tailnet().Beside("other").AddDevice(embedded.Device{Hostname: "laptop"})

	c.patch("Tailnet", "partner", fmt.Sprintf(`{"spec": {"loginUrl": %q, "credentials": {"secretName": "other"}}}`, server+"other"))
	c.follow(c.expectCondition("Tailnet", "partner", reasons.OtherTailnet))
	c.expectCondition("Tailnet", "partner", reasons.TailnetValid)
}
