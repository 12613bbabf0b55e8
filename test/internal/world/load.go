package world

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// KeepAsking requests url over and over, until the returned function is
// called. That fails the test if more than tolerated requests in a row failed.
func (w *World) KeepAsking(t testing.TB, from Origin, url string, tolerated int) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	var requests, inARow, worst int
	var failures []error
	go func() {
		defer close(stopped)
		for t.Context().Err() == nil {
			requests++
			if _, err := w.Echo(t.Context(), from, url); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", time.Now().Format(time.StampMilli), err))
				inARow++
			} else {
				inARow = 0
			}
			worst = max(worst, inARow)
			select {
			case <-stopping:
				return
			case <-time.After(200 * time.Millisecond):
			}
		}
	}()
	return func() {
		t.Helper()
		close(stopping)
		<-stopped
		t.Logf("%d of %d requests to %s failed", len(failures), requests, url)
		if worst > tolerated {
			t.Errorf("%d requests in a row failed:\n%v", worst, errors.Join(failures...))
		}
	}
}

// KeepServed fails the test if a hostname goes unserved before stop is called.
// A request that is under way when its replica stops being the primary is lost,
// so single failures are tolerated.
func (w *World) KeepServed(t testing.TB, hostname, url string) (stop func()) {
	outages := func() int { return w.Control.Routing(names.TailscaleService(hostname)).Outages }
	before, stopAsking := outages(), w.KeepAsking(t, w.FromTailnet, url, 1)
	return func() {
		t.Helper()
		stopAsking()
		if count := outages() - before; count > 0 {
			t.Errorf("%s had no host, %d times", hostname, count)
		}
	}
}

// ServeBothKinds puts an Ingress and a Service on a group of two, and keeps them served.
func (w *World) ServeBothKinds(t testing.TB, group string) (stop func()) {
	t.Helper()
	web, tcp := group+"-web", group+"-tcp"
	w.UseNamespace(t, web)
	w.UseNamespace(t, tcp)
	w.Ingress(t, web, group)
	w.LoadBalancer(t, tcp, group)
	w.AwaitBothKinds(t, group)
	stopWeb, stopTCP := w.KeepServed(t, web, "https://"+w.FQDN(web)), w.KeepServed(t, tcp, "http://"+w.AddressesOf(tcp)[0])
	return func() {
		t.Helper()
		stopWeb()
		stopTCP()
	}
}

// AwaitBothKinds waits until both replicas host the names of [World.ServeBothKinds].
func (w *World) AwaitBothKinds(t testing.TB, group string) {
	t.Helper()
	web, tcp := group+"-web", group+"-tcp"
	w.AwaitHosts(t, web, group+"-0", group+"-1")
	w.AwaitHosts(t, tcp, group+"-0", group+"-1")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN(web), "app")
	// By name the client would pick IPv6, which a cluster with IPv4 alone can't translate.
	w.AwaitEcho(t, w.FromTailnet, "http://"+w.AddressesOf(tcp)[0], "app")
}
