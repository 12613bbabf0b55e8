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
	"net"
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
	"github.com/miekg/dns"
	"k8s.io/client-go/util/cert"
)

// Authority is a running certificate authority.
type Authority struct {
	DirectoryURL string
	// ServerCertificate, in PEM, is what clients of DirectoryURL must trust.
	ServerCertificate []byte
	// Roots verifies the certificates that it issues.
	Roots *x509.CertPool

	store *db.MemoryStore

	mu     sync.Mutex
	orders map[string]int
	issued map[string]int
	aged   map[string]bool
}

// Start serves an authority on a free port until ctx ends. It asks challenges
// for the TXT records of a name, which has no trailing dot.
func Start(ctx context.Context, address netip.Addr, challenges func(name string) []string, output io.Writer) (*Authority, error) {
	// By default Pebble dawdles and rejects good requests, to harden clients.
	err := errors.Join(os.Setenv("PEBBLE_VA_NOSLEEP", "1"), os.Setenv("PEBBLE_WFE_NONCEREJECT", "0"), os.Setenv("PEBBLE_AUTHZREUSE", "0"))
	if err != nil {
		return nil, err
	}
	resolver, err := serveRecords(ctx, challenges)
	if err != nil {
		return nil, err
	}
	logger := log.New(output, "", log.Ltime)
	store := db.NewMemoryStore()
	issuer := ca.New(logger, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	validator := va.New(logger, 0, 0, false, resolver, store)
	frontEnd := wfe.New(logger, store, validator, issuer, nil, false, false, 1, 1)

	authority := &Authority{Roots: x509.NewCertPool(), store: store, orders: map[string]int{}, issued: map[string]int{},
		aged: map[string]bool{}}
	authority.Roots.AddCert(issuer.GetRootCert(0).Cert)
	server := &http.Server{Handler: authority.following(frontEnd.Handler()), ErrorLog: logger, ReadHeaderTimeout: time.Minute}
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

// serveRecords answers Pebble's questions, which come over TCP, and returns its address.
func serveRecords(ctx context.Context, texts func(name string) []string) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply, name := new(dns.Msg).SetReply(query), query.Question[0].Name
		for _, text := range texts(strings.TrimSuffix(name, ".")) {
			header := dns.RR_Header{Name: name, Rrtype: dns.TypeTXT, Class: dns.ClassINET}
			reply.Answer = append(reply.Answer, &dns.TXT{Hdr: header, Txt: []string{text}})
		}
		_ = w.WriteMsg(reply) // Pebble reports a missing answer.
	})}
	context.AfterFunc(ctx, func() { _ = server.Shutdown() })
	go func() { _ = server.ActivateAndServe() }()
	return listener.Addr().String(), nil
}
