package router

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

// failure is an answer that the router gives in place of a backend's.
type failure struct {
	// reason is for the metrics and the access log.
	reason     string
	status     int
	grpcStatus string
	message    string
}

// The statuses of gRPC.
const (
	grpcCanceled         = "1"
	grpcDeadlineExceeded = "4"
	grpcUnimplemented    = "12"
	grpcInternal         = "13"
	grpcUnavailable      = "14"
)

// statusClientGone is what access logs commonly have for a request whose client did not wait.
const statusClientGone = 499

var (
	badPath       = &failure{"bad_path", http.StatusBadRequest, grpcInternal, "the path must begin with / and have no . or .. segment"}
	misdirected   = &failure{"misdirected", http.StatusMisdirectedRequest, grpcUnavailable, "this connection was made for another host"}
	noRoute       = &failure{"no_route", http.StatusNotFound, grpcUnimplemented, "no route matches the request"}
	unknownCaller = &failure{"unknown_caller", http.StatusServiceUnavailable, grpcUnavailable, "the proxy cannot tell who is calling"}
	noBackend     = &failure{"no_backend", http.StatusInternalServerError, grpcUnavailable, "the route is not valid, or has no backend"}
	backendFailed = &failure{"backend_failed", http.StatusBadGateway, grpcUnavailable, "the backend did not answer"}
	timedOut      = &failure{"timeout", http.StatusGatewayTimeout, grpcDeadlineExceeded, "the route's timeout has passed"}
	clientStalled = &failure{"client_stalled", http.StatusRequestTimeout, grpcDeadlineExceeded, "the request's body stopped arriving"}
	clientGone    = &failure{"client_gone", statusClientGone, grpcCanceled, "the request was canceled"}
)

// exchange is one request and its response. The fields after start are filled in as they are found.
type exchange struct {
	router   *Router
	port     *port
	request  *http.Request
	writer   watchedWriter
	errorLog *log.Logger
	start    time.Time

	identity http.Header
	rule     *rule
	backend  *backend
	upgrades bool
	failure  *failure
}

func (r *Router) handle(w http.ResponseWriter, request *http.Request, p *port, errorLog *log.Logger) {
	x := &exchange{
		router: r, port: p, request: request, errorLog: errorLog, start: time.Now(),
		writer: newWatchedWriter(w, request, r.options.Limits.StallTimeout),
	}
	// The reverse proxy panics to break off a response.
	defer x.record()
	defer x.writer.finish()
	x.answer()
	// A whole response of HTTP/1.1 marks its own end. One of HTTP/1.0 may end only with the connection.
	if request.Close && request.ProtoMajor == 1 && request.ProtoMinor > 0 {
		request.Context().Value(connKey{}).(*clientConn).clientCloses.Store(true)
	}
}

func (x *exchange) answer() {
	if failure := x.route(); failure != nil {
		x.fail(failure)
		return
	}
	for _, f := range x.backend.filters {
		if f.Redirect != nil {
			x.redirect(f.Redirect)
			return
		}
	}
	if x.backend.address == "" {
		x.fail(noBackend)
		return
	}
	x.forward()
}

// route finds the caller, the rule and the backend.
func (x *exchange) route() *failure {
	request := x.request
	if !strings.HasPrefix(request.URL.Path, "/") || hasDotSegment(request.URL.Path) {
		return badPath
	}
	hostname := cleanHostname(request.Host)
	l := x.port.listener(hostname)
	if l == nil {
		return noRoute
	}
	// An HTTP/2 request that gives its scheme as http has no TLS state, even on a TLS connection.
	if x.port.tls && (request.TLS == nil || x.port.listener(cleanHostname(request.TLS.ServerName)) != l) {
		return misdirected
	}
	var err error
	if x.identity, err = x.router.identify(request, x.port.service); request.Context().Err() != nil {
		return clientGone
	} else if err != nil {
		x.router.noisy.Error().Err(err).Str("client", request.RemoteAddr).Msg("tailscaled did not say who is calling")
		return unknownCaller
	}
	replaceClaims(request.Header, x.identity)
	i, found := l.byMatch.first(&subject{hostname: hostname, segments: splitPath(request.URL.Path), request: request})
	if !found {
		return noRoute
	}
	x.rule = l.rules[i]
	x.backend = x.rule.pick()
	return nil
}

func (x *exchange) redirect(target *routing.Target) {
	header := x.writer.Header()
	header.Set("Location", location(x.request, x.port.socketID, target, x.rule.prefixSegments))
	filterResponse(header, x.backend.filters)
	x.writer.WriteHeader(int(cmp.Or(target.Status, http.StatusFound)))
}

func (x *exchange) fail(f *failure) {
	x.failure = f
	if !isGRPC(x.request) {
		http.Error(&x.writer, f.message, f.status)
		return
	}
	header := x.writer.Header()
	header.Set("Content-Type", "application/grpc")
	header.Set("Grpc-Status", f.grpcStatus)
	header.Set("Grpc-Message", f.message)
	x.writer.WriteHeader(http.StatusOK)
}

func (x *exchange) forward() {
	request := x.request
	if x.rule.timeout > 0 {
		ctx, cancel := context.WithTimeout(request.Context(), x.rule.timeout)
		defer cancel()
		request = request.WithContext(ctx)
	}
	proxy := httputil.ReverseProxy{
		Rewrite: x.rewrite, Transport: x, ModifyResponse: x.modifyResponse, ErrorHandler: x.handleError,
		BufferPool: buffers, ErrorLog: x.errorLog,
	}
	proxy.ServeHTTP(&x.writer, request)
}

func (x *exchange) rewrite(p *httputil.ProxyRequest) {
	out := p.Out
	out.URL.Scheme, out.URL.Host = "http", x.backend.address
	if x.backend.protocol == routing.HTTPS {
		out.URL.Scheme = "https"
	}
	// The reverse proxy has dropped the parameters that Go does not parse, such as one with a semicolon.
	out.URL.RawQuery = p.In.URL.RawQuery
	// Some backends merge trailers into the headers.
	out.Trailer = nil
	if out.Body != nil {
		out.Body = &watchedBody{ReadCloser: out.Body, writer: &x.writer}
	}
	out.Header["X-Forwarded-Host"], out.Header["X-Forwarded-Proto"] = []string{p.In.Host}, []string{x.port.scheme()}
	filterRequest(out, x.backend.filters, x.rule.prefixSegments)
	x.upgrades = limitUpgrade(out.Header)
	restoreIdentity(out.Header, x.identity)
}

// RoundTrip sends a gRPC call as h2c even if the backend does not ask for it, as the stock proxy does. HTTP/2 has no upgrades.
func (x *exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	protocol := x.backend.protocol
	if !x.upgrades && (protocol == routing.H2C || protocol == "" && (x.rule.GRPC || isGRPC(x.request))) {
		return x.router.transports.h2c.RoundTrip(request)
	}
	return x.router.transports.usual.RoundTrip(request)
}

func (x *exchange) modifyResponse(response *http.Response) error {
	if response.StatusCode == http.StatusSwitchingProtocols && !x.upgrades {
		return errors.New("the backend switched protocols unasked")
	}
	filterResponse(response.Header, x.backend.filters)
	if _, has := response.Header["Content-Type"]; !has {
		// This keeps the server from guessing one.
		x.writer.Header()["Content-Type"] = nil
	}
	return nil
}

func (x *exchange) handleError(_ http.ResponseWriter, request *http.Request, err error) {
	switch cause := request.Context().Err(); {
	case x.writer.status == http.StatusSwitchingProtocols:
		// The connection is no longer the server's to answer on.
	case x.writer.stalled():
		x.fail(clientStalled)
	case errors.Is(cause, context.DeadlineExceeded):
		x.fail(timedOut)
	case cause != nil:
		x.fail(clientGone)
	default:
		x.router.noisy.Warn().Err(err).Stringer("port", x.port.socketID).Str("backend", x.backend.address).Msg("a backend did not answer")
		x.fail(backendFailed)
	}
}

// record leaves the query out of the access log, since it often has a token.
func (x *exchange) record() {
	took, status, reason := time.Since(x.start), x.writer.status, ""
	if x.failure != nil {
		status, reason = x.failure.status, x.failure.reason
		x.router.metrics.failures.WithLabelValues(reason).Inc()
	}
	x.port.requests.count(status)
	if status != http.StatusSwitchingProtocols {
		x.router.metrics.duration.Observe(took.Seconds())
	}
	entry := x.router.access.Log()
	if !entry.Enabled() {
		return
	}
	entry.Str("service", x.port.service).Int32("port", x.port.number).Str("client", x.request.RemoteAddr).
		Str("user", x.identity.Get(loginHeader)).Str("protocol", x.request.Proto).Str("method", x.request.Method).
		Str("host", x.request.Host).Str("path", x.request.URL.EscapedPath()).
		Int("status", status).Int64("bytes", x.writer.bytes).Float64("seconds", took.Seconds())
	if x.backend != nil && x.backend.address != "" {
		entry.Str("backend", x.backend.address)
	}
	if reason != "" {
		entry.Str("failure", reason)
	}
	entry.Send()
}

func isGRPC(request *http.Request) bool {
	rest, found := strings.CutPrefix(request.Header.Get("Content-Type"), "application/grpc")
	return request.ProtoMajor == 2 && found && (rest == "" || rest[0] == '+' || rest[0] == ';')
}
