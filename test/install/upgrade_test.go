//go:build e2e

package install

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/released"
)

// origin is a release that users upgrade from, with one of everything that it serves.
type origin struct {
	commit    string
	values    []string
	manifests []string
	// counts are the numbers of devices, Tailscale Services and certificates that it then has.
	counts string
}

var (
	firstRelease = origin{released.First, nil, []string{"testdata/upgrade.yaml"}, "7 5 4"}
	lastRelease  = origin{
		released.Last, []string{"--set=settings.ungrouped=dedicated"}, []string{"testdata/upgrade.yaml", "testdata/upgrade-last.yaml"}, "11 5 4",
	}
)

// retained is deleted before the upgrade, so that only its VIPService keeps the name.
const retained = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: archive
  annotations: {tailscale.com/proxy-group: edge, tailsyncer.dev/retain: 24h}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [archive]}]
  defaultBackend: {service: {name: shop, port: {number: 80}}}
`

func (o origin) build(t *testing.T) released.Tree {
	release, err := released.Build(t.Context(), o.commit)
	cluster.Must(t, err)
	return release
}

// populate installs the release, and returns what it has made.
func (s *site) populate(t *testing.T, from origin, values ...string) identity {
	s.installRelease(t, from.build(t), slices.Concat(from.values, values)...)
	cluster.Must(t, s.ApplyFiles(t.Context(), from.manifests...))
	s.claimRetained(t)
	s.kubectl(t, "delete", "ingress/archive", "--timeout=1m")
	s.awaitServing(t)
	made := s.identity(t)
	cluster.Must(t, expect("devices, Tailscale Services and certificates",
		fmt.Sprint(len(made.Devices), len(made.Services), len(made.Issued)), from.counts))
	return made
}

func (s *site) claimRetained(t *testing.T) {
	cluster.Must(t, s.Apply(t.Context(), retained))
	s.kubectl(t, "wait", "ingress/archive", "--for=jsonpath={.status.loadBalancer.ingress[0].ports[0].port}=443", "--timeout=2m")
}

// pinImages returns the flag that the changelog gives.
func pinImages(t *testing.T) string {
	return "--set=" + string(regexp.MustCompile(`settings\.proxy-image=\S+`).Find(readFile(t, "CHANGELOG.md")))
}

func TestUpgradeFromTheFirstReleaseAndRollBack(t *testing.T) { testUpgrade(t, firstRelease) }

func TestUpgradeFromTheLastReleaseAndRollBack(t *testing.T) { testUpgrade(t, lastRelease) }

// testUpgrade goes by Helm, which applies the manifests before the syncer has rolled.
func testUpgrade(t *testing.T, from origin) {
	t.Parallel()
	release := from.build(t)
	s, step := newSite(t, "tailsyncer", "tailscale", "tailscale"), steps(t)
	current := s.syncer
	var before identity
	// With --reuse-values the new chart is given the old one's defaults, and none of its own.
	upgrade := func(t *testing.T, flags ...string) {
		output(t, s.Kubeconfig, "helm", append([]string{"upgrade", "tailsyncer", chart, "--namespace=tailsyncer", "--reuse-values"}, flags...)...)
	}

	step("install the release", func(t *testing.T) { before = s.populate(t, from) })
	step("upgrade, with the images pinned as the changelog says", func(t *testing.T) {
		defer s.watchServed(t)()
		s.metacontroller.Kill()
		upgrade(t, pinImages(t))
		upgrade(t, pinImages(t)) // The retired controllers have not run yet, so a second attempt must keep them.
		s.restartMetacontroller(t)
		s.pause(t)
		s.rollSyncers(t, current)
		s.awaitTakeover(t)
		s.keeps(t, before)
		s.restartMetacontroller(t)
		s.keeps(t, before)
		output(t, s.Kubeconfig, current, "status", "--all-namespaces")
	})
	step("roll back", func(t *testing.T) {
		defer s.watchServed(t, "blog", "cache")()
		s.noticeCRDs(t)
		output(t, s.Kubeconfig, "helm", "rollback", "tailsyncer", "1", "--namespace=tailsyncer")
		s.rollSyncers(t, release.Syncer())
		s.follow(t, "delete shards")
		s.pause(t)
		s.restartMetacontroller(t)
		eventually(t, func() error {
			return expect("controllers of VIPServices", s.kubectl(t, "get", "vipservices",
				"--output=jsonpath={..ownerReferences[?(@.controller==true)].kind}"), "Binder Binder Binder Binder Binder")
		})
		s.keeps(t, before, ignoreObjects(`^Pod ts-(blog|cache)-`))
	})
	step("the release still releases its names", func(t *testing.T) {
		s.kubectl(t, "delete", "ingress", "shop", "--timeout=1m")
		_, found := s.tailnet.Service("svc:shop")
		cluster.Must(t, expect("svc:shop exists", found, false))
	})
	step("an upgrade to the default images replaces the Pods, and nothing else", func(t *testing.T) {
		s.awaitServing(t)
		before = s.identity(t)
		upgrade(t)
		s.rollSyncers(t, current)
		s.awaitTakeover(t)
		s.settle(t)                // A call that the restart cut short would count as failed.
		s.restartMetacontroller(t) // As the manual says. A parent that the old syncer answered last would otherwise wait for its resync.
		eventually(t, func() error {
			images := s.kubectl(t, "get", "pods", "--namespace=tailscale", "--output=jsonpath={..spec.containers[*].image}")
			return expect("an old image among "+images, regexp.MustCompile(`(tailscale|k8s-proxy):v1\.102`).MatchString(images), false)
		})
		s.keeps(t, before, ignoreObjects(`^Pod `), cmpopts.IgnoreFields(identity{}, "Templates"))
	})
	step("the next upgrade drops the retired controllers", func(t *testing.T) {
		upgrade(t)
		s.hasOnlyOurControllers(t)
	})
}

func (s *site) hasOnlyOurControllers(t *testing.T) {
	installed := s.kubectl(t, "get", "compositecontrollers,decoratorcontrollers", "--output=name")
	cluster.Must(t, expect("controllers in "+installed, strings.Count(installed, "\n"), len(read(t, "compositecontrollers").controllers())))
}

// keeps waits until all is served, and checks that it is as it was.
func (s *site) keeps(t *testing.T, before identity, options ...cmp.Option) {
	t.Helper()
	s.awaitServing(t)
	if diff := cmp.Diff(before, s.identity(t), options...); diff != "" {
		t.Error(diff)
	}
}

func ignoreObjects(pattern string) cmp.Option {
	return cmpopts.IgnoreMapEntries(func(name, _ string) bool { return regexp.MustCompile(pattern).MatchString(name) })
}

// pause lets the controllers do what they can of an upgrade that has stopped. Calls that fail are retried, so Metacontroller is never idle.
func (s *site) pause(t *testing.T) {
	t.Helper()
	s.syncEverything(t)
	cluster.Must(t, s.Settle(t.Context(), 700*time.Millisecond, time.Minute))
}

// awaitTakeover waits until the Shards have every record, and the sources have nothing of the release's.
func (s *site) awaitTakeover(t *testing.T) {
	t.Helper()
	eventually(t, func() error {
		left := s.kubectl(t, "get", "vipservices,exposures", "--all-namespaces", "--selector=!"+names.LabelShard, "--output=name")
		sources := s.kubectl(t, "get", "ingresses,services", "--output=jsonpath={..metadata.labels}{..metadata.finalizers}")
		return expect("left from the release", left+regexp.MustCompile(`[\w./-]+ungrouped\w*`).FindString(sources), "")
	})
}

func (s *site) installRelease(t *testing.T, release released.Tree, values ...string) {
	t.Helper()
	s.syncer = release.Syncer()
	install := []string{"install", "tailsyncer", release.Path(chart), "--namespace=tailsyncer", "--create-namespace", "--set", oauth}
	output(t, s.Kubeconfig, "helm", append(install, values...)...)
	s.runSetup(t)
	s.runSyncers(t)
	s.restartMetacontroller(t)
}

func (s *site) settle(t *testing.T) {
	t.Helper()
	stack := &cluster.Stack{ControlPlane: s.ControlPlane, Metacontroller: s.metacontroller}
	cluster.Must(t, stack.Settle(t.Context(), time.Second, time.Minute))
}

// rollSyncers replaces the replicas one by one, with the Deployment's present
// template. Every parent is synced at each stage, so also by a mix of versions.
func (s *site) rollSyncers(t *testing.T, binary string) {
	t.Helper()
	s.syncer = binary
	template := get[appsv1.Deployment](t, s, kube.Deployments, s.namespace, "tailsyncer").Spec.Template
	s.syncEverything(t)
	for i, old := range s.replicas {
		s.replicas[i] = s.newContainer(t, &corev1.Pod{ObjectMeta: old.pod.ObjectMeta, Spec: template.Spec})
		s.startSyncers(t)
		old.Kill()
		s.syncEverything(t)
	}
}

func (s *site) syncEverything(t *testing.T) {
	t.Helper()
	s.kubectl(t, "annotate", "--overwrite", "--all", "--namespace=default", "ingresses,services,proxyclasses,proxygroups,vipservices,binders",
		fmt.Sprint("example.com/synced=", time.Now().UnixNano()))
}

// awaitServing waits until all is at rest, and ready.
func (s *site) awaitServing(t *testing.T) {
	t.Helper()
	eventually(t, func() error {
		s.settle(t)
		for _, kind := range []*kinds.Kind{kinds.DedicatedProxy, kinds.Connector, kinds.Recorder} {
			objects, err := kube.List[kinds.Object](t.Context(), s.Client, kind.StockResource(), "", "")
			cluster.Must(t, err)
			for _, object := range objects {
				if !meta.IsStatusConditionTrue(object.Status.Conditions, kind.Summary) {
					return fmt.Errorf("%s %s: %v", kind.Name, object.Name, object.Status.Conditions)
				}
			}
		}
		for _, group := range list[tailscale.ProxyGroup](t, s, tailscale.ProxyGroups(settings.StockAPIGroup), "", "") {
			if !meta.IsStatusConditionTrue(group.Status.Conditions, v1alpha1.ConditionReady) {
				return fmt.Errorf("ProxyGroup %s: %v", group.Name, group.Status.Conditions)
			}
		}
		for _, name := range list[v1alpha1.VIPService](t, s, v1alpha1.VIPServices, "", "") {
			if name.Spec.Phase != v1alpha1.PhaseRetained && !meta.IsStatusConditionTrue(name.Status.Conditions, v1alpha1.ConditionReady) {
				return fmt.Errorf("VIPService %s: %v", name.Name, name.Status.Conditions)
			}
		}
		remote := get[corev1.Service](t, s, serviceResource, "default", "remote").Status.Conditions
		return expect(fmt.Sprint("egress is ready, in ", remote), meta.IsStatusConditionTrue(remote, "TailscaleEgressSvcReady"), true)
	})
	cluster.Must(t, s.kubelet.Crashes())
	for _, replica := range s.replicas {
		page, err := replica.get(t.Context(), "metrics", "/metrics")
		cluster.Must(t, err)
		if strings.Contains(page, `code="400"`) || strings.Contains(page, `code="500"`) {
			t.Errorf("a hook call failed:\n%s", replica.LogTail(5))
		}
	}
}

// identity is all that a change of version must keep.
type identity struct {
	// Services leaves out the mark of an exclusive name, whose default differs.
	Services   map[string]string
	Devices    map[string]string
	KeysMinted int
	Issued     map[string]int
	// Objects has the UIDs of Pods, the addresses of Services but the syncer's, and the digests of certificates.
	Objects map[string]string
	// Templates would restart the Pods in time, if they changed.
	Templates map[string]corev1.PodTemplateSpec
}

func (s *site) identity(t *testing.T) identity {
	found := identity{
		Services: map[string]string{}, Devices: map[string]string{}, KeysMinted: s.tailnet.KeysMinted(),
		Issued: s.kubelet.Issued(), Objects: map[string]string{}, Templates: map[string]corev1.PodTemplateSpec{},
	}
	for _, service := range s.tailnet.Services() {
		owners, err := vipsvc.Owners(service)
		cluster.Must(t, err)
		found.Services[service.Name] = fmt.Sprint(service.Addrs, service.Ports, service.Tags, owners)
	}
	for _, device := range s.tailnet.Devices() {
		found.Devices[device.Name] = fmt.Sprint(device.NodeID, device.Addresses, device.Tags)
	}
	for _, pod := range list[corev1.Pod](t, s, podResource, s.proxyNamespace, "") {
		found.Objects["Pod "+pod.Name] = fmt.Sprint(pod.UID, pod.DeletionTimestamp)
	}
	for _, service := range list[corev1.Service](t, s, serviceResource, "", "") {
		if spec := service.Spec; service.Namespace != s.namespace {
			found.Objects[kube.Describe("Service", service)] = text(t, []any{spec.ClusterIPs, spec.Ports, service.Status.LoadBalancer})
		}
	}
	for _, secret := range list[corev1.Secret](t, s, secretResource, s.proxyNamespace, names.LabelSecretType+"=certs") {
		found.Objects["Secret "+secret.Name] = fmt.Sprint(secret.UID, slices.Sorted(maps.Keys(secret.Data)),
			names.Digest(16, text(t, secret.Data)))
	}
	for _, set := range list[appsv1.StatefulSet](t, s, kube.StatefulSets, s.proxyNamespace, "") {
		found.Templates[set.Name] = set.Spec.Template
	}
	return found
}
