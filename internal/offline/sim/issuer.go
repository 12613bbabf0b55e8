package sim

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	certificateLifetime = 90 * 24 * time.Hour
	// certificatesPerStep keeps a backlog from holding up the proxies' other work.
	certificatesPerStep = 50
)

// trackCertificates starts on the names that are new in the serve config and
// forgets those that left. A name that stays is not looked at again.
func (p *proxy) trackCertificates() {
	if !p.config.issuer {
		return
	}
	tracked := map[string]bool{}
	for _, service := range p.serving.Services {
		for address := range service.Web {
			if name, https := strings.CutSuffix(string(address), ":443"); https {
				tracked[name] = p.certificates[name]
			}
		}
		for _, handler := range service.TCP {
			if name := value(handler).TerminateTLS; name != "" {
				tracked[name] = p.certificates[name]
			}
		}
	}
	p.certificates = tracked
}

func (p *proxy) issueCertificates(ctx context.Context) error {
	var pending []string
	for name, done := range p.certificates {
		if !done {
			pending = append(pending, name)
		}
	}
	if len(pending) == 0 || p.sim.knobs.certificatesHeld || !p.tailnet().HTTPS() {
		return nil
	}
	rights, err := p.access(ctx)
	if err != nil {
		return err
	}
	slices.Sort(pending)
	var lacking error
	budget := certificatesPerStep
	for _, name := range pending {
		err := p.issue(ctx, name, rights)
		if _, waits := errors.AsType[wait](err); waits {
			lacking = err
			continue
		}
		if err != nil {
			return err
		}
		p.certificates[name] = true
		if p.sim.api.wrote {
			if budget--; budget == 0 {
				break
			}
		}
	}
	return lacking
}

// issue fills a name's TLS Secret, unless it holds a certificate already.
func (p *proxy) issue(ctx context.Context, name string, rights access) error {
	secret, err := get[corev1.Secret](ctx, p.sim.api, secrets, name)
	if err == nil && hasCertificate(secret) {
		// The issuer will not look at this name again, so a cached certificate that was since deleted must not count.
		secret, err = p.sim.api.liveSecret(ctx, name)
	}
	switch {
	case err != nil:
		return err
	case secret == nil:
		return missingSecret(name)
	case !rights.allows(name, "get", "patch"):
		return waitf("no Role lets it get and patch Secret %s", name)
	case hasCertificate(secret):
		return nil
	}
	data, err := NewCertificate(p.sim.issued[name]+1, p.sim.options.Now(), name)
	if err == nil {
		err = p.sim.api.patchSecret(ctx, name, data)
	}
	if err == nil {
		p.sim.issued[name]++
	}
	return err
}

func hasCertificate(secret *corev1.Secret) bool {
	return secret != nil && len(secret.Data[corev1.TLSCertKey]) > 0 && len(secret.Data[corev1.TLSPrivateKeyKey]) > 0
}

// NewCertificate returns the data of a TLS Secret. It signs itself with a key that follows from its hosts and serial
// number. It protects nothing, and a simulation can be repeated to the byte.
func NewCertificate(serial int, now time.Time, hosts ...string) (map[string][]byte, error) {
	seed := sha256.Sum256(fmt.Append(nil, strings.Join(hosts, " "), serial))
	key := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{
		SerialNumber: big.NewInt(int64(serial)),
		Subject:      pkix.Name{CommonName: "simulated"},
		DNSNames:     hosts,
		NotBefore:    now,
		NotAfter:     now.Add(certificateLifetime),
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return files{
		corev1.TLSCertKey:       pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		corev1.TLSPrivateKeyKey: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
	}, errors.Join(signErr, keyErr)
}
