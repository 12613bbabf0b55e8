//go:build linux

package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"tailscale.com/client/local"
	"tailscale.com/ipn"
	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/control"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
)

const smallBytes, largeBytes = 1 << 10, 8 << 20

// rig is a tailnet with one proxy, which hosts a Tailscale Service for each system, and one client.
// It stops no process, because they all end with the namespaces.
type rig struct {
	dir     string
	tailnet *embedded.Tailnet
	client  *tsnet.Server
	proxy   *cluster.Process
	local   *local.Client
	backend netip.AddrPort
	// keyPair is every system's, so that their handshakes differ in nothing else.
	keyPair routing.KeyPair
	roots   *x509.CertPool
	systems []*system
}

func startRig(ctx context.Context, dir string) (*rig, error) {
	r := &rig{dir: dir, tailnet: embedded.New(embedded.Options{})}
	// The router refuses a backend on loopback.
	if _, err := podnet.New(filepath.Join(dir, "namespaces")); err != nil {
		return nil, err
	}
	server, err := control.Start(ctx, r.tailnet, podnet.NodeIPv4)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(r.startBackend(), r.issueCertificate()); err != nil {
		return nil, err
	}
	if err := r.startProxy(ctx, server.URL); err != nil {
		return nil, err
	}
	config := &ipn.ServeConfig{Services: map[tailcfg.ServiceName]*ipn.ServiceConfig{}}
	advertised := &ipn.MaskedPrefs{AdvertiseServicesSet: true}
	for _, routes := range []int{1, manyRoutes} {
		for _, engine := range []string{stockEngine, routerEngine, caddyEngine} {
			s := &system{engine: engine, routes: routes}
			if config.Services[s.service()], err = r.startSystem(ctx, s); err != nil {
				return nil, err
			}
			r.systems, advertised.AdvertiseServices = append(r.systems, s), append(advertised.AdvertiseServices, s.service().String())
		}
	}
	if err := r.local.SetServeConfig(ctx, config); err != nil {
		return nil, err
	}
	if _, err := r.local.EditPrefs(ctx, advertised); err != nil {
		return nil, err
	}
	r.client, err = server.Join(ctx, "client", filepath.Join(dir, "client"))
	return r, err
}

func (r *rig) startBackend() error {
	listener, err := net.Listen("tcp", netip.AddrPortFrom(podnet.NodeIPv4, 0).String())
	if err != nil {
		return err
	}
	r.backend = netip.MustParseAddrPort(listener.Addr().String())
	large := make([]byte, largeBytes)
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { //nolint:errcheck // Requests would fail.
		body := large[:smallBytes]
		if strings.HasSuffix(request.URL.Path, "/large") {
			body = large
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	}))
	return nil
}

// issueCertificate makes a P-256 certificate, as the stock proxy would order, from an authority that the proxy and the client trust.
func (r *rig) issueCertificate() error {
	authorityKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // The system's source of randomness does not fail.
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	authority, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "authority"}, authorityKey)
	if err != nil {
		return err
	}
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: "leaf"}, DNSNames: []string{"*." + r.tailnet.Suffix()},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 0, 90),
	}, authority, key.Public(), authorityKey)
	if err != nil {
		return err
	}
	private, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return err
	}
	encode := func(der []byte) []byte {
		return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
	}
	r.keyPair, r.roots = routing.KeyPair{Certificate: string(encode(leaf)), Key: string(private)}, x509.NewCertPool()
	r.roots.AddCert(authority)
	return r.write("authority.pem", encode(authority.Raw))
}

// startProxy runs tailscaled in userspace mode. In kernel mode too, a Tailscale Service's connections end in its own network stack.
func (r *rig) startProxy(ctx context.Context, loginServer string) error {
	// A checkout's path can be too long for a socket.
	r.local = &local.Client{Socket: "/proc/1/cwd/tailscaled.sock", UseSocketOnly: true}
	if err := os.Chdir(r.dir); err != nil {
		return err
	}
	r.proxy = &cluster.Process{
		Name: "tailscaled", Dir: r.dir, Path: *tailscaled,
		Args: []string{"--tun=userspace-networking", "--statedir=" + filepath.Join(r.dir, "proxy"), "--socket=" + r.local.Socket},
		// Like most replicas of a group, it reads its certificates and renews none.
		Env: append(netns.Environment(), "TS_CERT_SHARE_MODE=ro", "SSL_CERT_FILE="+filepath.Join(r.dir, "authority.pem")),
		Ready: func(ctx context.Context) error {
			_, err := r.local.Status(ctx)
			return err
		},
	}
	key, err := r.tailnet.Client().CreateAuthKey(ctx, tailnet.KeyRequest{Tags: []string{"tag:k8s"}, Lifetime: time.Hour})
	if err = errors.Join(err, r.proxy.Start(ctx)); err != nil {
		return err
	}
	prefs := ipn.NewPrefs()
	prefs.ControlURL, prefs.Hostname, prefs.WantRunning, prefs.LoggedOut, prefs.CorpDNS = loginServer, "proxy", true, false, false
	if err := r.local.Start(ctx, ipn.Options{AuthKey: string(key.Key), UpdatePrefs: prefs}); err != nil {
		return err
	}
	if err := r.local.StartLoginInteractive(ctx); err != nil {
		return err
	}
	return cluster.Eventually(ctx, time.Minute, func() error {
		status, err := r.local.Status(ctx)
		if err == nil && status.BackendState != ipn.Running.String() {
			return errors.New("the proxy's state is " + status.BackendState)
		}
		return err
	})
}

func (r *rig) write(name string, content []byte) error {
	path := filepath.Join(r.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
}
