package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"
)

// Certificate is the server's TLS certificate, kept in step with its files.
type Certificate struct{ files reloading[*tls.Certificate] }

// LoadCertificate reads a certificate and its key, both in PEM.
func LoadCertificate(certificateFile, keyFile string, log zerolog.Logger) (*Certificate, error) {
	certificate := &Certificate{files: reloading[*tls.Certificate]{paths: []string{certificateFile, keyFile}, parse: parseKeyPair, log: log}}
	if _, err := certificate.files.load(); err != nil {
		return nil, fmt.Errorf("reading the TLS certificate from %s and %s: %w", certificateFile, keyFile, err)
	}
	return certificate, nil
}

func parseKeyPair(contents [][]byte) (*tls.Certificate, error) {
	if len(contents[0]) == 0 || len(contents[1]) == 0 {
		return nil, errors.New("a file is empty")
	}
	pair, err := tls.X509KeyPair(contents[0], contents[1])
	return &pair, err
}

// NotAfter returns when the certificate in use expires.
func (c *Certificate) NotAfter() time.Time { return c.files.current().Leaf.NotAfter }

func (c *Certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return c.files.current(), nil
}
