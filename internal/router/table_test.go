package router

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

func (f *fixture) secureListener(hostname string, certificates ...string) routing.Listener {
	return routing.Listener{Hostname: hostname, Certificates: certificates, Rules: []routing.Rule{to("/", f.echo(hostname))}}
}

func TestOneServiceNeverServesAnothersRoutesOrCertificates(t *testing.T) {
	f := start(t)
	a := f.port("svc:a", f.secureListener("a.test", "other", "a"), f.secureListener("same.test", "a's"), f.secureListener("*.w.test", "a"))
	b := f.port("svc:b", f.secureListener("b.test", "b"), f.secureListener("same.test", "b's"))
	f.load(map[string]routing.KeyPair{
		"a": f.keyPair("a", "a.test"), "b": f.keyPair("b", "b.test"), "other": f.keyPair("other", "other.test"),
		"a's": f.keyPair("a's", "same.test"), "b's": f.keyPair("b's", "same.test"),
	}, a, b)
	for _, c := range []*client{f.client(a, alice), f.client(a, alice).http2()} {
		if got := c.expect("a.test", "a.test/").subject + c.expect("same.test", "same.test/").subject; got != "aa's" {
			t.Errorf("got the certificates %s", got)
		}
		c.expect("error", "b.test/")
		c.expect("error", "100.64.0.1/")
		c.expect("404", "a.test/", "Host", "b.test")
		c.expect("421", "a.test/", "Host", "same.test")
		c.expect("*.w.test", "x.w.test/", "Host", "y.w.test")
	}
	if got := f.client(b, alice).expect("same.test", "same.test/").subject; got != "b's" {
		t.Errorf("got the certificate %s", got)
	}
	f.awaitMetric(`certificate_expiry_timestamp_seconds{tailscale_service="svc:a"} 4e+09`)
}

func TestAnAddressThatChangesHandsTakesNoConnectionAlong(t *testing.T) {
	f := start(t)
	p := f.serve(to("/", f.echo("a")))
	kept, upgraded := f.dial(p, alice), f.dial(p, alice)
	send(kept, "GET / HTTP/1.1\nHost: a\n\n")
	send(upgraded, upgrade("websocket"))
	p.Service, p.Listeners = "svc:b", []routing.Listener{{Rules: []routing.Rule{to("/", f.echo("b"))}}}
	f.load(nil, p)
	if got := send(kept, "GET / HTTP/1.1\nHost: a\n\n"); got.String() == "b" {
		t.Error("a connection to the first Tailscale Service reached the second")
	}
	f.awaitClose(upgraded)
	f.client(p, alice).expect("b", "a/")
}

func TestReloadsDropNothing(t *testing.T) {
	f := start(t)
	p := f.port("svc:a", f.secureListener("a", "a"))
	f.load(map[string]routing.KeyPair{"a": f.keyPair("first", "a")}, p)
	upgraded := tls.Client(f.dial(p, alice), &tls.Config{ServerName: "a", InsecureSkipVerify: true})
	send(upgraded, upgrade("websocket"))
	clients := []*client{f.client(p, alice), f.client(p, alice).http2()}
	var done atomic.Bool
	var load sync.WaitGroup
	for _, c := range clients {
		load.Go(func() {
			for !done.Load() {
				if got := c.get("a/"); got.status != http.StatusOK {
					t.Errorf("got %s, %v", got, got.err)
					return
				}
			}
		})
	}
	for i := range 10 {
		name := fmt.Sprint("version ", i)
		p.Listeners[0].Rules = []routing.Rule{to("/", f.echo(name))}
		f.load(map[string]routing.KeyPair{"a": f.keyPair(name, "a")}, p, f.port(fmt.Sprint("svc:n", i), routing.Listener{}))
		if got := f.client(p, alice).expect(name, "a/").subject; got != name {
			t.Errorf("%s has the certificate of %s", name, got)
		}
	}
	done.Store(true)
	load.Wait()
	for _, c := range clients {
		if c.expect("version 9", "a/"); c.dials.Load() != 1 {
			t.Errorf("a client had to connect %d times", c.dials.Load())
		}
	}
	if !echoes(upgraded) {
		t.Error("the WebSocket was closed")
	}
}

func TestABadTableKeepsTheLast(t *testing.T) {
	f := start(t)
	if health, ready := f.probe("/healthz").Code, f.probe("/readyz").Code; health != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("with no table, the probes get %d and %d", health, ready)
	}
	c := f.client(f.serve(to("/", f.echo("echo"))), alice)
	for _, text := range []string{"", "null", `{"ports": [`, `{"ports": 1}`} {
		f.loadText(text)
		c.expect("echo", "a/")
		f.awaitMetric("table_rejected 1")
		if got := f.probe("/readyz").Code; got != http.StatusOK {
			t.Errorf("after the table %q, /readyz gets %d", text, got)
		}
	}
	f.loadText("{}\n")
	f.awaitMetric("table_rejected 0")
}

func TestABadCertificateHarmsOnlyItsName(t *testing.T) {
	f := start(t)
	good, mismatched := f.keyPair("good", "good"), f.keyPair("bad", "bad")
	mismatched.Key = good.Key
	p := f.port("svc:a", f.secureListener("bad", "bad"), f.secureListener("missing", "missing"), f.secureListener("", "bad", "good"))
	p.Listeners[2].Rules = []routing.Rule{to("/", f.echo("good"))}
	f.load(map[string]routing.KeyPair{"good": good, "bad": mismatched}, p)
	for host, want := range map[string]string{"good": "good", "100.64.0.1": "good", "bad": "error", "missing": "error"} {
		f.client(p, alice).expect(want, host+"/")
	}
	f.awaitMetric("table_faults 3")
	if log := f.log.String(); !strings.Contains(log, "certificate bad: tls: private key does not match") ||
		strings.Contains(log, strings.Split(good.Key, "\n")[1]) {
		t.Error("the log must name the cause, and not the key")
	}
}

func TestABadRuleFailsItsOwnRequests(t *testing.T) {
	f := start(t)
	echo := f.echo("echo")
	filtered, unspoken := echo, echo
	filtered.Filters, unspoken.Protocol = []routing.Filter{{}}, "QUIC"
	p := f.port("svc:a", routing.Listener{Rules: []routing.Rule{
		to("/unsupported", echo, routing.Filter{}),
		to("/header", echo, routing.Filter{RequestHeaders: &routing.HeaderChange{Set: []routing.Pair{{Name: "A", Value: "x\r\nB: y"}}}}),
		to("/status", echo, routing.Filter{Redirect: &routing.Target{Status: 1}}),
		to("/backend", filtered), to("/protocol", unspoken), to("/newer", echo), to("/", echo),
	}})
	f.loadText(strings.Replace(f.encode(routing.Table{Ports: []routing.Port{p}}), `"path":"/newer"`, `"newMatch":1,"path":"/newer"`, 1))
	c := f.client(p, alice)
	for _, path := range []string{"/unsupported", "/header", "/status", "/backend", "/protocol", "/newer"} {
		c.expect("500", "a"+path)
	}
	c.expect("echo", "a/other")
	f.awaitMetric("table_faults 6")
}

func TestAPortThatCannotListenHarmsOnlyItselfAndIsTriedAgain(t *testing.T) {
	f := start(t)
	listener := routing.Listener{Rules: []routing.Rule{to("/", f.echo("echo"))}}
	busy, good := f.port("svc:busy", listener), f.port("svc:good", listener)
	squatter, err := net.Listen("tcp", busy.Socket.String())
	f.must(err)
	f.load(nil, busy, good)
	f.client(good, alice).expect("echo", "a/")
	f.awaitMetric("table_faults 1")
	f.must(squatter.Close())
	f.client(busy, alice).expect("echo", "a/")
}

func TestOnlyAPrivateAndUnsharedSocketIsServed(t *testing.T) {
	var ports []string
	for i, socket := range []string{
		"127.0.0.1:2000", "[::1]:2000", "[::ffff:127.0.0.1]:2000", "0.0.0.0:2000", "[::]:2000", "10.0.0.1:2000", "127.64.0.1:0", "", "nonsense",
		"127.64.0.2:2000", "127.64.0.2:2000", "127.64.0.3:2000",
	} {
		ports = append(ports, fmt.Sprintf(`{"service": "svc:%d", "number": 80, "socket": %q}`, i, socket))
	}
	parsed, err := parseTable([]byte(`{"ports": [`+strings.Join(ports, ",")+"]}"), nil)
	if err != nil {
		t.Fatal(err)
	}
	want := socketID{address: netip.MustParseAddrPort("127.64.0.3:2000"), service: "svc:11", number: 80}
	if len(parsed.ports) != 1 || parsed.ports[want] == nil || len(parsed.faults) != len(ports)-1 {
		t.Errorf("got the ports %v, with the faults %v", parsed.ports, parsed.faults)
	}
}
