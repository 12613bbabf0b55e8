package server

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
)

type keyPair struct {
	certificate, key []byte
	notAfter         time.Time
	// client trusts this certificate alone.
	client *http.Client
}

func newKeyPair(t *testing.T, lifetime time.Duration) keyPair {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(lifetime).Truncate(time.Second), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)

	roots := x509.NewCertPool()
	pair := keyPair{
		certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		key:         pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		notAfter:    template.NotAfter,
		client:      &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
	}
	roots.AppendCertsFromPEM(pair.certificate)
	return pair
}

func TestCertificateIsReloadedOnceBothFilesMatch(t *testing.T) {
	certificateFile, keyFile := filepath.Join(t.TempDir(), "tls.crt"), filepath.Join(t.TempDir(), "tls.key")
	if _, err := LoadCertificate(certificateFile, keyFile, zerolog.Nop()); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("missing files gave %v", err)
	}
	first, second := newKeyPair(t, time.Hour), newKeyPair(t, 2*time.Hour)
	must(t, os.WriteFile(certificateFile, first.certificate, 0o600))
	must(t, os.WriteFile(keyFile, first.key, 0o600))

	var log bytes.Buffer
	options := optionsFor(echo)
	var err error
	options.Certificate, err = LoadCertificate(certificateFile, keyFile, zerolog.New(&log))
	must(t, err)
	address, stop := listen(t, New(options))
	serves := func(pair keyPair) {
		t.Helper()
		if status, err := fetch(t, pair.client, "POST", "https://"+address+syncPath); status != 200 ||
			!options.Certificate.NotAfter().Equal(pair.notAfter) {
			t.Errorf("got %d, %v, from a certificate good until %s", status, err, options.Certificate.NotAfter())
		}
	}
	serves(first)
	must(t, os.WriteFile(certificateFile, second.certificate, 0o600))
	serves(first)
	must(t, os.WriteFile(keyFile, second.key, 0o600))
	serves(second)

	must(t, stop())
	if strings.Count(log.String(), "cannot reload") != 1 || strings.Count(log.String(), `"reloaded"`) != 1 {
		t.Errorf("the log is:\n%s", &log)
	}
}
