package router

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

func TestHeaderFilters(t *testing.T) {
	f := start(t)
	backend := f.echo("echo")
	backend.Filters = []routing.Filter{{RequestHeaders: &routing.HeaderChange{Add: []routing.Pair{{Name: "added", Value: "backend"}}}}}
	c := f.client(f.serve(to("/", backend,
		routing.Filter{RequestHeaders: &routing.HeaderChange{
			Set: []routing.Pair{
				{Name: "set", Value: "{env.HOME}"}, {Name: "X-Forwarded-Prefix", Value: "/app"}, {Name: "host", Value: "inner"},
			},
			Add: []routing.Pair{{Name: "Added", Value: "rule"}}, Remove: []string{"removed"},
		}},
		routing.Filter{ResponseHeaders: &routing.HeaderChange{
			Set: []routing.Pair{{Name: "server", Value: "hidden"}}, Remove: []string{"content-type"},
		}})), alice)
	got := c.expect("echo", "a/", "Set", "client", "Added", "client", "Removed", "client")
	sent := got.seen.Header
	if text := fmt.Sprint(sent["Set"], sent["Added"], sent["Removed"], sent["X-Forwarded-Prefix"], got.seen.Host); text !=
		"[{env.HOME}] [client rule backend] [] [/app]inner" {
		t.Errorf("the backend got %s", text)
	}
	if got.header.Get("Server") != "hidden" || got.header["Content-Type"] != nil {
		t.Errorf("the client got %v", got.header)
	}
}

func TestRewrites(t *testing.T) {
	f := start(t)
	echo := f.echo("echo")
	c := f.client(f.serve(
		to("/strip/", echo, routing.Filter{Rewrite: &routing.Target{Prefix: new("/")}}),
		to("/empty", echo, routing.Filter{Rewrite: &routing.Target{Prefix: new("")}}),
		to("/one/two", echo, routing.Filter{Rewrite: &routing.Target{Prefix: new("/x%2Fy/")}}),
		to("/full", echo, routing.Filter{Rewrite: &routing.Target{Path: new("/a b"), Hostname: "inner"}}),
		to("/same", echo),
		to("/", echo, routing.Filter{Rewrite: &routing.Target{Prefix: new("/under")}}),
	), alice)
	for path, want := range map[string]string{
		"/strip": "a:81/", "/strip/": "a:81/", "/strip/x?q": "a:81/x?q", "/empty/x/": "a:81/x/", "/%73trip/a%2Fb": "a:81/a%2Fb",
		"/one/two": "a:81/x%2Fy", "//one%2ftwo%2Fz": "a:81/x%2Fy/z", "/full/x?q=1": "inner/a%20b?q=1",
		"/same//a%2Fb?a=1;b=%zz": "a:81/same//a%2Fb?a=1;b=%zz", "/x": "a:81/under/x", "/": "a:81/under/",
	} {
		if got := c.expect("echo", "a:81"+path).seen; got.Host+got.URI != want || got.Header.Get("X-Forwarded-Host") != "a:81" {
			t.Errorf("%s became %s%s, want %s; headers: %v", path, got.Host, got.URI, want, got.Header)
		}
	}
}

func TestRedirects(t *testing.T) {
	plain, other, secure := socketID{number: 80}, socketID{number: 8080}, socketID{number: 443, tls: true}
	for want, test := range map[string]struct {
		from   socketID
		target routing.Target
	}{
		"http://[fd7a::1]/old/a%2Fb?q":      {plain, routing.Target{}},
		"https://[fd7a::1]/old/a%2Fb?q":     {other, routing.Target{Scheme: "https"}},
		"http://b:8080/old/a%2Fb?q":         {other, routing.Target{Hostname: "b"}},
		"http://b/old/a%2Fb?q":              {other, routing.Target{Hostname: "b", Port: 80}},
		"http://b:443/old/a%2Fb?q":          {secure, routing.Target{Hostname: "b", Scheme: "http", Port: 443}},
		"https://b/new/a%2Fb?q":             {secure, routing.Target{Hostname: "b", Prefix: new("/new")}},
		"https://[fd7a::1]:8443/whole%3F?q": {secure, routing.Target{Port: 8443, Path: new("/whole?")}},
	} {
		request := httptest.NewRequest(http.MethodGet, "http://[fd7a::1]:1234/old/a%2Fb?q", nil)
		if got := location(request, test.from, &test.target, 1); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	f := start(t)
	mark := routing.Filter{ResponseHeaders: &routing.HeaderChange{Set: []routing.Pair{{Name: "Mark", Value: "1"}}}}
	c := f.client(f.serve(
		routing.Rule{Match: routing.Match{Path: "/moved"}, Filters: []routing.Filter{{Redirect: &routing.Target{Status: 308}}}},
		routing.Rule{Filters: []routing.Filter{{Redirect: &routing.Target{Scheme: "https"}}, mark}},
	), alice)
	c.expect("308", "a/moved")
	if got := c.expect("302", "a/x").header; got.Get("Location") != "https://a/x" || got.Get("Mark") != "1" {
		t.Errorf("a redirect has the headers %v", got)
	}
}

func TestBackendsShareByWeight(t *testing.T) {
	r, err := newRule(routing.Rule{Backends: []routing.Backend{
		{Host: "none", Port: 1}, {Host: "most", Port: 1, Weight: 7}, {Weight: 1}, {Host: "some", Port: 1, Weight: 2},
	}})
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for range 100000 {
		counts[r.pick().address]++
	}
	// The margin is over ten standard deviations.
	for address, want := range map[string]int{"most:1": 70000, "some:1": 20000, "": 10000} {
		if got := counts[address]; got < want-1500 || got > want+1500 || counts["none:1"] > 0 {
			t.Errorf("%q got %d of %v", address, got, counts)
		}
	}
}

func TestFailuresInHTTPAndInGRPC(t *testing.T) {
	f := start(t)
	hanging := f.backend(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	slow, slowBackend := to("/slow", hanging), to("/slow-backend", hanging)
	slow.TimeoutMillis, slowBackend.TimeoutMillis, slowBackend.BackendTimeoutMillis = 10, 1e6, 10
	p := f.serve(slow, slowBackend, routing.Rule{Match: routing.Match{Path: "/none"}}, to("/unresolved", routing.Backend{Weight: 1}),
		to("/broken", f.backend(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })))
	c := f.client(p, alice).http2()
	for path, want := range map[string][2]string{
		"/slow": {"504", "4"}, "/slow-backend": {"504", "4"}, "/none": {"500", "14"}, "/unresolved": {"500", "14"},
		"/broken": {"502", "14"}, "/other": {"404", "12"},
	} {
		c.expect(want[0], "a"+path)
		if got := c.expect("200", "a"+path, "Content-Type", "application/grpc+proto").header.Get("Grpc-Status"); got != want[1] {
			t.Errorf("%s has the gRPC status %q, want %s", path, got, want[1])
		}
	}
	if got := send(f.dial(p, alice), "CONNECT a:80 HTTP/1.1\nHost: a:80\n\n"); got.status != http.StatusBadRequest {
		t.Errorf("CONNECT got %s", got)
	}
}

func TestProtocolsOfClientsAndBackends(t *testing.T) {
	f := start(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(seen{Backend: "echo", Proto: r.Proto + " with TLS", Header: r.Header})
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	h2c, https := f.echo("echo"), backendAt(server.Listener.Addr().String())
	h2c.Protocol, https.Protocol = routing.H2C, routing.HTTPS
	rules := []routing.Rule{to("/plain", f.echo("echo")), to("/https", https), to("/", h2c)}
	plain := f.port("svc:a", routing.Listener{Rules: rules})
	secure := f.port("svc:a", routing.Listener{Rules: rules, Certificates: []string{"a"}})
	f.load(map[string]routing.KeyPair{"a": f.keyPair("a", "a")}, plain, secure)
	for _, p := range []routing.Port{plain, secure} {
		for _, c := range []*client{f.client(p, alice), f.client(p, alice).http2()} {
			for path, want := range map[string]string{"/plain": "HTTP/1.1", "/": "HTTP/2.0", "/https": "HTTP/2.0 with TLS"} {
				if got := c.expect("echo", "a"+path).seen; got.Proto != want || got.Header.Get("X-Forwarded-Proto") != c.scheme {
					t.Errorf("%s over %s arrived as %s with %v", path, c.scheme, got.Proto, got.Header)
				}
			}
		}
	}
	conn := f.dial(plain, alice)
	if got := send(conn, upgrade("websocket")); got.header.Get("User") != "alice@example.com" || !echoes(conn) {
		t.Errorf("a WebSocket to an h2c backend got %s with %v", got, got.header)
	}
}

func TestGRPCStreamsBothWaysAndEndsInTrailers(t *testing.T) {
	f := start(t)
	c := f.client(f.serve(to("/", f.backend(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/s/Refuse" {
			w.Header().Set("Grpc-Status", "7")
			return
		}
		w.Header().Set("Sent", r.Proto+" "+r.Header.Get("Te"))
		for message := make([]byte, 4); http.NewResponseController(w).Flush() == nil; _, _ = w.Write(message) {
			if _, err := io.ReadFull(r.Body, message); err != nil {
				break
			}
		}
		w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
	}))), alice).http2()
	body, messages := io.Pipe()
	response, err := c.transport.RoundTrip(c.request(http.MethodPost, "a/s/Chat", body, "Content-Type", "application/grpc", "Te", "trailers"))
	f.must(err)
	defer response.Body.Close()
	for _, message := range []string{"ping", "pong"} {
		back := make([]byte, 4)
		_, _ = io.WriteString(messages, message)
		if _, err := io.ReadFull(response.Body, back); string(back) != message {
			t.Fatalf("got %q, %v", back, err)
		}
	}
	f.must(messages.Close())
	if got := readAnswer(response); got.header.Get("Sent") != "HTTP/2.0 trailers" || response.Trailer.Get("Grpc-Status") != "0" {
		t.Errorf("got the headers %v and the trailers %v", got.header, response.Trailer)
	}
	// A client reads a status from the headers only if they end the stream, which a length of zero shows.
	got := c.get("a/s/Refuse", "Content-Type", "application/grpc").header
	if got.Get("Grpc-Status") != "7" || got.Get("Content-Length") != "0" {
		t.Errorf("a refusal has the headers %v", got)
	}
}

func TestABackendThatAnswersEarlyGetsTheWholeBody(t *testing.T) {
	f := start(t)
	p := f.serve(to("/early", f.backend(func(w http.ResponseWriter, r *http.Request) {
		controller := http.NewResponseController(w)
		_, _ = controller.EnableFullDuplex(), controller.Flush()
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"Backend": %q}`, body)
	})), to("/", f.echo("echo")))
	conn := f.dial(p, alice)
	if got := send(conn, "POST / HTTP/1.1\nHost: a\nContent-Length: 4\n\nbody"); got.seen.Body != "body" {
		t.Errorf("got %s, with the body %q", got, got.seen.Body)
	}
	_, _ = io.WriteString(conn, "POST /early HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n3\r\none\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	f.must(err)
	defer response.Body.Close()
	_, _ = io.WriteString(conn, "3\r\ntwo\r\n0\r\n\r\n")
	if got := readAnswer(response); got.String() != "onetwo" {
		t.Errorf("got %s, %v", got, got.err)
	}
}

func TestNoRouteLeadsIntoAnotherSocket(t *testing.T) {
	f := start(t, func(r *Router) { r.checkBackend = checkBackend })
	other := f.port("svc:b", routing.Listener{})
	byName := f.echo("echo")
	byName.Host = "localhost"
	p := f.port("svc:a", routing.Listener{Rules: []routing.Rule{to("/socket", backendAt(other.Socket.String())), to("/name", byName)}})
	f.load(nil, p, other)
	f.client(p, alice).expect("502", "a/socket")
	f.client(p, alice).expect("502", "a/name")
	if got := strings.Count(f.log.String(), "a backend may not be at"); got != 2 {
		t.Errorf("the log names the cause %d times", got)
	}
	for address, allowed := range map[string]bool{
		"::1": false, "::ffff:127.64.0.1": false, "0.0.0.0": false, "::": false, "169.254.1.1": false, "fe80::1": false,
		"10.96.0.5": true, "100.64.0.5": true, "fd00::5": true,
	} {
		if err := checkBackend(netip.MustParseAddr(address)); (err == nil) != allowed {
			t.Errorf("a backend at %s: %v", address, err)
		}
	}
	// tailscaled knows the proxy's tailnet address, and not a Pod's address from the same range.
	for source, allowed := range map[string]bool{robot: false, zoe: false, nobody: true, "10.0.0.5": true} {
		if err := f.router.checkSource(t.Context(), netip.MustParseAddr(source)); (err == nil) != allowed {
			t.Errorf("a connection from %s: %v", source, err)
		}
	}
}

func TestAccessLogAndMetrics(t *testing.T) {
	f := start(t)
	echo := f.echo("echo")
	c := f.client(f.serve(to("/a", echo)), alice)
	c.expect("echo", "a/a/%22?token=secret")
	c.expect("404", "a/b")
	f.await("the log", func() bool { return strings.Count(f.access.String(), "\n") == 2 })
	var entry map[string]any
	f.must(json.NewDecoder(strings.NewReader(f.access.String())).Decode(&entry))
	for _, varies := range []string{"time", "seconds", "bytes"} {
		if entry[varies] == nil || entry[varies] == 0.0 {
			t.Errorf("the entry has no %s", varies)
		}
		delete(entry, varies)
	}
	if diff := cmp.Diff(map[string]any{
		"service": "svc:a", "port": 80.0, "client": alice + ":40000", "user": "alice@example.com", "protocol": "HTTP/1.1", "method": "GET",
		"host": "a", "path": "/a/%22", "status": 200.0, "backend": fmt.Sprint(echo.Host, ":", echo.Port),
	}, entry); diff != "" {
		t.Error(diff)
	}
	f.awaitMetric(`requests_total{code="2xx",tailscale_service="svc:a"} 1`)
	f.awaitMetric(`requests_total{code="4xx",tailscale_service="svc:a"} 1`)
	f.awaitMetric(`failures_total{reason="no_route"} 1`)
	f.awaitMetric(`connections 1`)
	f.load(nil)
	f.awaitMetric(`connections 0`)
	if strings.Contains(f.probe("/metrics").Body.String(), "svc:a") {
		t.Error("a Tailscale Service that has left still has series")
	}
}
