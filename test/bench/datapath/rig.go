//go:build linux

package main

import (
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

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
	// A caller with a user costs the most, since only then are there identity headers.
	server.Untag("client")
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
		} else if strings.HasSuffix(request.URL.Path, "/headers") {
			// Each system has its own host, and the stock handler asks for gzip where the client did not.
			_ = request.Header.WriteSubset(w, map[string]bool{"X-Forwarded-Host": true, "Accept-Encoding": true})
			return
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	}))
	return nil
}

// issueCertificate makes a chain with the keys of Let's Encrypt's: P-256, as the stock proxy orders, under P-384 under RSA 4096.
// The sizes matter, because the stock handler verifies its own chain at every handshake.
func (r *rig) issueCertificate() error {
	rootKey, _ := rsa.GenerateKey(rand.Reader, 4096) // The system's source of randomness does not fail.
	issuerKey, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	var parent *x509.Certificate
	var signer crypto.Signer = rootKey
	var chain []string
	for i, holder := range []crypto.Signer{rootKey, issuerKey, key} {
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: fmt.Sprint("level ", i)}, DNSNames: []string{"*." + r.tailnet.Suffix()},
			NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 0, 90), BasicConstraintsValid: true, IsCA: holder != key,
		}
		der, err := x509.CreateCertificate(rand.Reader, template, cmp.Or(parent, template), holder.Public(), signer)
		if err != nil {
			return err
		}
		parent, signer, chain = template, holder, append(chain, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	}
	private, err := keyutil.MarshalPrivateKeyToPEM(key)
	r.keyPair = routing.KeyPair{Certificate: chain[2] + chain[1], Key: string(private)}
	return errors.Join(err, r.write("authority.pem", []byte(chain[0])))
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
