//go:build e2e

package install

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
)

var (
	podResource     = corev1.SchemeGroupVersion.WithResource("pods")
	secretResource  = corev1.SchemeGroupVersion.WithResource("secrets")
	serviceResource = corev1.SchemeGroupVersion.WithResource("services")
	ingressResource = networkingv1.SchemeGroupVersion.WithResource("ingresses")
)

// site is a cluster that has nothing of ours, and a tailnet.
type site struct {
	*cluster.ControlPlane
	namespace, proxyNamespace, class string

	tailnet        *embedded.Tailnet
	api            *httptest.Server
	syncer         string
	replicas       []*container
	service        *serviceProxy
	metacontroller *cluster.Metacontroller
	kubelet        *cluster.Kubelet
}

// newSite returns a site whose cluster has Metacontroller.
func newSite(t *testing.T, namespace, proxyNamespace, class string) *site {
	return newSiteOn(t, newTailnet(), namespace, proxyNamespace, class)
}

func newTailnet() *embedded.Tailnet {
	return embedded.New(embedded.Options{ClientID: cluster.ClientID, ClientSecret: cluster.ClientSecret})
}

func newSiteOn(t *testing.T, tailnet *embedded.Tailnet, namespace, proxyNamespace, class string) *site {
	crds, err := cluster.MetacontrollerCRDs()
	cluster.Must(t, err)
	s := newEmptySite(t, tailnet, namespace, proxyNamespace, class)
	cluster.Must(t, s.ApplyFiles(t.Context(), crds))
	// Discovery runs often because the CRDs come after Metacontroller, as they do for a user.
	s.metacontroller, err = cluster.StartMetacontroller(t.Context(), s.ControlPlane, cluster.MetacontrollerOptions{
		Args: []string{"--discovery-interval=2s"},
		Env:  []string{"HTTPS_PROXY=" + s.service.URL},
	})
	cluster.Must(t, err)
	t.Cleanup(func() {
		if s.metacontroller.Kill(); t.Failed() {
			t.Log("\n", s.metacontroller.LogTail(20))
		}
	})
	return s
}

func newEmptySite(t *testing.T, tailnet *embedded.Tailnet, namespace, proxyNamespace, class string) *site {
	cluster.Must(t, cluster.RequirePrograms("helm", "kubectl", "metacontroller"))
	syncer, err := cluster.BuildSyncer(t.Context())
	cluster.Must(t, err)
	s := &site{namespace: namespace, proxyNamespace: proxyNamespace, class: class, syncer: syncer, service: newServiceProxy(t)}
	s.ControlPlane = cluster.NewControlPlane(t, cluster.ControlPlaneOptions{
		Controllers:   []string{"deployment-controller", "replicaset-controller", "job-controller"},
		APIServerArgs: []string{"--enable-admission-plugins=OwnerReferencesPermissionEnforcement"},
		APIServerEnv:  []string{"HTTPS_PROXY=" + s.service.URL},
	})
	s.tailnet = tailnet
	s.api = httptest.NewServer(s.tailnet)
	t.Cleanup(s.api.Close)

	s.kubelet = cluster.StartKubelet(s.Client, s.tailnet, sim.Options{Namespace: proxyNamespace, SkipMinReady: true})
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("kubelet: ", s.kubelet.Err())
			for _, replica := range s.replicas {
				t.Log("\n", replica.LogTail(10))
			}
		}
		s.kubelet.Close()
		s.stopSyncers()
	})
	return s
}

// noticeCRDs saves the 30 seconds that the garbage collector may take to.
func (s *site) noticeCRDs(t *testing.T) {
	s.ControllerManager.Kill()
	cluster.Must(t, s.ControllerManager.Start(t.Context()))
}

func (s *site) restartMetacontroller(t *testing.T) {
	s.metacontroller.Kill()
	cluster.Must(t, s.metacontroller.Start(t.Context()))
}

func (s *site) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return output(t, s.Kubeconfig, "kubectl", args...)
}

// follow runs the commands in docs/install.md that have a phrase,
// with this site's names in place of the default ones, and its Tailscale API.
func (s *site) follow(t *testing.T, phrase string, syncerFlags ...string) {
	t.Helper()
	output(t, s.Kubeconfig, "sh", "-ec", strings.NewReplacer(
		"syncer uninstall", strings.Join(append([]string{s.syncer, "uninstall", "--login-server=" + s.api.URL}, syncerFlags...), " "),
		"-n tailsyncer", "-n "+s.namespace,
		"namespace tailsyncer tailscale", "namespace "+s.namespace+" "+s.proxyNamespace,
		"ingressclass tailscale", "ingressclass "+s.class,
	).Replace(manual.Commands(t, cluster.RepoPath("docs/install.md"), phrase)))
}

const group = `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: edge}
spec: {type: ingress}
`

const app = `
apiVersion: v1
kind: Service
metadata: {name: %[1]s}
spec: {ports: [{port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: %[1]s
  annotations: {tailscale.com/proxy-group: edge}
spec:
  ingressClassName: %[2]s
  tls: [{hosts: [%[1]s]}]
  defaultBackend: {service: {name: %[1]s, port: {number: 80}}}
`

// expose puts a new name on the tailnet, which takes all the controllers.
func (s *site) expose(t *testing.T, name string) {
	t.Helper()
	cluster.Must(t, s.Apply(t.Context(), group+"---"+fmt.Sprintf(app, name, s.class)))
	eventually(t, func() error {
		ingress := get[networkingv1.Ingress](t, s, ingressResource, "default", name)
		addresses := ingress.Status.LoadBalancer.Ingress
		if len(addresses) == 0 {
			return fmt.Errorf("Ingress %s has no address: %v", name, ingress.Annotations)
		}
		return expect("hostname", addresses[0].Hostname, name+"."+s.tailnet.Suffix())
	})
}

func get[T any](t *testing.T, s *site, resource schema.GroupVersionResource, namespace, name string) *T {
	t.Helper()
	object, err := s.Client.Resource(resource).Namespace(namespace).Get(t.Context(), name, metav1.GetOptions{})
	cluster.Must(t, err)
	return typed[T](t, object)
}

func list[T any](t *testing.T, s *site, resource schema.GroupVersionResource, namespace, selector string) (items []*T) {
	t.Helper()
	all, err := s.Client.Resource(resource).Namespace(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: selector})
	cluster.Must(t, err)
	for _, item := range all.Items {
		items = append(items, typed[T](t, &item))
	}
	return items
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	cluster.Must(t, cluster.Eventually(t.Context(), 2*time.Minute, check))
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}
