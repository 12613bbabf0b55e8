package status_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
)

func (c cluster) kept(client dynamic.Interface, query status.Query) (kept []*status.Node) {
	c.Helper()
	trees, err := status.Explain(c.Context(), client, query, c.Clock().Now())
	if err != nil {
		c.Fatal(err)
	}
	for _, tree := range trees {
		if !tree.KeptUntil.IsZero() {
			kept = append(kept, tree)
		}
	}
	return kept
}

// release does what a node says will release it.
func (c cluster) release(node *status.Node) {
	c.Helper()
	_, command, _ := strings.Cut(node.Message, "kubectl delete ")
	words := strings.Fields(command)
	resource := c.Client().Resource(kube.Secrets).Namespace(words[len(words)-2])
	if words[0] != "secret" {
		resource = c.Client().Resource(kinds.Find(words[0]).StockResource())
	}
	if err := resource.Delete(c.Context(), words[len(words)-1], metav1.DeleteOptions{}); err != nil {
		c.Fatal(err)
	}
	c.apply()
}

func TestWhatIsKeptShowsWithItsExpiryAndCanBeReleased(t *testing.T) {
	c := newCluster(t)
	c.apply(group, web)
	if kept := c.kept(c.Client(), status.Query{}); kept != nil {
		t.Fatalf("a served name shows as kept: %v", kept)
	}

	c.apply(`{apiVersion: tailsyncer.dev/v1alpha1, kind: ExposurePolicy, metadata: {name: none},
  spec: {namespaces: [default], hostnames: []}}`)
	for _, want := range []string{"✓ Kept address svc:shop: for Ingress default/web until ",
		"✓ Kept certificate shop.example.ts.net: for namespace default until "} {
		if kept := append(c.kept(c.Client(), status.Query{Namespace: "other"}),
			c.kept(tenant{c.Client()}, status.Query{Namespace: "default"})...); kept != nil {
			t.Errorf("another namespace, or a tenant, is shown %v", kept)
		}
		for _, query := range []status.Query{{}, {Namespace: "default"}, {Kind: "Ingress", Namespace: "default", Name: "web"}} {
			kept := c.kept(c.Client(), query)
			if len(kept) != 1 || !kept[0].KeptUntil.After(c.Clock().Now()) ||
				!strings.HasPrefix(kept[0].String(), want+kept[0].KeptUntil.Format(time.RFC3339)) {
				t.Fatalf("%+v shows %v, want %q", query, kept, want)
			}
		}
		c.release(c.kept(c.Client(), status.Query{})[0])
	}
	if kept, services := c.kept(c.Client(), status.Query{}), c.Tailnet().Services(); kept != nil || len(services) > 0 {
		t.Errorf("%v and %v are left", kept, services)
	}
}
