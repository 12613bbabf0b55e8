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
)

func TestIngressRoutesByPathThroughEitherReplica(t *testing.T) {
	useSharedIngress(t, "paths")
	backend(t, "paths", "api")
	ingress := apply(t, `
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
	ingress.awaitStatus(t, "hostname:"+fqdn("paths"), "port:443")
	awaitHosts(t, "paths", "ingress-0", "ingress-1")

	url := "https://" + fqdn("paths")
	for _, replica := range pods(sharedIngress) {
		coordination.Prefer("svc:paths", replica.Name)
		eventually(t, "requests pass through "+replica.Name, func() error {
			account, err := echo(t.Context(), fromTailnet, url)
			return errors.Join(err, equal(account.Client, replica.Status.PodIP))
		})
		for uri, server := range map[string]string{
			"/":               "app",
			"/apiary":         "app",
			"/api":            "api",
			"/api/":           "api",
			"/api/v1/a%20b?c": "api",
		} {
			if account := awaitEcho(t, fromTailnet, url+uri, server); account.URI != uri {
				t.Errorf("%s reached %s as %s", uri, server, account.URI)
			}
		}
	}
	must(t, unreachable(t.Context(), fromTailnet, fqdn("paths")+":80"))
}

func TestIngressRedirectsToHTTPS(t *testing.T) {
	useSharedIngress(t, "redirect")
	ingress(t, "redirect", sharedIngress, `tailscale.com/http-redirect: "true"`)

	location := "https://" + fqdn("redirect") + "/a/b?c=d"
	eventually(t, "port 80 redirects", func() error {
		header, _, err := fetch(t.Context(), fromTailnet, http.MethodGet, "http://"+fqdn("redirect")+"/a/b?c=d", "")
		return errors.Join(equal[error](err, statusError(http.StatusMovedPermanently)), equal(header.Get("Location"), location))
	})
	must(t, equal(awaitEcho(t, fromTailnet, location, "app").URI, "/a/b?c=d"))
	// Port 80 draws requests while the certificate is on order. They must not order another.
	must(t, equal(authority.Issued(fqdn("redirect")), 1))
}

func TestHTTPOnlyIngressGetsNoCertificate(t *testing.T) {
	useSharedIngress(t, "plain")
	ingress(t, "plain", sharedIngress, `tailsyncer.dev/http-only: "true"`)

	awaitEcho(t, fromTailnet, "http://"+fqdn("plain"), "app")
	must(t, unreachable(t.Context(), fromTailnet, fqdn("plain")+":443"))
	must(t, equal(authority.Issued(fqdn("plain")), 0))
	_, err := kube.CoreV1().Secrets(cluster.ProxyNamespace).Get(t.Context(), fqdn("plain"), metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		t.Errorf("reading the TLS Secret gave %v, want none to exist", err)
	}
}

func TestIngressServesSeveralHostsDespiteAConflict(t *testing.T) {
	useSharedIngress(t, "taken")
	ingress(t, "taken", sharedIngress)
	awaitEcho(t, fromTailnet, "https://"+fqdn("taken"), "app")

	useNamespace(t, "hosts")
	backend(t, "hosts", "shop")
	backend(t, "hosts", "blog")
	several := apply(t, `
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
	several.awaitStatus(t, "hostname:"+fqdn("shop"), "hostname:"+fqdn("blog"), "HostnameTaken")
	awaitEcho(t, fromTailnet, "https://"+fqdn("shop"), "shop")
	awaitEcho(t, fromTailnet, "https://"+fqdn("blog"), "blog")
	awaitEcho(t, fromTailnet, "https://"+fqdn("taken"), "app")
}

func TestIngressReachesHeadlessAndExternalNameBackends(t *testing.T) {
	useSharedIngress(t, "backends")
	backend(t, "backends", "aliased")
	apply(t, `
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
	url := "https://" + fqdn("backends")
	must(t, equal(awaitEcho(t, fromTailnet, url+"/named", "app").Port, 8080))
	must(t, equal(awaitEcho(t, fromTailnet, url+"/numbered", "app").Port, 8081))
	awaitEcho(t, fromTailnet, url+"/external", "aliased")
}

func TestFailoverHandsTrafficToAnotherCluster(t *testing.T) {
	useSharedIngress(t, "failover")
	ingress(t, "failover", sharedIngress, `tailsyncer.dev/failover: "true"`, `tailsyncer.dev/http-only: "true"`)
	url := "http://" + fqdn("failover")
	awaitEcho(t, fromTailnet, url, "app")
	hostElsewhere(t, "failover", "standby")
	awaitHosts(t, "failover", "ingress-0", "ingress-1", "standby")

	backend(t, "failover", "app").delete(t)
	awaitHosts(t, "failover", "standby")
	awaitEcho(t, fromTailnet, url, "standby")

	backend(t, "failover", "app")
	awaitHosts(t, "failover", "ingress-0", "ingress-1", "standby")
	coordination.Prefer("svc:failover", "ingress-0")
	awaitEcho(t, fromTailnet, url, "app")
}

func TestLostCertificateIsIssuedAgainWithoutARestart(t *testing.T) {
	useSharedIngress(t, "lost")
	ingress(t, "lost", sharedIngress)
	awaitEcho(t, fromTailnet, "https://"+fqdn("lost"), "app")
	first, issuer := certificate(t, "lost"), pods(sharedIngress)[0].UID

	// No request is made meanwhile, as one to the issuer would prompt it by itself.
	secrets := kube.CoreV1().Secrets(cluster.ProxyNamespace)
	must(t, secrets.Delete(t.Context(), fqdn("lost"), metav1.DeleteOptions{}))
	eventually(t, "there is a new certificate", func() error {
		secret, err := secrets.Get(t.Context(), fqdn("lost"), metav1.GetOptions{})
		return errors.Join(err, equal(len(secret.Data[corev1.TLSCertKey]) > 0, true))
	})
	must(t, equal(certificate(t, "lost") == first, false))
	awaitHosts(t, "lost", "ingress-0", "ingress-1")
	awaitEcho(t, fromTailnet, "https://"+fqdn("lost"), "app")
	must(t, equal(pods(sharedIngress)[0].UID, issuer))
}

func certificate(t *testing.T, hostname string) string {
	t.Helper()
	return string(secret(t, fqdn(hostname)).Data[corev1.TLSCertKey])
}
