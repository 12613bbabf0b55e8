//go:build headscale && linux

package headscale

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/ipn"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/echo"
	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// loadBalancer takes the namespace and the annotations.
const loadBalancer = `
apiVersion: v1
kind: Service
metadata: {namespace: %s, name: exposed, annotations: {%s}}
spec:
  type: LoadBalancer
  loadBalancerClass: tailscale
  selector: {app: app}
  ports: [{name: tcp, port: 5432, targetPort: 8080}, {name: udp, port: 5432, targetPort: 8080, protocol: UDP}]
`

// ingress takes the namespace, the annotations and further fields of the spec.
const ingress = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: %s, name: app, annotations: {%s}}
spec: {ingressClassName: tailscale, defaultBackend: {service: {name: app, port: {name: http}}}, %s}
`

func TestADedicatedLoadBalancerCarriesTrafficThroughARenameAndARetag(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "ports")
	service := w.Apply(t, loadBalancer, "ports", "tailscale.com/hostname: ports")
	service.AwaitStatus(t, "hostname:"+fqdn("ports"), "reason:ProxyCreated")
	w.AwaitEcho(t, w.FromTailnet, "http://"+fqdn("ports")+":5432", "app")
	world.AwaitDatagram(t, w.FromTailnet, fqdn("ports")+":5432")
	id := deviceCalled(t, "ports").NodeID

	w.Apply(t, loadBalancer, "ports", `tailscale.com/hostname: renamed, tailscale.com/tags: "tag:web"`)
	service.AwaitStatus(t, "hostname:"+fqdn("renamed"))
	world.Eventually(t, "the device has the new tag", func() error {
		device, err := api.Device(t.Context(), id)
		return errors.Join(err, world.Equal(err == nil && slices.Equal(device.Tags, []string{"tag:web"}), true))
	})
	w.AwaitEcho(t, w.FromTailnet, "http://"+fqdn("renamed")+":5432", "app")
	deleteWithDevice(t, service, "renamed")
}

func TestAProxyWhoseDeviceWasDeletedLogsInAgain(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "lost")
	service := w.Apply(t, loadBalancer, "lost", "tailscale.com/hostname: lost")
	service.AwaitStatus(t, "reason:ProxyCreated")
	first := deviceCalled(t, "lost").NodeID
	world.Must(t, api.DeleteDevice(t.Context(), first))
	world.Eventually(t, "a new device has the name", func() error {
		device := deviceCalled(t, "lost")
		return world.Equal(device != nil && device.NodeID != first, true)
	})
	w.AwaitEcho(t, w.FromTailnet, "http://"+fqdn("lost")+":5432", "app")
	deleteWithDevice(t, service, "lost")
}

func TestAnIngressIsPlainHTTPOnlyWhileItAsksForNoTLS(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "plain")
	const name = "plain-app-ingress"
	source := w.Apply(t, ingress, "plain", "", "")
	source.AwaitStatus(t, "hostname:"+fqdn(name), "ports:[map[port:80 protocol:TCP]]")
	w.AwaitEcho(t, w.FromTailnet, "http://"+fqdn(name)+"/page", "app")
	w.AwaitEcho(t, w.FromTailnet, "http://"+name+"/page", "app")

	pods, pod := w.Kube.CoreV1().Pods(cluster.ProxyNamespace), names.DedicatedProxy("Ingress", "plain", "app")+"-0"
	before, err := pods.Get(t.Context(), pod, metav1.GetOptions{})
	world.Must(t, errors.Join(err, pods.Delete(t.Context(), pod, metav1.DeleteOptions{})))
	world.Eventually(t, "a new Pod serves the name", func() error {
		reply, err := w.Echo(t.Context(), w.FromTailnet, "http://"+fqdn(name))
		return errors.Join(err, world.Equal(reply.Client != before.Status.PodIP, true))
	})

	w.Apply(t, ingress, "plain", "", "tls: [{hosts: ["+name+"]}]")
	awaitOnlyReason(t, source, "HTTPSNotEnabled", "asks for TLS")
	closed := func() error {
		if _, err := w.Echo(t.Context(), w.FromTailnet, "http://"+fqdn(name)); err == nil {
			return errors.New("it is served")
		}
		return nil
	}
	world.Eventually(t, "port 80 is closed", closed)
	world.Consistently(t, "port 80 stays closed", closed)

	w.Apply(t, ingress, "plain", `tailsyncer.dev/http-only: "true"`, "rules: [{host: wiki}]")
	source.AwaitStatus(t, "hostname:"+fqdn("wiki"))
	w.AwaitEcho(t, w.FromTailnet, "http://"+fqdn("wiki"), "app")
	deleteWithDevice(t, source, "wiki")
}

func TestAConnectorCarriesTheRoutesThatThePolicyApproves(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "subnet")
	var address string
	world.Eventually(t, "the backend has an address", func() error {
		pod, err := w.Kube.CoreV1().Pods("subnet").Get(t.Context(), "app", metav1.GetOptions{})
		address = pod.Status.PodIP
		return errors.Join(err, world.Equal(address != "", true))
	})
	client, err := join(t.Context(), "subnet-client")
	world.Must(t, err)
	defer client.Close()
	local, err := client.LocalClient()
	world.Must(t, err)
	_, err = local.EditPrefs(t.Context(), &ipn.MaskedPrefs{Prefs: ipn.Prefs{RouteAll: true}, RouteAllSet: true})
	world.Must(t, err)

	const connector = `
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata: {name: subnet}
spec: {subnetRouter: {advertiseRoutes: [%s]}}
`
	router := w.Apply(t, connector, address+"/32")
	router.AwaitStatus(t, "reason:ConnectorCreated", "reason:RoutesApproved")
	// The client could reach the backend directly, so it counts only if the request came from the Connector's Pod.
	world.Eventually(t, "a request goes through the Connector", func() error {
		reply, err := w.Echo(t.Context(), client.Dial, "http://"+address+":8080")
		return errors.Join(err, world.Equal(reply.Client, w.Pods("subnet")[0].Status.PodIP))
	})

	w.Apply(t, connector, address+"/32, 198.51.100.0/24")
	router.AwaitStatus(t, "unapprovedRoutes:[198.51.100.0/24]")
	deleteWithDevice(t, router, "subnet-connector")
}

func TestAnEgressGroupReachesAHostByNameAndByAddress(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "outbound")
	host, err := join(t.Context(), "database")
	world.Must(t, err)
	defer host.Close()
	listener, err := host.Listen("tcp", ":80")
	world.Must(t, err)
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(answer http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(answer).Encode(echo.Reply{Server: "database"})
		}))
	}()

	group := w.ApplyGroup(t, "egress", "egress", 1, "first")
	ipv4, _ := host.TailscaleIPs()
	for name, target := range map[string]string{
		"by-name":    "tailscale.com/tailnet-fqdn: " + fqdn("database"),
		"by-address": fmt.Sprint("tailscale.com/tailnet-ip: ", ipv4),
	} {
		service := w.Egress(t, "outbound", name, "egress", target)
		service.AwaitStatus(t, "reason:ReadyToRouteTraffic")
		w.AwaitEcho(t, podnet.Dial, "http://"+world.ClusterName("outbound", name), "database")
		service.Delete(t)
	}
	w.CheckNoRestarts(t, "egress")
	deleteWithDevice(t, group, "egress-0")
}
