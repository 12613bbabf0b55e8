//go:build traffic && linux

package traffic

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const dedicatedIngress = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: %[1]s, name: app, annotations: {%[2]s}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [%[1]s]}]
  defaultBackend: {service: {name: app, port: {name: http}}}
`

func TestFunnelOpensADedicatedIngressToTheInternetOnlyWhileAskedTo(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "public")
	w.AllowFunnel()
	url := "https://" + w.FQDN("public") + "/page"
	awaitRefusal := func() {
		world.Eventually(t, "the internet is refused", func() error {
			if _, err := w.Echo(t.Context(), w.FromInternet, url); !errors.Is(err, world.StatusError(http.StatusForbidden)) {
				return fmt.Errorf("the request's error is %w", err)
			}
			return nil
		})
	}
	ingress := w.Apply(t, dedicatedIngress, "public", "")
	ingress.AwaitStatus(t, "hostname:"+w.FQDN("public"))
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	awaitRefusal()

	w.Apply(t, dedicatedIngress, "public", `tailscale.com/funnel: "true", tailscale.com/http-redirect: "true"`)
	w.AwaitEcho(t, w.FromInternet, url, "app")
	awaitRedirects(t, "public", "/page")

	w.Apply(t, dedicatedIngress, "public", "")
	awaitRefusal()
	checkReadsOnlyItsOwnSecrets(t, names.DedicatedProxy("Ingress", "public", "app"))
	deleteDedicated(t, ingress, "public")
}

func TestADedicatedIngressForwardsClusterTraffic(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "inside")
	ingress := w.Apply(t, dedicatedIngress, "inside", `tailscale.com/experimental-forward-cluster-traffic-via-ingress: "true"`)
	proxy := world.ClusterName(cluster.ProxyNamespace, names.DedicatedProxy("Ingress", "inside", "app"))
	w.AwaitEcho(t, fromCluster.To(proxy+":443"), "https://"+w.FQDN("inside"), "app")
	deleteDedicated(t, ingress, "inside")
}

func TestADedicatedServiceCarriesEveryPort(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "ports")
	balancer := w.Apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: ports, name: exposed, annotations: {tailscale.com/hostname: ports}}
spec:
  type: LoadBalancer
  loadBalancerClass: tailscale
  allocateLoadBalancerNodePorts: false
  selector: {app: app}
  ports: [{name: tcp, port: 5432, targetPort: 8080}, {name: udp, port: 5432, targetPort: 8080, protocol: UDP}]
`)
	alias := w.Apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: ports, name: alias, annotations: {tailscale.com/expose: "true", tailscale.com/hostname: alias}}
spec: {type: ExternalName, externalName: %s}
`, world.ClusterName("ports", "exposed"))

	balancer.AwaitStatus(t, "hostname:"+w.FQDN("ports"), "reason:ProxyCreated")
	for _, hostname := range []string{"ports", "alias"} {
		w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN(hostname)+":5432", "app")
		world.AwaitDatagram(t, w.FromTailnet, w.FQDN(hostname)+":5432")
	}
	alias.StartDeleting(t)
	deleteDedicated(t, balancer, "ports")
}

func TestDedicatedEgressReachesAHostByNameAndByAddress(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "own")
	ipv4, _ := w.TailnetHost(t, "ledger").TailscaleIPs()
	services := map[string]world.Object{}
	for name, target := range map[string]string{
		"by-name":    "tailscale.com/tailnet-fqdn: " + w.FQDN("ledger"),
		"by-address": "tailscale.com/tailnet-ip: " + ipv4.String(),
	} {
		services[name] = w.Apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: own, name: %[1]s, annotations: {tailscale.com/hostname: %[1]s, %[2]s}}
spec: {type: ExternalName, externalName: %[3]s}
`, name, target, world.ClusterName(cluster.ProxyNamespace, names.DedicatedProxy("Service", "own", name)))
	}
	for name, service := range services {
		service.AwaitStatus(t, "reason:ProxyCreated")
		w.AwaitEcho(t, fromCluster, "http://"+world.ClusterName("own", name), "ledger")
		world.AwaitDatagram(t, fromCluster, world.ClusterName("own", name)+":80")
		deleteDedicated(t, service, name)
	}
}

func checkReadsOnlyItsOwnSecrets(t *testing.T, proxy string) {
	t.Helper()
	for request, want := range map[string]bool{"get " + proxy + "-0": true, "get ingress-0": false, "list ": false, "watch ": false} {
		verb, name, _ := strings.Cut(request, " ")
		review, err := w.Kube.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               "system:serviceaccount:" + cluster.ProxyNamespace + ":" + proxy,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: cluster.ProxyNamespace, Resource: "secrets", Verb: verb, Name: name},
			},
		}, metav1.CreateOptions{})
		world.Must(t, err)
		if review.Status.Allowed != want {
			t.Errorf("%q is allowed: %t, want %t", request, review.Status.Allowed, want)
		}
	}
}

// deleteDedicated checks that a source outlasts its device, and that its proxy's objects follow.
func deleteDedicated(t *testing.T, source world.Object, hostname string) {
	t.Helper()
	source.Delete(t)
	for _, device := range w.Tailnet.Devices() {
		if device.Name == w.FQDN(hostname) {
			t.Errorf("the device %s is left", device.Name)
		}
	}
	selector := names.LabelParentNamespace + "=" + source.GetNamespace() + "," + names.LabelParent + "=" + source.GetName()
	own := metav1.ListOptions{LabelSelector: selector}
	world.Eventually(t, "the proxy's Pod and Secrets are gone", func() error {
		pods, podsErr := w.Kube.CoreV1().Pods(cluster.ProxyNamespace).List(t.Context(), own)
		secrets, secretsErr := w.Kube.CoreV1().Secrets(cluster.ProxyNamespace).List(t.Context(), own)
		return errors.Join(podsErr, secretsErr, world.Equal(len(pods.Items)+len(secrets.Items), 0))
	})
}
