//go:build e2e

package install

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// leaver stops asking for its dedicated proxy while no controller is watching it.
const leaver = `
apiVersion: v1
kind: Service
metadata:
  name: leaver
  annotations: {tailscale.com/expose: "true"}
spec: {ports: [{port: 80}]}
`

func TestUpgradeInStepsWithTheBinderFirst(t *testing.T) {
	testSteps(t, firstRelease, "syncer", "kinds", "shard", "binder", "restart", "proxygroup", "vipservice", "namewatch", "ingress service",
		"marker", "routerconfig")
}

func TestUpgradeInStepsWithTheSourcesFirst(t *testing.T) {
	testSteps(t, lastRelease, "kinds", "syncer", "ingress service", "marker", "proxygroup", "vipservice", "restart", "binder", "shard",
		"namewatch", "routerconfig")
}

// testSteps upgrades without Helm, and stops after each step. Most steps name the controllers to apply.
func testSteps(t *testing.T, from origin, order ...string) {
	t.Parallel()
	s, step := newSite(t, "tailsyncer", "tailscale", "tailscale"), steps(t)
	current, hasDevices := s.syncer, from.commit == lastRelease.commit
	var before identity
	step("install the release", func(t *testing.T) {
		cluster.Must(t, s.ApplyFiles(t.Context(), from.build(t).Path("manifests/metacontroller/clusterrole.yaml")))
		before = s.populate(t, from, pinImages(t))
	})
	stopWatching := s.watchServed(t)
	if hasDevices {
		cluster.Must(t, s.Apply(t.Context(), leaver))
		s.kubectl(t, "wait", "service/leaver", "--for=condition=TailscaleProxyReady", "--timeout=1m")
		before.KeysMinted++
	}
	for _, name := range order {
		step(name, func(t *testing.T) {
			switch name {
			case "kinds":
				cluster.Must(t, s.ApplyFiles(t.Context(),
					cluster.RepoPath("manifests/crds"), cluster.RepoPath("manifests/metacontroller/clusterrole.yaml")))
				s.noticeCRDs(t)
			case "syncer":
				if s.rollSyncers(t, current); hasDevices {
					s.kubectl(t, "annotate", "service/leaver", "tailscale.com/expose-")
				}
			case "restart":
				s.restartMetacontroller(t)
			default:
				for controller := range strings.FieldsSeq(name) {
					cluster.Must(t, s.ApplyFiles(t.Context(), cluster.RepoPath("compositecontrollers", controller+".yaml")))
				}
			}
			s.pause(t)
		})
	}
	step("the rest, as the manual says", func(t *testing.T) {
		cluster.Must(t, s.ApplyFiles(t.Context(), cluster.RepoPath("compositecontrollers")))
		if hasDevices {
			s.follow(t, "compositecontrollers/retired")
		}
		s.hasOnlyOurControllers(t)
		s.restartMetacontroller(t)
		s.rollSyncers(t, current) // This resets the count of refused calls.
		s.awaitTakeover(t)
		eventually(t, func() error { return expect("devices", len(s.tailnet.Devices()), len(before.Devices)) })
		s.keeps(t, before, ignoreObjects("leaver"))
	})
	stopWatching()
	step("the retained name comes back as it was", func(t *testing.T) {
		s.claimRetained(t)
		s.keeps(t, before, ignoreObjects("leaver"))
	})
	step("deletions finish", func(t *testing.T) {
		s.kubectl(t, "delete", "ingress/shop", "ingress/blog", "--ignore-not-found", "--timeout=1m")
		left := fmt.Sprint(s.tailnet.Services(), s.tailnet.Devices())
		cluster.Must(t, expect("left in the tailnet", regexp.MustCompile("shop|blog").FindString(left), ""))
	})
}

// servedPattern finds names, tailnet addresses and backends.
var servedPattern = regexp.MustCompile(`svc:[\w-]+|[\w-]+\.example\.ts\.net|\b100\.\d+\.\d+\.\d+|"Proxy":"[^"]+"`)

// served returns what a proxy's config tells it to serve or advertise, or what a source's status says is served.
func served(object *unstructured.Unstructured) sets.Set[string] {
	// One type takes the fields of all four kinds. The proxies' ConfigMaps have only binary data.
	var fields struct {
		Data       map[string][]byte    `json:"data"`
		BinaryData map[string][]byte    `json:"binaryData"`
		Status     corev1.ServiceStatus `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &fields); err != nil {
		return nil // All then counts as lost.
	}
	found := sets.New(servedPattern.FindAllString(fmt.Sprintf("%s %s %v", fields.Data, fields.BinaryData, fields.Status.LoadBalancer), -1)...)
	for _, condition := range fields.Status.Conditions {
		found.Insert(condition.Type + "=" + string(condition.Status))
	}
	return found
}

// watchServed fails the test if any version of a config or a status lacks something that it has now, until stop is called.
// The objects whose names contain one of except are left out.
func (s *site) watchServed(t *testing.T, except ...string) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var watchers sync.WaitGroup
	stop = func() { cancel(); watchers.Wait() }
	t.Cleanup(stop)
	for resource, selector := range map[schema.GroupVersionResource]string{
		corev1.SchemeGroupVersion.WithResource("configmaps"): names.LabelManaged,
		secretResource:  names.LabelSecretType + "=config",
		ingressResource: "",
		serviceResource: "",
	} {
		client, options := s.Client.Resource(resource), metav1.ListOptions{LabelSelector: selector}
		first, err := client.List(ctx, options)
		cluster.Must(t, err)
		wanted := map[string]sets.Set[string]{}
		for _, object := range first.Items {
			excepted := slices.ContainsFunc(except, func(part string) bool { return strings.Contains(object.GetName(), part) })
			if has := served(&object); len(has) > 0 && !excepted {
				wanted[object.GetName()] = has
			}
		}
		cluster.Must(t, expect("some "+resource.Resource+" serve", len(wanted) > 0, true))
		options.ResourceVersion = first.GetResourceVersion()
		changes, err := client.Watch(ctx, options)
		cluster.Must(t, err)
		watchers.Go(func() {
			for change := range changes.ResultChan() {
				if object, ok := change.Object.(*unstructured.Unstructured); ok {
					lost := wanted[object.GetName()]
					if change.Type != watch.Deleted {
						lost = lost.Difference(served(object))
					}
					if len(lost) > 0 {
						t.Errorf("%s %s lost %v", object.GetKind(), object.GetName(), sets.List(lost))
					}
				}
			}
			if ctx.Err() == nil {
				t.Errorf("the watch of %s ended", resource.Resource)
			}
		})
	}
	return stop
}
