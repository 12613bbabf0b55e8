//go:build traffic && linux

package traffic

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tailscale.com/tsnet"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
)

const requestTimeout = 10 * time.Second

// origin is where a connection starts.
type origin func(ctx context.Context, network, address string) (net.Conn, error)

func fromTailnet(ctx context.Context, network, address string) (net.Conn, error) {
	return client.Dial(ctx, network, address)
}

var fromCluster origin = podnet.Dial

// over keeps connections to one IP family, "4" or "6".
func (o origin) over(family string) origin {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		return o(ctx, network+family, address)
	}
}

func fqdn(hostname string) string { return hostname + "." + tailnet.Suffix() }

// fetch makes one request on a new connection. It trusts only the test's
// certificate authority, and follows no redirect.
func fetch(ctx context.Context, from origin, method, url, body string) (header http.Header, answer []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	transport := &http.Transport{DialContext: from, DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: authority.Roots}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if answer, err = io.ReadAll(response.Body); err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = statusError(response.StatusCode)
	}
	return response.Header, answer, err
}

type statusError int

func (s statusError) Error() string { return fmt.Sprint("the answer had status ", int(s)) }

func echo(ctx context.Context, from origin, url string) (Echo, error) {
	var account Echo
	_, answer, err := fetch(ctx, from, http.MethodGet, url, "")
	if err == nil {
		err = json.Unmarshal(answer, &account)
	}
	return account, err
}

// awaitEcho waits until a request is answered by the backend called server.
func awaitEcho(t *testing.T, from origin, url, server string) (account Echo) {
	t.Helper()
	eventually(t, url+" reaches "+server, func() (err error) {
		if account, err = echo(t.Context(), from, url); err != nil {
			return err
		}
		return equal(account.Server, server)
	})
	return account
}

// awaitDatagram waits until a datagram comes back from address.
func awaitDatagram(t *testing.T, from origin, address string) {
	t.Helper()
	eventually(t, "UDP reaches "+address, func() error {
		socket, err := from(t.Context(), "udp", address)
		if err != nil {
			return err
		}
		defer socket.Close()
		_ = socket.SetDeadline(time.Now().Add(time.Second))
		answer := make([]byte, 16)
		_, sendErr := socket.Write([]byte("ping"))
		size, receiveErr := socket.Read(answer)
		return errors.Join(sendErr, receiveErr, equal(string(answer[:size]), "ping"))
	})
}

// unreachable returns an error if a TCP connection to address can be made.
func unreachable(ctx context.Context, from origin, address string) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if connection, err := from(ctx, "tcp", address); err == nil {
		connection.Close()
		return fmt.Errorf("%s accepts connections", address)
	}
	return nil
}

// awaitHosts waits until exactly these devices can take a hostname's traffic.
func awaitHosts(t *testing.T, hostname string, want ...string) {
	t.Helper()
	eventually(t, fmt.Sprintf("the hosts of %s are %q", hostname, want), func() error {
		if got := coordination.Routing(names.TailscaleService(hostname)).Hosts; !slices.Equal(got, want) {
			return fmt.Errorf("they are %q", got)
		}
		return nil
	})
}

// addressesOf returns the IPv4 and IPv6 address of a Tailscale Service, or nothing.
func addressesOf(hostname string) []string {
	service, _ := tailnet.Service(names.TailscaleService(hostname))
	return service.Addrs
}

// join adds a device to the tailnet for the length of the test.
func join(t *testing.T, hostname string) *tsnet.Server {
	t.Helper()
	device, err := coordination.Join(t.Context(), hostname, t.TempDir())
	must(t, err)
	t.Cleanup(func() { _ = device.Close() })
	return device
}

// answerAs serves HTTP as a backend called server.
func answerAs(server string, listener net.Listener) {
	_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(Echo{Server: server})
	}))
}

// hostElsewhere plays another cluster that serves port 80 of a Tailscale Service.
func hostElsewhere(t *testing.T, hostname, device string) {
	t.Helper()
	listener, err := join(t, device).ListenService(names.TailscaleService(hostname), tsnet.ServiceModeTCP{Port: 80})
	must(t, err)
	go answerAs(device, listener)
}

// keepAsking requests url over and over, until the returned function is
// called. That fails the test if more than tolerated requests in a row failed.
func keepAsking(t *testing.T, from origin, url string, tolerated int) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	var requests, inARow, worst int
	var failures []error
	go func() {
		defer close(stopped)
		for t.Context().Err() == nil {
			requests++
			if _, err := echo(t.Context(), from, url); err != nil {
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

// keepServed fails the test if a hostname goes unserved before stop is called.
// A request that is under way when its replica stops being the primary is lost,
// so single failures are tolerated.
func keepServed(t *testing.T, hostname, url string) (stop func()) {
	outages := func() int { return coordination.Routing(names.TailscaleService(hostname)).Outages }
	before, stopAsking := outages(), keepAsking(t, fromTailnet, url, 1)
	return func() {
		t.Helper()
		stopAsking()
		if count := outages() - before; count > 0 {
			t.Errorf("%s had no host, %d times", hostname, count)
		}
	}
}
