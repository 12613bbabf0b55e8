//go:build traffic && linux

package traffic

import (
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestServiceCarriesTCPAndUDPThroughEitherReplica(t *testing.T) {
	useSharedIngress(t, "translated")
	w.LoadBalancer(t, "translated", sharedIngress).AwaitStatus(t, "hostname:"+w.FQDN("translated"))
	w.AwaitHosts(t, "translated", "ingress-0", "ingress-1")

	for _, replica := range w.Pods(sharedIngress) {
		w.Control.Prefer("svc:translated", replica.Name)
		for family, address := range w.AddressesOf("translated") {
			port := net.JoinHostPort(address, "80")
			world.Eventually(t, port+" is reached through "+replica.Name, func() error {
				account, err := w.Echo(t.Context(), w.FromTailnet, "http://"+port)
				return errors.Join(err, world.Equal(account.Client, replica.Status.PodIPs[family].IP))
			})
			world.AwaitDatagram(t, w.FromTailnet, port)
		}
	}
}

// The Service has only an IPv4 ClusterIP, which address translation could not offer over IPv6.
func TestForwardingOffersOnlyDeclaredPortsOverBothFamilies(t *testing.T) {
	useSharedIngress(t, "forwarded")
	w.Apply(t, `
apiVersion: v1
kind: Service
metadata:
  namespace: forwarded
  name: exposed
  annotations:
    tailscale.com/expose: "true"
    tailscale.com/proxy-group: ingress
    tailscale.com/hostname: forwarded
    tailsyncer.dev/tcp-forward: "true"
spec:
  ipFamilies: [IPv4]
  selector: {app: app}
  ports: [{port: 5432, targetPort: 8080}]
`)
	w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN("forwarded")+":5432", "app")
	world.Must(t, world.Equal(len(w.AddressesOf("forwarded")), 2))
	for _, address := range w.AddressesOf("forwarded") {
		w.AwaitEcho(t, w.FromTailnet, "http://"+net.JoinHostPort(address, "5432"), "app")
		// The backend listens on 8080, and the proxy's health check on 9002.
		for _, port := range []string{"8080", "9002"} {
			world.Must(t, world.Unreachable(t.Context(), w.FromTailnet, net.JoinHostPort(address, port)))
		}
	}
}

func TestProxyProtocolShowsTheClientsAddress(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1", "2"} {
		t.Run(version, func(t *testing.T) {
			name := "proxy-protocol-" + version
			useSharedIngress(t, name)
			w.LoadBalancer(t, name, sharedIngress, `tailsyncer.dev/tcp-forward: "true"`, `tailsyncer.dev/proxy-protocol: "`+version+`"`)

			w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN(name), "app")
			ipv4, ipv6 := w.Client.TailscaleIPs()
			for family, own := range []string{ipv4.String(), ipv6.String()} {
				url := "http://" + net.JoinHostPort(w.AddressesOf(name)[family], "80")
				world.Must(t, world.Equal(w.AwaitEcho(t, w.FromTailnet, url, "app").Client, own))
			}
		})
	}
}

// A proxy exits if a port that it serves changes type, so this starts without TLS.
func TestTLSIsTerminatedOnAPortThatWasPlain(t *testing.T) {
	useSharedIngress(t, "terminated")
	w.LoadBalancer(t, "terminated", sharedIngress, `tailsyncer.dev/tcp-forward: "true"`)
	w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN("terminated")+":443", "app")

	w.LoadBalancer(t, "terminated", sharedIngress, `tailsyncer.dev/tcp-forward: "true"`, `tailsyncer.dev/terminate-tls: "443"`)
	world.Must(t, world.Equal(w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("terminated"), "app").Port, 8081))
	world.Must(t, world.Equal(w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN("terminated"), "app").Port, 8080))
}

func TestUserspaceGroupServesUnderRestrictedPodSecurity(t *testing.T) {
	// The other groups wait until this one is in, for they share its namespace.
	w.EnforcePodSecurity(t, "restricted")
	func() {
		defer w.EnforcePodSecurity(t, "privileged")
		w.Apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: userspace, annotations: {tailsyncer.dev/userspace: "true"}}
spec: {type: ingress, replicas: 1}
`)
		w.AwaitReplicas(t, "userspace", 1)
	}()
	t.Parallel()

	status, err := node.ReadProc(w.Pods("userspace")[0], "status")
	world.Must(t, err)
	if strings.Contains(status, "\nUid:\t0\t") || !strings.Contains(status, "\nCapEff:\t0000000000000000\n") {
		t.Errorf("the proxy runs as root, or has capabilities:\n%s", status)
	}

	w.UseNamespace(t, "userspace-web")
	w.UseNamespace(t, "userspace-tcp")
	w.Ingress(t, "userspace-web", "userspace")
	service := w.LoadBalancer(t, "userspace-tcp", "userspace")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("userspace-web"), "app")
	w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN("userspace-tcp"), "app")
	service.AwaitStatus(t, "ProtocolNotForwarded", "UDP")
	w.CheckNoRestarts(t, "userspace")
}
