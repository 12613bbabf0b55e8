//go:build traffic && linux

package traffic

import (
	"errors"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestIngressRoutesByPathThroughEitherReplica(t *testing.T) {
	useSharedIngress(t, "paths")
	w.Backend(t, "paths", "api")
	ingress := w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: paths, name: app, annotations: {tailscale.com/proxy-group: ingress}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [paths]}]
  rules:
    - http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: app, port: {name: http}}}}
          - {path: /api, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}
`)
	ingress.AwaitStatus(t, "hostname:"+w.FQDN("paths"), "port:443")
	w.AwaitHosts(t, "paths", "ingress-0", "ingress-1")

	url := "https://" + w.FQDN("paths")
	for _, replica := range w.Pods(sharedIngress) {
		w.Control.Prefer("svc:paths", replica.Name)
		world.Eventually(t, "requests pass through "+replica.Name, func() error {
			account, err := w.Echo(t.Context(), w.FromTailnet, url)
			return errors.Join(err, world.Equal(account.Client, replica.Status.PodIP))
		})
		for uri, server := range map[string]string{
			"/":               "app",
			"/apiary":         "app",
			"/api":            "api",
			"/api/":           "api",
			"/api/v1/a%20b?c": "api",
		} {
			if account := w.AwaitEcho(t, w.FromTailnet, url+uri, server); account.URI != uri {
				t.Errorf("%s reached %s as %s", uri, server, account.URI)
			}
		}
	}
	world.Must(t, world.Unreachable(t.Context(), w.FromTailnet, w.FQDN("paths")+":80"))
}

func TestIngressRedirectsToHTTPS(t *testing.T) {
	useSharedIngress(t, "redirect")
	w.Ingress(t, "redirect", sharedIngress, `tailscale.com/http-redirect: "true"`)

	location := "https://" + w.FQDN("redirect") + "/a/b?c=d"
	awaitRedirects(t, "redirect", "/a/b?c=d")
	world.Must(t, world.Equal(w.AwaitEcho(t, w.FromTailnet, location, "app").URI, "/a/b?c=d"))
	// Port 80 draws requests while the certificate is on order. They must not order another.
	world.Must(t, world.Equal(w.Authority.Issued(w.FQDN("redirect")), 1))
}

// awaitRedirects checks that port 80 leads to the name on the certificate, however the client writes the host.
func awaitRedirects(t *testing.T, hostname, uri string) {
	t.Helper()
	fqdn, from := w.FQDN(hostname), world.Origin(w.FromTailnet)
	for _, host := range []string{fqdn, hostname, hostname + ":80", fqdn + ":80"} {
		world.Eventually(t, "port 80 redirects "+host, func() error {
			header, _, err := w.Fetch(t.Context(), from.To(fqdn+":80"), http.MethodGet, "http://"+host+uri, "")
			moved := world.Equal[error](err, world.StatusError(http.StatusMovedPermanently))
			return errors.Join(moved, world.Equal(header.Get("Location"), "https://"+fqdn+uri))
		})
	}
}

func TestHTTPOnlyIngressGetsNoCertificate(t *testing.T) {
	useSharedIngress(t, "plain")
	w.Ingress(t, "plain", sharedIngress, `tailsyncer.dev/http-only: "true"`)

	w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN("plain"), "app")
	world.Must(t, world.Unreachable(t.Context(), w.FromTailnet, w.FQDN("plain")+":443"))
	world.Must(t, world.Equal(w.Authority.Issued(w.FQDN("plain")), 0))
	_, err := w.Kube.CoreV1().Secrets(cluster.ProxyNamespace).Get(t.Context(), w.FQDN("plain"), metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		t.Errorf("reading the TLS Secret gave %v, want none to exist", err)
	}
}

func TestIngressServesSeveralHostsDespiteAConflict(t *testing.T) {
	useSharedIngress(t, "taken")
	w.Ingress(t, "taken", sharedIngress)
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("taken"), "app")

	w.UseNamespace(t, "hosts")
	w.Backend(t, "hosts", "shop")
	w.Backend(t, "hosts", "blog")
	several := w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: hosts, name: several, annotations: {tailscale.com/proxy-group: ingress}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [shop, blog, taken]}]
  rules:
    - {host: shop, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}]}}
    - {host: blog, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: blog, port: {number: 80}}}}]}}
    - {host: taken, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: blog, port: {number: 80}}}}]}}
`)
	several.AwaitStatus(t, "hostname:"+w.FQDN("shop"), "hostname:"+w.FQDN("blog"), "HostnameTaken")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("shop"), "shop")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("blog"), "blog")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("taken"), "app")
}

func TestIngressReachesHeadlessAndExternalNameBackends(t *testing.T) {
	useSharedIngress(t, "backends")
	w.Backend(t, "backends", "aliased")
	w.Apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: backends, name: headless}
spec: {clusterIP: None, selector: {app: app}, ports: [{name: http, port: 80, targetPort: web}, {name: other, port: 81, targetPort: 8081}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: backends, name: external}
spec: {type: ExternalName, externalName: aliased.backends.svc.cluster.local}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: backends, name: app, annotations: {tailscale.com/proxy-group: ingress}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [backends]}]
  rules:
    - http:
        paths:
          - {path: /named, pathType: Prefix, backend: {service: {name: headless, port: {name: http}}}}
          - {path: /numbered, pathType: Prefix, backend: {service: {name: headless, port: {number: 81}}}}
          - {path: /external, pathType: Prefix, backend: {service: {name: external, port: {number: 80}}}}
`)
	url := "https://" + w.FQDN("backends")
	world.Must(t, world.Equal(w.AwaitEcho(t, w.FromTailnet, url+"/named", "app").Port, 8080))
	world.Must(t, world.Equal(w.AwaitEcho(t, w.FromTailnet, url+"/numbered", "app").Port, 8081))
	w.AwaitEcho(t, w.FromTailnet, url+"/external", "aliased")
}

func TestFailoverHandsTrafficToAnotherCluster(t *testing.T) {
	useSharedIngress(t, "failover")
	w.Ingress(t, "failover", sharedIngress, `tailsyncer.dev/failover: "true"`, `tailsyncer.dev/http-only: "true"`)
	url := "http://" + w.FQDN("failover")
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	w.HostElsewhere(t, "failover", "standby")
	w.AwaitHosts(t, "failover", "ingress-0", "ingress-1", "standby")

	w.Backend(t, "failover", "app").Delete(t)
	w.AwaitHosts(t, "failover", "standby")
	w.AwaitEcho(t, w.FromTailnet, url, "standby")

	w.Backend(t, "failover", "app")
	w.AwaitHosts(t, "failover", "ingress-0", "ingress-1", "standby")
	w.Control.Prefer("svc:failover", "ingress-0")
	w.AwaitEcho(t, w.FromTailnet, url, "app")
}

func TestEveryReplicaServesTheSuccessorOfADeletedCertificate(t *testing.T) {
	t.Parallel()
	const group = "leaked"
	name := w.FQDN("lost")
	w.UseNamespace(t, "lost")
	w.UseGroup(t, group, "ingress", 2)
	w.Ingress(t, "lost", group)
	// servedByBoth also makes the second replica keep the certificate in memory.
	servedByBoth := func() {
		t.Helper()
		for _, replica := range []string{group + "-0", group + "-1"} {
			world.Eventually(t, replica+" serves the certificate in the Secret", func() error {
				return w.CheckCertificate(t, "lost", replica)
			})
		}
	}
	w.AwaitHosts(t, "lost", group+"-0", group+"-1")
	servedByBoth()
	first, issuer := w.Certificate(t, "lost"), w.Pods(group)[0].UID

	// No request is made meanwhile, as one to the issuer would prompt it by itself.
	secrets := w.Kube.CoreV1().Secrets(cluster.ProxyNamespace)
	world.Must(t, secrets.Delete(t.Context(), name, metav1.DeleteOptions{}))
	world.Eventually(t, "there is a new certificate", func() error {
		secret, err := secrets.Get(t.Context(), name, metav1.GetOptions{})
		return errors.Join(err, world.Equal(len(secret.Data[corev1.TLSCertKey]) > 0, true))
	})
	world.Must(t, world.Equal(w.Certificate(t, "lost") == first, false))
	servedByBoth()
	world.Must(t, world.Equal(w.Pods(group)[0].UID, issuer))
}
