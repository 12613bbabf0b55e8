package world

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"testing"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// sign makes a certificate with a new key. Without an issuer, it signs itself.
func sign(template *x509.Certificate, issuer *tls.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(0, 3, 0)
	signed, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(signed)
	return &tls.Certificate{Leaf: leaf, PrivateKey: key}, err
}

// trustOwnAuthority makes the authority of the tenants' own domains, and has the client trust it.
func (w *World) trustOwnAuthority() (err error) {
	w.ownAuthority, err = sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "own domains"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
	if err == nil {
		w.Authority.Roots.AddCert(w.ownAuthority.Leaf)
	}
	return err
}

// OwnCertificate writes a new certificate for some hosts to a TLS Secret, as cert-manager does at first and at each renewal.
func (w *World) OwnCertificate(t testing.TB, namespace, secret string, hosts ...string) *x509.Certificate {
	t.Helper()
	signed, err := sign(&x509.Certificate{DNSNames: hosts}, w.ownAuthority)
	Must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(signed.PrivateKey)
	Must(t, err)
	w.Apply(t, `
apiVersion: v1
kind: Secret
metadata: {namespace: %s, name: %s}
type: kubernetes.io/tls
stringData: {tls.crt: %q, tls.key: %q}
`, namespace, secret,
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed.Leaf.Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	return signed.Leaf
}

// Resolving connects to one host on whatever port is asked for, as if DNS gave that host for every name.
func (o Origin) Resolving(host string) Origin {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(address)
		return o(ctx, network, net.JoinHostPort(host, port))
	}
}

// IngressAddresses waits for the IP addresses in an Ingress's status, which are what external-dns would publish.
func (w *World) IngressAddresses(t testing.TB, namespace, name string) (addresses []string) {
	t.Helper()
	var ingress *networkingv1.Ingress
	Eventually(t, "Ingress "+name+" has IP addresses", func() (err error) {
		ingress, err = w.Kube.NetworkingV1().Ingresses(namespace).Get(t.Context(), name, metav1.GetOptions{})
		if err == nil && (len(ingress.Status.LoadBalancer.Ingress) == 0 || ingress.Status.LoadBalancer.Ingress[0].IP == "") {
			return errors.New("it has none, and says: " + ingress.Annotations[names.AnnotationStatus])
		}
		return err
	})
	for _, entry := range ingress.Status.LoadBalancer.Ingress {
		addresses = append(addresses, entry.IP)
	}
	return addresses
}

// Person joins a device that has a user and no tags. It returns the device as an Origin, and the user's login name.
func (w *World) Person(t testing.TB, hostname string) (from Origin, login string) {
	t.Helper()
	w.Control.Untag(hostname)
	device, err := w.Control.Join(t.Context(), hostname, t.TempDir())
	Must(t, err)
	t.Cleanup(func() { _ = device.Close() })
	client, err := device.LocalClient()
	Must(t, err)
	status, err := client.Status(t.Context())
	Must(t, err)
	return device.Dial, status.User[status.Self.UserID].LoginName
}
