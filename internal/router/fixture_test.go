package router

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pires/go-proxyproto"
	"github.com/rs/zerolog"
	"tailscale.com/client/tailscale/apitype"
	"tailscale.com/tailcfg"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

// The clients that the stand-in for tailscaled knows.
const (
	alice  = "100.101.0.1"
	zoe    = "fd7a:115c:a1e0::2"
	robot  = "100.101.0.3"
	nobody = "100.101.0.4"
)

// patience bounds a wait for something that must happen. No test measures time.
const patience = 30 * time.Second

// fixture is a running router with a stand-in for tailscaled, and a folder that changes as the kubelet changes a Secret's.
type fixture struct {
	*testing.T
	router      *Router
	folder      string
	stop        func()
	log, access lockedBuffer
	versions    int

	tailscaledDown, aliceTagged atomic.Bool
	whoisCalls                  atomic.Int32
	whoisService                atomic.Value
}

type lockedBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.String()
}

// start lets the router dial loopback, where the tests' backends are.
func start(t *testing.T, changes ...func(*Router)) *fixture {
	t.Parallel()
	f := &fixture{T: t, folder: t.TempDir()}
	// The path of a test's own folder can be too long for a socket.
	short, err := os.MkdirTemp("", "router")
	f.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(short) })
	listener, err := net.Listen("unix", filepath.Join(short, "socket"))
	f.must(err)
	tailscaled := &http.Server{Handler: http.HandlerFunc(f.whois)}
	go func() { _ = tailscaled.Serve(listener) }()
	t.Cleanup(func() { _ = tailscaled.Close() })

	f.router = New(Options{
		TableFile: filepath.Join(f.folder, routing.TableFile), TailscaledSocket: listener.Addr().String(),
		Limits: DefaultLimits(), Log: zerolog.New(&f.log), AccessLog: &f.access,
	})
	f.router.checkBackend = func(netip.Addr) error { return nil }
	f.router.options.Limits.IdentityAge = time.Hour
	f.router.options.Limits.ShutdownTimeout = 0
	for _, change := range changes {
		change(f.router)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.router.Run(ctx) })
	f.stop = func() { cancel(); running.Wait() }
	t.Cleanup(func() {
		if f.stop(); t.Failed() || strings.Contains(f.log.String(), "panic") {
			t.Errorf("the router's log:\n%s", &f.log)
		}
	})
	return f
}

func (f *fixture) must(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) whois(w http.ResponseWriter, r *http.Request) {
	f.whoisCalls.Add(1)
	f.whoisService.Store(r.FormValue("svc_name"))
	client := r.FormValue("addr")
	if host, _, err := net.SplitHostPort(client); err == nil {
		client = host
	}
	who := apitype.WhoIsResponse{Node: &tailcfg.Node{}, UserProfile: &tailcfg.UserProfile{LoginName: "tagged-devices"}}
	switch {
	case f.tailscaledDown.Load() || r.URL.Path != "/localapi/v0/whois":
		http.Error(w, "down", http.StatusInternalServerError)
		return
	case client == robot, client == alice && f.aliceTagged.Load():
		who.Node.Tags = []string{"tag:robot"}
	case client == alice:
		who.UserProfile = &tailcfg.UserProfile{LoginName: "alice@example.com", DisplayName: "Alice", ProfilePicURL: "https://example.com/a.png"}
	case client == zoe:
		who.UserProfile = &tailcfg.UserProfile{LoginName: "zoe@example.com", DisplayName: "Zoë"}
	default:
		http.NotFound(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(who)
}

func (f *fixture) await(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting for %s", what)
		}
	}
}

// write swaps a file in as the kubelet does.
func (f *fixture) write(text string) {
	f.versions++
	version := fmt.Sprint("..", f.versions)
	f.must(os.Mkdir(filepath.Join(f.folder, version), 0o700))
	f.must(os.WriteFile(filepath.Join(f.folder, version, routing.TableFile), []byte(text), 0o600))
	f.must(os.Symlink(version, filepath.Join(f.folder, "..data_tmp")))
	f.must(os.Rename(filepath.Join(f.folder, "..data_tmp"), filepath.Join(f.folder, "..data")))
	if f.versions == 1 {
		f.must(os.Symlink(filepath.Join("..data", routing.TableFile), filepath.Join(f.folder, routing.TableFile)))
	}
}

// loadText returns once the router has taken or refused a table.
func (f *fixture) loadText(text string) {
	f.Helper()
	loads := func() int {
		return strings.Count(f.log.String(), "loaded the table") + strings.Count(f.log.String(), "the last one stays")
	}
	before := loads()
	f.write(text)
	f.await("the table", func() bool { return loads() > before })
}

func (f *fixture) load(certificates map[string]routing.KeyPair, ports ...routing.Port) {
	f.Helper()
	f.loadText(f.encode(routing.Table{Ports: ports, Certificates: certificates}))
}

func (f *fixture) encode(table routing.Table) string {
	text, err := json.Marshal(table)
	f.must(err)
	return string(text)
}

// serve loads a table with one plain port.
func (f *fixture) serve(rules ...routing.Rule) routing.Port {
	f.Helper()
	p := f.port("svc:a", routing.Listener{Rules: rules})
	f.load(nil, p)
	return p
}

var portsMade atomic.Uint32

// port has a free socket on an address of its own.
func (f *fixture) port(service string, listeners ...routing.Listener) routing.Port {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.64.%d.%d:0", os.Getpid()%256, portsMade.Add(1)%250+1))
	if err != nil {
		f.Skipf("this system has only 127.0.0.1 on loopback: %v", err)
	}
	defer listener.Close()
	p := routing.Port{Service: service, Number: 80, Socket: netip.MustParseAddrPort(listener.Addr().String()), Listeners: listeners}
	if len(listeners[0].Certificates) > 0 {
		p.Number, p.TLS = 443, true
	}
	return p
}

// seen is what an echo backend was sent.
type seen struct {
	Backend, Proto, Host, URI, Body string
	Header, Trailer                 http.Header
}

func (f *fixture) echo(name string) routing.Backend {
	return f.backend(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			conn, buffered, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\nUser: %s\r\n\r\n",
				r.Header.Get("Upgrade"), r.Header.Get(loginHeader))
			_, _ = io.Copy(conn, buffered)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Server", "echo")
		_ = json.NewEncoder(w).Encode(seen{name, r.Proto, r.Host, r.RequestURI, string(body), r.Header, r.Trailer})
	})
}

// backend speaks HTTP/1.1 and h2c.
func (f *fixture) backend(handler http.HandlerFunc) routing.Backend {
	server := httptest.NewUnstartedServer(handler)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	f.Cleanup(func() { _ = server.Config.Close() })
	return backendAt(server.Listener.Addr().String())
}

func backendAt(address string) routing.Backend {
	parsed := netip.MustParseAddrPort(address)
	return routing.Backend{Host: parsed.Addr().String(), Port: int32(parsed.Port()), Weight: 1}
}

func to(path string, backend routing.Backend, filters ...routing.Filter) routing.Rule {
	return routing.Rule{Match: routing.Match{Path: path}, Backends: []routing.Backend{backend}, Filters: filters}
}

// keyPair makes a certificate whose subject tells it from others.
func (f *fixture) keyPair(subject string, hostnames ...string) routing.KeyPair {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	f.must(err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: subject}, DNSNames: hostnames, NotAfter: time.Unix(4e9, 0)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	f.must(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	f.must(err)
	return routing.KeyPair{
		Certificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		Key:         string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}
}

// dial connects as the proxy does for a client.
func (f *fixture) dial(p routing.Port, client string) net.Conn {
	f.Helper()
	conn := f.dialBare(p)
	source := net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(client), 40000))
	_, err := proxyproto.HeaderProxyFromAddrs(2, source, source).WriteTo(conn)
	f.must(err)
	return conn
}

func (f *fixture) dialBare(p routing.Port) (conn net.Conn) {
	f.Helper()
	f.await("the socket", func() bool {
		var err error
		conn, err = net.Dial("tcp", p.Socket.String())
		return err == nil
	})
	f.Cleanup(func() { _ = conn.Close() })
	f.must(conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

// client sends requests to one port.
type client struct {
	*fixture
	transport *http.Transport
	scheme    string
	dials     atomic.Int32
}

func (f *fixture) client(p routing.Port, address string) *client {
	c := &client{fixture: f, scheme: socketID{tls: p.TLS}.scheme()}
	c.transport = &http.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			c.dials.Add(1)
			return f.dial(p, address), nil
		},
	}
	return c
}

func (c *client) http2() *client {
	c.transport.Protocols = new(http.Protocols)
	c.transport.Protocols.SetHTTP2(true)
	c.transport.Protocols.SetUnencryptedHTTP2(true)
	return c
}

// request takes a target without a scheme, and headers as names and values. The header Host does not change the SNI.
func (c *client) request(method, target string, body io.Reader, headers ...string) *http.Request {
	request, err := http.NewRequestWithContext(c.Context(), method, c.scheme+"://"+target, body)
	c.must(err)
	for i := 0; i < len(headers); i += 2 {
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		} else {
			request.Header.Add(headers[i], headers[i+1])
		}
	}
	return request
}

// answer is a response that has been read.
type answer struct {
	status int
	header http.Header
	// subject is that of the router's certificate.
	subject string
	seen    seen
	err     error
}

// String gives the backend that answered, or else the status.
func (a answer) String() string {
	if a.err != nil {
		return "error"
	} else if a.seen.Backend != "" {
		return a.seen.Backend
	}
	return fmt.Sprint(a.status)
}

func (c *client) get(target string, headers ...string) answer {
	return c.do(c.request(http.MethodGet, target, nil, headers...))
}

func (c *client) do(request *http.Request) answer {
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return answer{err: err}
	}
	defer response.Body.Close()
	return readAnswer(response)
}

func readAnswer(response *http.Response) answer {
	body, err := io.ReadAll(response.Body)
	a := answer{status: response.StatusCode, header: response.Header, err: err}
	_ = json.Unmarshal(body, &a.seen)
	if response.TLS != nil {
		a.subject = response.TLS.PeerCertificates[0].Subject.CommonName
	}
	return a
}

func (c *client) expect(want, target string, headers ...string) answer {
	c.Helper()
	a := c.get(target, headers...)
	if a.String() != want {
		c.Errorf("%s %q: got %s (%v), want %s", target, headers, a, a.err, want)
	}
	return a
}

// send writes text whose lines end in newlines as HTTP/1, and reads the answer.
func send(conn net.Conn, text string) answer {
	if _, err := io.WriteString(conn, strings.ReplaceAll(text, "\n", "\r\n")); err != nil {
		return answer{err: err}
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return answer{err: err}
	}
	defer response.Body.Close()
	return readAnswer(response)
}

func upgrade(protocol string) string {
	return "GET / HTTP/1.1\nHost: a\nConnection: Upgrade\nUpgrade: " + protocol + "\n\n"
}

func echoes(conn net.Conn) bool {
	back := make([]byte, 4)
	_, _ = io.WriteString(conn, "ping")
	_, _ = io.ReadFull(conn, back)
	return string(back) == "ping"
}

func (f *fixture) awaitClose(conn net.Conn) {
	f.Helper()
	if _, err := io.Copy(io.Discard, conn); os.IsTimeout(err) {
		f.Error("the router did not close the connection")
	}
}

func (f *fixture) probe(path string) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	f.router.Handler().ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, path, nil))
	return recorder
}

func (f *fixture) awaitMetric(line string) {
	f.Helper()
	f.await(line, func() bool {
		return strings.Contains(f.probe("/metrics").Body.String(), "\ntailsyncer_router_"+line+"\n")
	})
}
