//go:build traffic && linux

package traffic

import (
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func testLongConnectionsOutliveChangesButNotTheirReplica(t *testing.T) {
	t.Parallel()
	const group = "streams"
	hostnames := []string{"stream-web", "stream-translated", "stream-forwarded"}
	w.UseGroup(t, group, "ingress", 2)
	for _, namespace := range append([]string{"passing-web", "passing-tcp"}, hostnames...) {
		w.UseNamespace(t, namespace)
	}
	w.Ingress(t, "stream-web", group)
	w.LoadBalancer(t, "stream-translated", group)
	w.Apply(t, `
apiVersion: v1
kind: Service
metadata:
  namespace: stream-forwarded
  name: exposed
  annotations: {tailscale.com/expose: "true", tailscale.com/proxy-group: %s, tailscale.com/hostname: stream-forwarded,
    tailsyncer.dev/tcp-forward: "true"}
spec: {selector: {app: app}, ports: [{port: 80, targetPort: 8080}]}
`, group)

	urls := map[string]string{}
	streams := map[string]io.ReadWriteCloser{}
	for _, hostname := range hostnames {
		w.AwaitHosts(t, hostname, group+"-0", group+"-1")
		w.Control.Prefer("svc:"+hostname, group+"-0")
		if urls[hostname] = "http://" + w.AddressesOf(hostname)[0]; hostname == "stream-web" {
			urls[hostname] = "https://" + w.FQDN(hostname)
		}
		world.Eventually(t, "requests pass through the first replica", func() error {
			account, err := w.Echo(t.Context(), w.FromTailnet, urls[hostname])
			return errors.Join(err, world.Equal(account.Client, w.Pods(group)[0].Status.PodIP))
		})
		streams[hostname] = upgrade(t, urls[hostname])
	}
	expectOpen := func(after string) {
		t.Helper()
		for hostname, stream := range streams {
			if err := ping(stream); err != nil {
				t.Fatalf("the connection to %s did not outlive %s: %v", hostname, after, err)
			}
		}
	}

	passing := []world.Object{w.Ingress(t, "passing-web", group), w.LoadBalancer(t, "passing-tcp", group)}
	w.AwaitHosts(t, "passing-web", group+"-0", group+"-1")
	w.AwaitHosts(t, "passing-tcp", group+"-0", group+"-1")
	expectOpen("the coming of other names")
	for _, object := range passing {
		object.Delete(t)
	}
	expectOpen("the going of other names")

	w.Backend(t, "stream-web", "next")
	w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: stream-web, name: app, annotations: {tailscale.com/proxy-group: %s}}
spec: {ingressClassName: tailscale, tls: [{hosts: [stream-web]}], defaultBackend: {service: {name: next, port: {name: http}}}}
`, group)
	w.AwaitEcho(t, w.FromTailnet, urls["stream-web"], "next")
	expectOpen("a change of backend")

	// The proxy stops advertising while it still runs. That moves the names' addresses, and so ends what was open.
	old := w.Pods(group)[0].UID
	deletePod(t, group+"-0")
	for _, hostname := range hostnames {
		w.AwaitHosts(t, hostname, group+"-1")
	}
	world.Must(t, world.Equal(w.Pods(group)[0].UID, old))
	for hostname, stream := range streams {
		world.Eventually(t, "the connection to "+hostname+" ends", func() error { return world.Equal(ping(stream) != nil, true) })
		world.Must(t, ping(upgrade(t, urls[hostname])))
	}
	awaitSuccessor(t, group, group+"-0", old)
}

// upgrade opens a connection on which the backend returns every byte, with the handshake of a WebSocket.
func upgrade(t *testing.T, url string) io.ReadWriteCloser {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	world.Must(t, err)
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
	transport := &http.Transport{DialContext: w.FromTailnet, TLSClientConfig: &tls.Config{RootCAs: w.Authority.Roots}}
	response, err := transport.RoundTrip(request)
	world.Must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	world.Must(t, world.Equal(response.StatusCode, http.StatusSwitchingProtocols))
	return response.Body.(io.ReadWriteCloser)
}

func ping(stream io.ReadWriteCloser) error {
	defer time.AfterFunc(10*time.Second, func() { _ = stream.Close() }).Stop()
	answer := make([]byte, len("ping"))
	if _, err := io.WriteString(stream, "ping"); err != nil {
		return err
	}
	_, err := io.ReadFull(stream, answer)
	return errors.Join(err, world.Equal(string(answer), "ping"))
}
