package scenario

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

const certificateFixture = `
kind: Secret
stringData: {tls.crt: %q, tls.key: %q}`

// certificate applies a Secret with a certificate that signs itself. Its dates suit both the real clock and the offline one.
func (r *run) certificate(s *step) error {
	padding, err := strconv.Atoi(s.option("padding", "0"))
	if err != nil {
		return mistakef("--padding is a number of bytes")
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "scenario" + strings.Repeat(".", padding*3/8)}, DNSNames: s.args[1:],
		NotBefore: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	if s.options["expired"] != "" {
		template.NotAfter = template.NotBefore.AddDate(1, 0, 0)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalECPrivateKey(key)
	if err := errors.Join(signErr, keyErr); err != nil {
		return err
	}
	return r.fixture(s, certificateFixture,
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}))
}

func (r *run) checkRouter(s *step) error {
	data, err := r.secretData(names.RouterSecret(s.args[0]))
	if err != nil {
		return err
	}
	var table routing.Table
	if err := json.Unmarshal([]byte(show(data[routing.TableFile])), &table); err != nil {
		return err
	}
	view := object{"certificates": len(table.Certificates)}
	for _, port := range table.Ports {
		listeners := object{}
		for _, listener := range port.Listeners {
			var certificates []object
			for _, id := range listener.Certificates {
				pair, err := tls.X509KeyPair([]byte(table.Certificates[id].Certificate), []byte(table.Certificates[id].Key))
				if err != nil {
					return fmt.Errorf("certificate %s: %w", id, err)
				}
				certificates = append(certificates, object{"id": id, "hosts": pair.Leaf.DNSNames})
			}
			listeners[cmp.Or(listener.Hostname, "*")] = object{"certificates": certificates, "rules": listener.Rules}
		}
		hostname := names.Hostname(port.Service)
		if view[hostname] == nil {
			view[hostname] = object{}
		}
		view[hostname].(object)[fmt.Sprint(port.Number)] = object{"socket": port.Socket, "tls": port.TLS, "listeners": listeners}
	}
	return r.matchBody(s.body, toJSON(view), "router")
}
