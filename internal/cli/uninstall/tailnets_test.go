package uninstall_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/uninstall"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

const audience = "api.tailscale.com/id"

// tokenIssuer adds the subresource token of ServiceAccounts to the offline cluster. Only for the audience does it give a JWT.
type tokenIssuer struct{ dynamic.Interface }

type accounts struct {
	dynamic.NamespaceableResourceInterface
	namespace string
}

func (t tokenIssuer) Resource(resource schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	if resource != kube.ServiceAccounts {
		return t.Interface.Resource(resource)
	}
	return accounts{NamespaceableResourceInterface: t.Interface.Resource(resource)}
}

func (a accounts) Namespace(namespace string) dynamic.ResourceInterface {
	a.namespace = namespace
	return a
}

func (a accounts) Create(
	ctx context.Context, request *unstructured.Unstructured, _ metav1.CreateOptions, subresources ...string,
) (*unstructured.Unstructured, error) {
	_, err := a.NamespaceableResourceInterface.Namespace(a.namespace).Get(ctx, request.GetName(), metav1.GetOptions{})
	audiences, _, _ := unstructured.NestedStringSlice(request.Object, "spec", "audiences")
	if fmt.Sprint(subresources, audiences) == "[token] ["+audience+"]" {
		request.Object["status"] = map[string]any{"token": "a.b.c", "expirationTimestamp": time.Now().Add(time.Hour).Format(time.RFC3339)}
	}
	return request, err
}

// onPartner returns a cluster whose controllers are gone, with a group and a name on a second tailnet.
func onPartner(t *testing.T, credential string) cluster {
	config := settings.Default()
	config.CredentialsNamespace = "tailsyncer"
	running, err := engine.New(engine.Options{Settings: config})
	c := cluster{t, running}
	c.must(err)
	c.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: tailsyncer}}`)
	c.apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: tailsyncer, namespace: tailsyncer}}`)
	c.apply(`{apiVersion: v1, kind: Secret, metadata: {name: oauth, namespace: tailscale}, stringData: {client_id: id, ` + credential + `}}`)
	c.apply(fmt.Sprintf(`{apiVersion: tailscale.com/v1alpha1, kind: Tailnet, metadata: {name: partner},
  spec: {loginUrl: "%s/tailnets/partner", credentials: {secretName: oauth}}}`, c.Tailnet().ClientOptions().BaseURL))
	c.apply(`{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: in}, spec: {type: ingress, tailnet: partner}}`)
	c.apply(`{apiVersion: v1, kind: Service, metadata: {name: db, namespace: default, annotations: {tailscale.com/proxy-group: in}},
  spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 80}]}}`)
	c.must(c.Advance(t.Context(), time.Minute))
	c.Stop()
	if partner := c.Tailnet().Beside("partner"); len(partner.Services()) != 1 || len(partner.Devices()) != 2 {
		t.Fatalf("the tailnet has %v and %v", partner.Services(), partner.Devices())
	}
	return c
}

func TestItReleasesWhatIsOnATailnetAndDeletesItsCredentials(t *testing.T) {
	for name, credential := range map[string]string{
		"OAuth": "client_secret: secret-of-partner", "workload identity": "audience: " + audience, "lost copy": "audience: " + audience,
	} {
		t.Run(name, func(t *testing.T) {
			c := onPartner(t, credential)
			if name == "lost copy" {
				c.must(c.Client().Resource(kube.Secrets).Namespace("tailsyncer").Delete(t.Context(), "tailsyncer-tailnet-partner",
					metav1.DeleteOptions{}))
			}
			c.must(c.uninstaller(io.Discard).Run(t.Context()))
			c.must(c.Settle(t.Context()))
			if partner := c.Tailnet().Beside("partner"); len(partner.Services())+len(partner.Devices()) > 0 {
				t.Errorf("the tailnet still has %v and %v", partner.Services(), partner.Devices())
			}
			if left := c.namesOf(kube.Secrets); left != "tailscale/oauth" {
				t.Errorf("the Secrets are %s", left)
			}
		})
	}
}

func TestWithoutTheServiceAccountItSaysHowToGetAToken(t *testing.T) {
	c := onPartner(t, "audience: "+audience)
	c.must(c.Client().Resource(kube.ServiceAccounts).Namespace("tailsyncer").Delete(t.Context(), "tailsyncer", metav1.DeleteOptions{}))
	_, err := uninstall.TailnetTokens(t.Context(), tokenIssuer{c.Client()}, "tailsyncer", settings.Default())
	if err == nil || !strings.HasSuffix(err.Error(), "kubectl create serviceaccount -n tailsyncer tailsyncer") {
		t.Errorf("got %v", err)
	}
}
