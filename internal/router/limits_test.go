package router

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

const briefly = 50 * time.Millisecond

func TestLargeHeadersAreRefused(t *testing.T) {
	f := start(t)
	c := f.client(f.serve(to("/", f.echo("echo"))), alice)
	c.expect("echo", "a/", "Cookie", strings.Repeat("x", 60<<10))
	c.expect("431", "a/", "Cookie", strings.Repeat("x", 80<<10))
}

func TestSlowAndIdleClientsAreDropped(t *testing.T) {
	f := start(t, func(r *Router) { r.options.Limits.HeaderTimeout, r.options.Limits.IdleTimeout = briefly, briefly })
	plain, secure := f.port("svc:a", routing.Listener{}), f.port("svc:a", f.secureListener("a", "a"))
	f.load(map[string]routing.KeyPair{"a": f.keyPair("a", "a")}, plain, secure)
	halfway, idle := f.dial(plain, alice), f.dial(plain, alice)
	_, _ = io.WriteString(halfway, "GET / HTTP/1.1\r\nHost")
	send(idle, "GET / HTTP/1.1\nHost: a\n\n")
	f.client(plain, alice).http2().get("a/")
	for _, conn := range []net.Conn{f.dialBare(plain), f.dialBare(secure), f.dial(secure, alice), halfway, idle} {
		f.awaitClose(conn)
	}
	f.awaitMetric("connections 0")
}

const lastRequest = "GET / HTTP/1.1\nHost: a\nConnection: close\n\n"

func TestAClientThatAsksToCloseClosesFirst(t *testing.T) {
	f := start(t, func(r *Router) { r.options.Limits.CloseTimeout = 2 * patience })
	p := f.serve(to("/", f.echo("echo")))
	conn := f.dial(p, alice)
	f.must(send(conn, lastRequest).err)
	f.must(conn.SetReadDeadline(time.Now().Add(briefly)))
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the router closed first: %v", err)
	}
	f.must(conn.Close())
	f.awaitMetric("connections 0")

	old := f.dial(p, alice)
	f.must(send(old, "GET / HTTP/1.0\nHost: a\n\n").err)
	f.awaitClose(old)
}

func TestAClientThatAsksToCloseAndDoesNotIsDropped(t *testing.T) {
	f := start(t, func(r *Router) { r.options.Limits.CloseTimeout = briefly })
	waiting := f.dial(f.serve(to("/", f.echo("echo"))), alice)
	f.must(send(waiting, lastRequest).err)
	f.awaitClose(waiting)
}

func TestAStalledBodyEndsItsRequest(t *testing.T) {
	f := start(t, func(r *Router) { r.options.Limits.StallTimeout = 10 * briefly })
	p := f.serve(to("/echo", f.echo("echo")))
	for _, path := range []string{"/echo", "/unrouted"} {
		conn := f.dial(p, alice)
		send(conn, "POST "+path+" HTTP/1.1\nHost: a\nContent-Length: 10\n\nhalf")
		f.awaitClose(conn)
	}
	c := f.client(p, alice).http2()
	body, never := io.Pipe()
	defer never.Close()
	if got := c.do(c.request(http.MethodPost, "a/echo", body)); got.status != http.StatusRequestTimeout {
		t.Errorf("a stalled stream got %s, %v", got, got.err)
	}
	f.awaitMetric(`failures_total{reason="client_stalled"} 2`)
}

func TestAClientThatStopsReadingFreesTheBackend(t *testing.T) {
	f := start(t, func(r *Router) { r.options.Limits.StallTimeout = 10 * briefly })
	freed := make(chan error, 1)
	p := f.serve(to("/", f.backend(func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for block := make([]byte, 1<<16); err == nil; {
			_, err = w.Write(block)
		}
		freed <- err
	})))
	for _, c := range []*client{f.client(p, alice), f.client(p, alice).http2()} {
		response, err := c.transport.RoundTrip(c.request(http.MethodGet, "a/", nil))
		f.must(err)
		select {
		case <-freed:
		case <-time.After(patience / 2):
			t.Errorf("the backend still writes to a client of %s", response.Proto)
		}
		_ = response.Body.Close()
	}
}

func TestASlowBackendAndAQuietStreamAreNoStall(t *testing.T) {
	const timeout = time.Second
	f := start(t, func(r *Router) { r.options.Limits.StallTimeout, r.options.Limits.HeaderTimeout = timeout, timeout })
	p := f.serve(to("/slow", f.backend(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_ = http.NewResponseController(w).Flush()
		time.Sleep(2 * timeout)
		fmt.Fprintf(w, `{"Backend": %q}`, body)
	})), to("/", f.echo("body")))
	upgraded := f.dial(p, alice)
	send(upgraded, upgrade("websocket"))
	answers := make(chan answer)
	for _, c := range []*client{f.client(p, alice), f.client(p, alice).http2()} {
		go func() { answers <- c.do(c.request(http.MethodPost, "a/slow", strings.NewReader("body"))) }()
	}
	quiet, messages := io.Pipe()
	c := f.client(p, alice).http2()
	go func() { answers <- c.do(c.request(http.MethodPost, "a/", quiet, "Content-Type", "application/grpc")) }()
	time.AfterFunc(2*timeout, func() { _ = messages.Close() })
	for range 3 {
		if got := <-answers; got.String() != "body" {
			t.Errorf("got %s, %v", got, got.err)
		}
	}
	if !echoes(upgraded) {
		t.Error("a quiet WebSocket was closed")
	}
}

func TestABodyThatHasEndedStaysEndedOnceTheServerClosesIt(t *testing.T) {
	request, err := http.ReadRequest(bufio.NewReader(strings.NewReader("POST / HTTP/1.1\r\nContent-Length: 4\r\n\r\nbody")))
	if err != nil {
		t.Fatal(err)
	}
	body := &watchedBody{ReadCloser: request.Body, writer: &watchedWriter{}}
	sent, _ := io.ReadAll(io.LimitReader(body, request.ContentLength))
	_ = request.Body.Close()
	if rest, err := io.ReadAll(body); string(sent) != "body" || len(rest) > 0 || err != nil {
		t.Errorf("read %q, and then %q, %v", sent, rest, err)
	}
}

func TestConnectionsAreBoundedInAllAndForEachClient(t *testing.T) {
	const request = "GET / HTTP/1.1\nHost: a\n\n"
	f := start(t, func(r *Router) { r.connections.limit = 4 })
	p := f.serve(to("/", f.echo("echo")))
	first := f.dial(p, alice)
	if got, second := send(first, request), send(f.dial(p, alice), request); got.String() != "echo" || second.err == nil {
		t.Errorf("a client's first connection got %s, and its second %s", got, second)
	}
	f.awaitMetric(`refused_connections_total{limit="client"} 1`)
	f.awaitMetric("connections 1")
	for _, client := range []string{zoe, robot, nobody} {
		f.must(send(f.dial(p, client), request).err)
	}
	f.awaitClose(f.dialBare(p))
	f.awaitMetric(`refused_connections_total{limit="total"} 1`)
	f.must(first.Close())
	f.awaitMetric("connections 3")
	f.client(p, alice).expect("echo", "a/")
}

func TestStoppingLetsARequestFinish(t *testing.T) {
	f := start(t, func(r *Router) { r.options.Limits.ShutdownTimeout = patience })
	arrived, proceed := make(chan bool), make(chan bool)
	c := f.client(f.serve(to("/", f.backend(func(http.ResponseWriter, *http.Request) {
		close(arrived)
		<-proceed
	}))), alice)
	answered := make(chan answer)
	go func() { answered <- c.get("a/") }()
	<-arrived
	f.await("readiness", func() bool { return f.probe("/readyz").Code == http.StatusOK })
	go f.stop()
	f.await("the end of readiness", func() bool { return f.probe("/readyz").Code != http.StatusOK })
	close(proceed)
	if got := <-answered; got.status != http.StatusOK {
		t.Errorf("got %s, %v", got, got.err)
	}
}
