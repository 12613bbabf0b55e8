package uninstall_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func (c cluster) namesOf(resource schema.GroupVersionResource) string {
	objects, err := kube.List[metav1.PartialObjectMetadata](c.Context(), c.Client(), resource, "", "")
	c.must(err)
	var names []string
	for _, object := range objects {
		names = append(names, object.GetNamespace()+"/"+object.GetName())
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestAUsersObjectWithOurLabelsStays(t *testing.T) {
	c := abandoned(t, settings.StockAPIGroup)
	binder, err := c.Client().Resource(v1alpha1.Binders).Get(t.Context(), v1alpha1.BinderName, metav1.GetOptions{})
	c.must(err)
	adopted := fmt.Sprintf("{apiVersion: tailsyncer.dev/v1alpha1, kind: Binder, name: tailsyncer, uid: %q, controller: true}", binder.GetUID())
	const certificate = "tailsyncer.dev/binder: tailsyncer, tailscale.com/domain: web.example.ts.net"
	for _, o := range []struct{ kind, namespace, name, labels, owner string }{
		{"Secret", "default", "web.example.ts.net", certificate, adopted},
		{"Secret", "default", "never-adopted", certificate, ""},
		{"Secret", "proxies", "my-copy", certificate, adopted},
		{"Secret", "default", "tailsyncer-tailnet-partner", "tailsyncer.dev/tailnet: partner", ""},
		{"Secret", "kube-system", "my-oauth", "tailsyncer.dev/tailnet: partner", ""},
		{"ConfigMap", "default", "tailsyncer-operator-id-copy", "tailsyncer.dev/binder: tailsyncer", adopted},
	} {
		c.apply(fmt.Sprintf(`{apiVersion: v1, kind: %s, metadata: {namespace: %s, name: %s, labels: {%s}, ownerReferences: [%s]}}`,
			o.kind, o.namespace, o.name, o.labels, o.owner))
	}

	// A second run has nothing of ours left to tell it the namespaces.
	for range 2 {
		c.must(c.uninstaller(io.Discard).Run(t.Context()))
		c.must(c.Settle(t.Context()))
		const want = "default/never-adopted default/tailsyncer-tailnet-partner default/web.example.ts.net kube-system/my-oauth proxies/my-copy"
		if left := c.namesOf(kube.Secrets); left != want {
			t.Errorf("the Secrets are %s", left)
		}
		if left := c.namesOf(kube.ConfigMaps); left != "default/tailsyncer-operator-id-copy" {
			t.Errorf("the ConfigMaps are %s", left)
		}
	}
}
