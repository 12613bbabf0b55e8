// Package world is what the suites that send real traffic share: a tailnet for
// real Tailscale nodes, and the steps that tests take in it and in its cluster.
// It contains tsnet, so the caller must be in a closed network namespace.
package world

import (
	"context"
	"crypto/tls"
	"net/netip"
	"os"
	"path/filepath"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"tailscale.com/tsnet"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/acme"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/control"
)

// World is a tailnet and a cluster. It lasts as long as the context that it was started with.
type World struct {
	Tailnet   *embedded.Tailnet
	Control   *control.Server
	Authority *acme.Authority
	// Client is the tailnet device that requests come from.
	Client *tsnet.Server

	// Plane and Kube are set by [World.Attach].
	Plane *cluster.ControlPlane
	Kube  kubernetes.Interface

	proxies      listers.PodLister
	ownAuthority *tls.Certificate
}

// Start serves a tailnet and a certificate authority at an address that Pods
// can reach, and joins a client. Their files go in dir.
func Start(ctx context.Context, tailnet *embedded.Tailnet, address netip.Addr, dir string) (*World, error) {
	w := &World{Tailnet: tailnet}
	output, err := os.Create(filepath.Join(dir, "pebble.log"))
	if err != nil {
		return nil, err
	}
	if w.Control, err = control.Start(ctx, tailnet, address); err != nil {
		return nil, err
	}
	if w.Authority, err = acme.Start(ctx, address, w.Control.Challenges, output); err != nil {
		return nil, err
	}
	if err = w.trustOwnAuthority(); err != nil {
		return nil, err
	}
	w.Client, err = w.Control.Join(ctx, "client", filepath.Join(dir, "client"))
	return w, err
}

// Attach gives the world its cluster.
func (w *World) Attach(ctx context.Context, plane *cluster.ControlPlane) (err error) {
	w.Plane = plane
	if w.Kube, err = kubernetes.NewForConfig(plane.Config); err != nil {
		return err
	}
	factory := informers.NewSharedInformerFactoryWithOptions(w.Kube, 0, informers.WithNamespace(cluster.ProxyNamespace))
	w.proxies = factory.Core().V1().Pods().Lister()
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return nil
}

// FQDN returns a hostname's name in the tailnet.
func (w *World) FQDN(hostname string) string { return hostname + "." + w.Tailnet.Suffix() }
