//go:build e2e && linux

package switching

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// guard watches every version of the proxies' configs and of the Ingresses, and
// notes each one that has lost a name.
type guard struct {
	// wanted lists the text that must be in each config, by the name of its object.
	wanted map[string][]string

	mu          sync.Mutex
	lapses      []error
	advertising map[string]bool
	versions    int
}

// guardNames returns a function that ends the watch and fails the test for any lapse.
func (w *world) guardNames() (finish func()) {
	egress := get[corev1.ConfigMap](w, kube.ConfigMaps, cluster.ProxyNamespace, "egress-egress-config")
	web := []string{`"svc:shop-web"`, `"svc:shop-plain"`}
	g := &guard{advertising: map[string]bool{}, wanted: map[string][]string{
		"ingress-ingress-config": {web[0], web[1], `"svc:shop-db"`, "shop-web.example.ts.net:443", "shop-plain.example.ts.net:443",
			"shop-plain.example.ts.net:80"},
		"ingress-0-config":     web,
		"ingress-1-config":     web,
		"api-0-config":         {`"AdvertiseServices":["svc:api"]`, `"ServiceName":"svc:api"`},
		"egress-egress-config": {"shop-remote.example.ts.net", regexp.MustCompile(`"matchPort":\d+`).FindString(joined(egress.BinaryData))},
	}}

	ctx, stop := context.WithCancel(w.Context())
	var watchers sync.WaitGroup
	for resource, namespace := range map[schema.GroupVersionResource]string{
		kube.ConfigMaps: cluster.ProxyNamespace, kube.Secrets: cluster.ProxyNamespace, kube.Ingresses: "shop",
	} {
		objects := w.plane.Client.Resource(resource).Namespace(namespace)
		present := must(objects.List(ctx, metav1.ListOptions{}))(w.T)
		for i := range present.Items {
			g.see(&present.Items[i], false)
		}
		watcher := must(objects.Watch(ctx, metav1.ListOptions{ResourceVersion: present.GetResourceVersion()}))(w.T)
		watchers.Go(func() {
			for event := range watcher.ResultChan() {
				if object, ok := event.Object.(*unstructured.Unstructured); ok && event.Type != watch.Error {
					g.see(object, event.Type == watch.Deleted)
				}
			}
			if ctx.Err() == nil {
				w.Errorf("the watch of %s ended early", resource.Resource)
			}
		})
	}
	w.Cleanup(watchers.Wait)

	return func() {
		w.Helper()
		stop()
		watchers.Wait()
		if g.versions <= len(g.wanted) {
			w.Errorf("the watch saw only %d versions, so it missed the switch", g.versions)
		}
		for _, lapse := range g.lapses {
			w.Error(lapse)
		}
	}
}

func (g *guard) see(object *unstructured.Unstructured, deleted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	name, config := kube.Describe(object.GetKind(), object)+" at version "+object.GetResourceVersion(), ""
	switch object.GetKind() {
	case "Ingress":
		if ingress, err := kube.Decode[networkingv1.Ingress](object); err != nil || !servesHTTPS(ingress) {
			g.lapses = append(g.lapses, fmt.Errorf("%s lost its status", name))
		}
		return
	case "Secret":
		secret, _ := kube.Decode[corev1.Secret](object)
		config = joined(secret.Data)
	case "ConfigMap":
		files, _ := kube.Decode[corev1.ConfigMap](object)
		config = joined(files.BinaryData)
	}

	wanted := g.wanted[object.GetName()]
	if len(wanted) > 0 {
		g.versions++
	}
	for _, text := range wanted {
		if deleted || !strings.Contains(config, text) {
			g.lapses = append(g.lapses, fmt.Errorf("%s lacks %s", name, text))
		}
	}

	// Both operators withhold a translated name from a replica whose Pod is new.
	if object.GetName() == "ingress-0-config" || object.GetName() == "ingress-1-config" {
		g.advertising[object.GetName()] = strings.Contains(config, `"svc:shop-db"`)
		if len(g.advertising) == 2 && !g.advertising["ingress-0-config"] && !g.advertising["ingress-1-config"] {
			g.lapses = append(g.lapses, fmt.Errorf("with %s, no replica may advertise svc:shop-db", name))
		}
	}
}

func joined(files map[string][]byte) (text string) {
	for _, content := range files {
		text += string(content)
	}
	return text
}
