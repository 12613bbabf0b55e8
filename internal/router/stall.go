package router

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// watchedWriter records a response for the metrics and the access log, and ends a request whose client has stalled.
// The server's own timeouts would bound the whole of a request, and so cut off long uploads and streams.
type watchedWriter struct {
	http.ResponseWriter
	controller http.ResponseController
	timeout    time.Duration
	// stream is set for HTTP/2, where a client can stall one stream while it still reads from the connection.
	stream bool
	// conn is closed after a response that began before an HTTP/1 request's body had ended, which early records.
	conn   net.Conn
	early  bool
	status int
	bytes  int64

	// mutex guards the rest, because the transport reads the body in a goroutine that can outlive the handler.
	mutex sync.Mutex
	// bodyDue says that the client owes more of a body, and that the deadline for reading may still be set.
	bodyDue     bool
	bodyStalled bool
}

// newWatchedWriter does not watch the body of a gRPC call, which may be silent for as long as the backend likes.
func newWatchedWriter(w http.ResponseWriter, request *http.Request, timeout time.Duration) watchedWriter {
	return watchedWriter{
		ResponseWriter: w, controller: *http.NewResponseController(w), timeout: timeout, stream: request.ProtoMajor == 2,
		conn: request.Context().Value(connKey{}).(*clientConn), bodyDue: request.ContentLength != 0 && !isGRPC(request),
	}
}

func (w *watchedWriter) WriteHeader(status int) {
	if status >= http.StatusOK {
		w.status = status
		if w.early = !w.stream && w.bodyUnread(); w.early {
			// By default the server would now throw away the rest of the body, which the backend may still be reading.
			_ = w.controller.EnableFullDuplex()
			w.Header().Set("Connection", "close")
		}
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.awaitReader()
	defer w.stopAwaitingReader()
	n, err := w.ResponseWriter.Write(data)
	w.bytes += int64(n)
	return n, err
}

// FlushError is what http.ResponseController calls.
func (w *watchedWriter) FlushError() error {
	w.awaitReader()
	defer w.stopAwaitingReader()
	return w.controller.Flush()
}

func (w *watchedWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.status = http.StatusSwitchingProtocols
	return w.controller.Hijack()
}

// finish must be called before the handler returns. The server then still has the end of the response to send.
func (w *watchedWriter) finish() {
	w.awaitReader()
	if w.early {
		// The server reads some more of the body before it closes the connection, and has no deadline for that.
		conn := w.conn
		time.AfterFunc(w.timeout, func() { _ = conn.Close() })
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.bodyDue = false
}

// awaitReader leaves HTTP/1 to the deadline of clientConn.
func (w *watchedWriter) awaitReader() {
	if w.stream {
		_ = w.controller.SetWriteDeadline(time.Now().Add(w.timeout))
	}
}

func (w *watchedWriter) stopAwaitingReader() {
	if w.stream {
		_ = w.controller.SetWriteDeadline(time.Time{})
	}
}

func (w *watchedWriter) awaitBody() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.bodyDue {
		_ = w.controller.SetReadDeadline(time.Now().Add(w.timeout))
	}
}

func (w *watchedWriter) gotBody(err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case !w.bodyDue:
	case errors.Is(err, os.ErrDeadlineExceeded):
		w.bodyDue, w.bodyStalled = false, true
	case w.stream || errors.Is(err, io.EOF):
		// A stream's deadline would pass while the backend is slow. After the body, a connection's would cancel the request.
		w.bodyDue = err == nil
		_ = w.controller.SetReadDeadline(time.Time{})
	}
}

func (w *watchedWriter) bodyUnread() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.bodyDue || w.bodyStalled
}

func (w *watchedWriter) stalled() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.bodyStalled
}

// watchedBody is a request's body, each read of which has a deadline.
type watchedBody struct {
	io.ReadCloser
	writer *watchedWriter
	ended  bool
}

// Read remembers the end. The transport reads once more after the last byte, and by then a quick response may have had the
// server close the body. The transport would take that error for a failed request, and cut the response off.
func (b *watchedBody) Read(data []byte) (int, error) {
	if b.ended {
		return 0, io.EOF
	}
	b.writer.awaitBody()
	n, err := b.ReadCloser.Read(data)
	b.writer.gotBody(err)
	b.ended = errors.Is(err, io.EOF)
	return n, err
}
