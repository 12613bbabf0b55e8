package router

import (
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

// wantHeaders returns all that a backend is sent for a bare request from a client to the host a.
func wantHeaders(client string) http.Header {
	header := http.Header{"X-Forwarded-For": {client}, "X-Forwarded-Host": {"a"}, "X-Forwarded-Proto": {"http"}}
	if user, has := map[string][3]string{
		alice: {"alice@example.com", "Alice", "https://example.com/a.png"},
		zoe:   {"zoe@example.com", "=?utf-8?q?Zo=C3=AB?=", ""},
	}[client]; has {
		header.Set("Tailscale-User-Login", user[0])
		header.Set("Tailscale-User-Name", user[1])
		header.Set("Tailscale-User-Profile-Pic", user[2])
		header.Set("Tailscale-Headers-Info", "https://tailscale.com/s/serve-headers")
	}
	return header
}

func TestNeitherClientsNorFiltersChangeTheIdentity(t *testing.T) {
	f := start(t)
	change := routing.Filter{RequestHeaders: &routing.HeaderChange{
		Set:    []routing.Pair{{Name: "tailscale-user-login", Value: "root"}, {Name: "X_Forwarded_For", Value: "192.0.2.1"}},
		Add:    []routing.Pair{{Name: "X-Forwarded-For", Value: "192.0.2.1"}, {Name: "Connection", Value: loginHeader}},
		Remove: []string{"Tailscale-User-Name"},
	}}
	filtered := f.echo("echo")
	filtered.Filters = []routing.Filter{change}
	p := f.serve(to("/filtered", filtered, change), to("/", f.echo("echo")))
	for name, request := range map[string]string{
		"bare":       "GET / HTTP/1.1\nHost: a\n\n",
		"filters":    "GET /filtered HTTP/1.1\nHost: a\n\n",
		"headers":    "GET / HTTP/1.1\nHost: a\ntailscale-user-login: root\nTailscale-Funnel-Request: ?1\nTailscale-App-Capabilities: {}\n\n",
		"spellings":  "GET / HTTP/1.1\nHost: a\nTailscale_User_Login: root\nTAILSCALE.USER.LOGIN: root\nX_Forwarded_Proto: https\n\n",
		"forwarded":  "GET / HTTP/1.1\nHost: a\nX-Forwarded-For: 192.0.2.1\nX-Forwarded-Port: 1\nForwarded: for=x\nX-Real-IP: 192.0.2.1\n\n",
		"connection": "GET / HTTP/1.1\nHost: a\nConnection: Tailscale-User-Login, X-Forwarded-For, X-Forwarded-Host\n\n",
		"trailers": "POST / HTTP/1.1\nHost: a\nTransfer-Encoding: chunked\nTrailer: Tailscale-User-Login\n\n" +
			"1\nx\n0\nTailscale-User-Login: root\nTailscale-User-Name: root\n\n",
	} {
		for _, client := range []string{alice, zoe, robot} {
			got := send(f.dial(p, client), request)
			if diff := cmp.Diff(wantHeaders(client), got.seen.Header); diff != "" || len(got.seen.Trailer) > 0 {
				t.Errorf("%s, from %s: %s, with trailers %v:\n%s", name, client, got, got.seen.Trailer, diff)
			}
		}
	}
	if got := f.whoisService.Load(); got != "svc:a" {
		t.Errorf("tailscaled was asked about the Tailscale Service %q", got)
	}
}

func TestARuleMatchesOnTheRealIdentity(t *testing.T) {
	f := start(t)
	private := to("/", f.echo("private"))
	private.Match.Headers = []routing.Pair{{Name: loginHeader, Value: "alice@example.com"}}
	p := f.serve(private)
	f.client(p, alice).expect("private", "a/")
	f.client(p, zoe).expect("404", "a/", loginHeader, "alice@example.com")
	f.client(p, robot).http2().expect("404", "a/", loginHeader, "alice@example.com")
}

func TestAnUnknownCallerGets503(t *testing.T) {
	f := start(t)
	p := f.serve(to("/", f.echo("echo")))
	f.client(p, nobody).expect("503", "a/")
	c := f.client(p, alice)
	f.tailscaledDown.Store(true)
	c.expect("503", "a/")
	f.tailscaledDown.Store(false)
	c.expect("echo", "a/")
}

func TestEachConnectionAsksOnce(t *testing.T) {
	f := start(t)
	p := f.serve(to("/", f.echo("echo")))
	for _, c := range []*client{f.client(p, alice), f.client(p, alice).http2()} {
		for range 3 {
			c.expect("echo", "a/")
		}
	}
	if got := f.whoisCalls.Load(); got != 2 {
		t.Errorf("two connections asked %d times", got)
	}
}

func TestAnAnswerServesOnlyConnectionsThatWereOpenWhenItWasAskedFor(t *testing.T) {
	f := start(t)
	p := f.serve(to("/", f.echo("echo")))
	user := func(conn net.Conn) string {
		return send(conn, "GET / HTTP/1.1\nHost: a\n\n").seen.Header.Get(loginHeader)
	}
	first, second, another := f.dial(p, alice), f.dial(p, alice), f.dial(p, zoe)
	f.await("both of alice's connections", func() bool {
		f.router.connections.mutex.Lock()
		defer f.router.connections.mutex.Unlock()
		client := f.router.connections.byClient[netip.MustParseAddr(alice)]
		return client != nil && client.open == 2
	})
	got := user(first) + user(second) + user(another)
	if got != "alice@example.comalice@example.comzoe@example.com" || f.whoisCalls.Load() != 2 {
		t.Errorf("got %s from %d answers", got, f.whoisCalls.Load())
	}
	f.aliceTagged.Store(true)
	if got := user(f.dial(p, alice)); got != "" || f.whoisCalls.Load() != 3 {
		t.Errorf("a later connection from the address is %q, after %d answers", got, f.whoisCalls.Load())
	}
}

func TestAnOldIdentityIsNotUsed(t *testing.T) {
	f := start(t, func(r *Router) { r.options.Limits.IdentityAge = 0 })
	c := f.client(f.serve(to("/", f.echo("echo"))), alice)
	c.expect("echo", "a/")
	f.aliceTagged.Store(true)
	if got := c.expect("echo", "a/").seen.Header; got.Get(loginHeader) != "" || c.dials.Load() != 1 {
		t.Errorf("once the device was tagged, connection %d had %v", c.dials.Load(), got)
	}
	f.tailscaledDown.Store(true)
	c.expect("503", "a/")
}

func TestNoUpgradeCarriesRequestsPastTheRouter(t *testing.T) {
	f := start(t)
	p := f.serve(to("/", f.echo("echo")))
	for _, protocol := range []string{"h2c", "H2C", "websocket, h2c", "HTTP/2.0", "TLS/1.2"} {
		if got := send(f.dial(p, alice), upgrade(protocol)); got.String() != "echo" {
			t.Errorf("an upgrade to %s got %s, want a plain answer", protocol, got)
		}
	}
}

func TestAConnectionNeedsAVersion2Header(t *testing.T) {
	f := start(t)
	p := f.serve(to("/", f.echo("echo")))
	for name, header := range map[string]string{
		"none": "", "version 1": "PROXY TCP4 " + alice + " " + alice + " 1 2\r\n", "local": "\r\n\r\n\x00\r\nQUIT\n\x20\x00\x00\x00",
	} {
		conn := f.dialBare(p)
		_, _ = conn.Write([]byte(header))
		if got := send(conn, "GET / HTTP/1.1\nHost: a\n\n"); got.seen.Backend != "" || f.whoisCalls.Load() > 0 {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
