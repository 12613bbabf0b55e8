// Package acme runs Pebble, Let's Encrypt's certificate authority for tests, so
// that the stock proxies get their certificates the way they really do.
package acme

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"k8s.io/client-go/util/cert"
)

// Authority is a running certificate authority.
type Authority struct {
	DirectoryURL string
	// ServerCertificate, in PEM, is what clients of DirectoryURL must trust.
	ServerCertificate []byte
	// Roots verifies the certificates that it issues.
	Roots *x509.CertPool

	mu     sync.Mutex
	issued map[string]int
}

// Start serves an authority on a free port until ctx ends. It checks DNS-01
// challenges with the resolver, over TCP.
func Start(ctx context.Context, address netip.Addr, resolver netip.AddrPort, output io.Writer) (*Authority, error) {
	// By default Pebble dawdles and rejects good requests, to harden clients.
	err := errors.Join(os.Setenv("PEBBLE_VA_NOSLEEP", "1"), os.Setenv("PEBBLE_WFE_NONCEREJECT", "0"), os.Setenv("PEBBLE_AUTHZREUSE", "0"))
	if err != nil {
		return nil, err
	}
	logger := log.New(output, "", log.Ltime)
	store := db.NewMemoryStore()
	issuer := ca.New(logger, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	validator := va.New(logger, 0, 0, false, resolver.String(), store)
	frontEnd := wfe.New(logger, store, validator, issuer, nil, false, false, 1, 1)

	authority := &Authority{Roots: x509.NewCertPool(), issued: map[string]int{}}
	authority.Roots.AddCert(issuer.GetRootCert(0).Cert)
	server := &http.Server{Handler: authority.finalizing(store, frontEnd.Handler()), ErrorLog: logger, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return authority, authority.serve(server, address)
}

func (a *Authority) serve(server *http.Server, address netip.Addr) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(address.String(), nil, nil)
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return err
	}
	listener, err := tls.Listen("tcp", netip.AddrPortFrom(address, 0).String(), &tls.Config{Certificates: []tls.Certificate{pair}})
	if err != nil {
		return err
	}
	a.ServerCertificate = certificate
	a.DirectoryURL = "https://" + listener.Addr().String() + wfe.DirectoryPath
	go func() { _ = server.Serve(listener) }()
	return nil
}

// Issued counts the orders that have been finalized for a name.
func (a *Authority) Issued(name string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.issued[name]
}

// finalizing adds two habits of Let's Encrypt that Tailscale's client relies on.
func (a *Authority) finalizing(store *db.MemoryStore, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := strings.TrimPrefix(r.URL.Path, "/finalize-order/")
		if order := store.GetOrderByID(id); order != nil {
			// The client polls the order at this address.
			w.Header().Set("Location", "https://"+r.Host+"/my-order/"+id)
			// A request that waited for the certificate checks it against the time
			// of its own arrival, and orders another unless it is backdated.
			order.Lock()
			order.NotBefore = time.Now().Add(-time.Hour).Format(time.RFC3339)
			order.Unlock()

			a.mu.Lock()
			a.issued[order.Identifiers[0].Value]++
			a.mu.Unlock()
		}
		next.ServeHTTP(w, r)
	})
}
