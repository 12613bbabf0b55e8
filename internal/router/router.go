// Package router is the data path of an ingress group that serves its own domains or Gateways. It runs beside the stock proxy,
// which forwards each port of a Tailscale Service to a socket of its own. It ends TLS, asks tailscaled who is calling, and
// forwards each request by the first rule that matches.
package router

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/rs/zerolog"
	"tailscale.com/client/local"
)

// Options configure a Router.
type Options struct {
	// TableFile holds a routing.Table as JSON. It is read again whenever it changes.
	TableFile string
	// TailscaledSocket is the path of the proxy's local API.
	TailscaledSocket string
	Limits           Limits
	Log              zerolog.Logger
	// AccessLog gets a line of JSON for each request, unless it is nil.
	AccessLog io.Writer
}

// Limits bound what clients can hold.
type Limits struct {
	// Connections is how many may be open. One tailnet address may have a quarter of them.
	Connections int
	// HeaderBytes bounds a request's line and headers.
	HeaderBytes int
	// HeaderTimeout is the time that each of the PROXY header, the TLS handshake and a request's headers has to arrive.
	HeaderTimeout time.Duration
	// IdleTimeout closes a connection that has no request.
	IdleTimeout time.Duration
	// StallTimeout ends a request whose client neither sends the next part of its body nor takes the next part of the response.
	StallTimeout time.Duration
	// CloseTimeout is how long a client that sent "Connection: close" has to close, once it has its response.
	CloseTimeout time.Duration
	// IdentityAge is how long a connection keeps its caller's identity, so that tagging a device also reaches its open connections.
	IdentityAge time.Duration
	// ShutdownTimeout is how long requests may go on once their port has left the table, or the router is told to stop.
	ShutdownTimeout time.Duration
}

// DefaultLimits returns the limits of syncer router.
func DefaultLimits() Limits {
	return Limits{
		Connections:     10000,
		HeaderBytes:     64 << 10,
		HeaderTimeout:   20 * time.Second,
		IdleTimeout:     5 * time.Minute,
		StallTimeout:    time.Minute,
		CloseTimeout:    time.Second,
		IdentityAge:     5 * time.Second,
		ShutdownTimeout: 5 * time.Second,
	}
}

// Router serves the ports of a table.
type Router struct {
	options Options
	// noisy logs what a client or a backend can cause at any rate.
	noisy      zerolog.Logger
	access     zerolog.Logger
	tailscaled *local.Client
	transports transports
	// checkBackend vets each address before it is dialled.
	checkBackend func(netip.Addr) error
	connections  connectionCount
	metrics      *metrics
	ready        atomic.Bool

	// Only the goroutine of Run uses table and sockets.
	table   *table
	sockets map[socketID]*socket
	closing sync.WaitGroup
}

// New returns a router that does nothing until it is run.
func New(options Options) *Router {
	r := &Router{
		options:      options,
		noisy:        options.Log.Sample(&zerolog.BurstSampler{Burst: 10, Period: 10 * time.Second}),
		access:       zerolog.Nop(),
		tailscaled:   newTailscaledClient(options.TailscaledSocket),
		checkBackend: checkBackend,
		connections:  connectionCount{limit: options.Limits.Connections, byClient: map[netip.Addr]*tailnetClient{}},
		metrics:      newMetrics(),
		table:        &table{},
		sockets:      map[socketID]*socket{},
	}
	r.transports = newTransports(r.dialBackend)
	if options.AccessLog != nil {
		r.access = zerolog.New(zerolog.SyncWriter(options.AccessLog)).With().Timestamp().Logger()
	}
	return r
}

// Run follows the table's file until the context ends, and then waits for the requests under way.
func (r *Router) Run(ctx context.Context) {
	for text := range watch(ctx, r.options.TableFile, pollInterval, r.options.Log) {
		if text != nil {
			r.load(text)
		}
		r.openSockets()
		r.ready.Store(r.table.loaded)
	}
	r.ready.Store(false)
	r.table = &table{}
	r.closeSockets()
	r.closing.Wait()
}

// load keeps the last table if the new one cannot be read. A fault in one part of it harms only that part.
func (r *Router) load(text []byte) {
	next, err := parseTable(text, r.table.certificates)
	if err != nil {
		r.metrics.tableRejected.Set(1)
		r.options.Log.Error().Err(err).Msg("the table cannot be read, so the last one stays")
		return
	}
	for _, fault := range next.faults {
		r.options.Log.Warn().Err(fault).Msg("a part of the table is not served")
	}
	r.metrics.observeTable(r.table, next)
	r.table = next
	r.closeSockets()
	for id, socket := range r.sockets {
		socket.port.Store(next.ports[id])
	}
	r.options.Log.Info().Int("ports", len(next.ports)).Int("faults", len(next.faults)).Msg("loaded the table")
}

// Handler answers /healthz, /readyz and /metrics. Neither probe asks tailscaled, because the proxy starts after the router.
func (r *Router) Handler() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(r.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8, DisableCompression: true}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !r.ready.Load() {
			http.Error(w, "the router has no table, or is stopping", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// CheckPrivate refuses an address on which the tailnet could reach a listener in a proxy's Pod.
// A userspace proxy passes the connections for its own address to 127.0.0.1, and a kernel proxy has that address on an interface.
func CheckPrivate(address netip.Addr) error {
	address = address.Unmap()
	if address.IsUnspecified() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1}) || address == netip.IPv6Loopback() {
		return fmt.Errorf("the tailnet can reach a listener on %s", address)
	}
	return nil
}
