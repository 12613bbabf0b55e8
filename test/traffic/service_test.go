//go:build traffic && linux

package traffic

import (
	"errors"
	"net"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func TestServiceCarriesTCPAndUDPThroughEitherReplica(t *testing.T) {
	useSharedIngress(t, "translated")
	loadBalancer(t, "translated", sharedIngress).awaitStatus(t, "hostname:"+fqdn("translated"))
	awaitHosts(t, "translated", "ingress-0", "ingress-1")

	for _, replica := range pods(sharedIngress) {
		coordination.Prefer("svc:translated", replica.Name)
		for family, address := range addressesOf("translated") {
			port := net.JoinHostPort(address, "80")
			eventually(t, port+" is reached through "+replica.Name, func() error {
				account, err := echo(t.Context(), fromTailnet, "http://"+port)
				return errors.Join(err, equal(account.Client, replica.Status.PodIPs[family].IP))
			})
			awaitDatagram(t, fromTailnet, port)
		}
	}
}

// The Service has only an IPv4 ClusterIP, which address translation could not offer over IPv6.
func TestForwardingOffersOnlyDeclaredPortsOverBothFamilies(t *testing.T) {
	useSharedIngress(t, "forwarded")
	apply(t, `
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
	awaitEcho(t, fromTailnet, "http://"+fqdn("forwarded")+":5432", "app")
	must(t, equal(len(addressesOf("forwarded")), 2))
	for _, address := range addressesOf("forwarded") {
		awaitEcho(t, fromTailnet, "http://"+net.JoinHostPort(address, "5432"), "app")
		// The backend listens on 8080, and the proxy's health check on 9002.
		for _, port := range []string{"8080", "9002"} {
			must(t, unreachable(t.Context(), fromTailnet, net.JoinHostPort(address, port)))
		}
	}
}

func TestProxyProtocolShowsTheClientsAddress(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1", "2"} {
		t.Run(version, func(t *testing.T) {
			name := "proxy-protocol-" + version
			useSharedIngress(t, name)
			loadBalancer(t, name, sharedIngress, `tailsyncer.dev/tcp-forward: "true"`, `tailsyncer.dev/proxy-protocol: "`+version+`"`)

			awaitEcho(t, fromTailnet, "http://"+fqdn(name), "app")
			ipv4, ipv6 := client.TailscaleIPs()
			for family, own := range []string{ipv4.String(), ipv6.String()} {
				url := "http://" + net.JoinHostPort(addressesOf(name)[family], "80")
				must(t, equal(awaitEcho(t, fromTailnet, url, "app").Client, own))
			}
		})
	}
}

// A proxy exits if a port that it serves changes type, so this starts without TLS.
func TestTLSIsTerminatedOnAPortThatWasPlain(t *testing.T) {
	useSharedIngress(t, "terminated")
	loadBalancer(t, "terminated", sharedIngress, `tailsyncer.dev/tcp-forward: "true"`)
	awaitEcho(t, fromTailnet, "http://"+fqdn("terminated")+":443", "app")

	loadBalancer(t, "terminated", sharedIngress, `tailsyncer.dev/tcp-forward: "true"`, `tailsyncer.dev/terminate-tls: "443"`)
	must(t, equal(awaitEcho(t, fromTailnet, "https://"+fqdn("terminated"), "app").Port, 8081))
	must(t, equal(awaitEcho(t, fromTailnet, "http://"+fqdn("terminated"), "app").Port, 8080))
}

func TestUserspaceGroupServesUnderRestrictedPodSecurity(t *testing.T) {
	// The other groups wait until this one is in, for they share its namespace.
	enforcePodSecurity(t, "restricted")
	func() {
		defer enforcePodSecurity(t, "privileged")
		apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: userspace, annotations: {tailsyncer.dev/userspace: "true"}}
spec: {type: ingress, replicas: 1}
`)
		awaitReplicas(t, "userspace", 1)
	}()
	t.Parallel()

	status, err := node.ReadProc(pods("userspace")[0], "status")
	must(t, err)
	if strings.Contains(status, "\nUid:\t0\t") || !strings.Contains(status, "\nCapEff:\t0000000000000000\n") {
		t.Errorf("the proxy runs as root, or has capabilities:\n%s", status)
	}

	useNamespace(t, "userspace-web")
	useNamespace(t, "userspace-tcp")
	ingress(t, "userspace-web", "userspace")
	service := loadBalancer(t, "userspace-tcp", "userspace")
	awaitEcho(t, fromTailnet, "https://"+fqdn("userspace-web"), "app")
	awaitEcho(t, fromTailnet, "http://"+fqdn("userspace-tcp"), "app")
	service.awaitStatus(t, "ProtocolNotForwarded", "UDP")
	checkNoRestarts(t, "userspace")
}

func enforcePodSecurity(t *testing.T, level string) {
	t.Helper()
	patch := `{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "` + level + `"}}}`
	_, err := kube.CoreV1().Namespaces().Patch(t.Context(), cluster.ProxyNamespace, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	must(t, err)
}
