package server

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"
)

// Limits bound what callers can make the server hold.
type Limits struct {
	// BodyBytes is the size of the largest request.
	BodyBytes int64
	// BytesInFlight is the size of all requests under way together.
	BytesInFlight int64
	// Calls is how many calls may be under way.
	Calls int
	// ReadTimeout is how long a request may take to arrive.
	ReadTimeout time.Duration
	// HookTimeout, counted from a call's arrival, ends its use of the Tailscale API.
	HookTimeout time.Duration
}

// DefaultLimits fit the shipped controllers at up to 20 workers for each of six, as
// many customize calls again, and a webhook timeout of 30 seconds.
func DefaultLimits() Limits {
	return Limits{
		BodyBytes:     128 << 20,
		BytesInFlight: 256 << 20,
		Calls:         256,
		ReadTimeout:   15 * time.Second,
		HookTimeout:   20 * time.Second,
	}
}

// budget is a semaphore that never waits, since Metacontroller has a queue already.
// Unlike that of x/sync, it can say how much is in use, which the metrics show.
type budget struct {
	limit int64
	used  atomic.Int64
}

func (b *budget) take(amount int64) bool {
	for {
		used := b.used.Load()
		if used+amount > b.limit {
			return false
		}
		if b.used.CompareAndSwap(used, used+amount) {
			return true
		}
	}
}

func (b *budget) give(amount int64) { b.used.Add(-amount) }

// pieceSize is the unit in which a body of unstated length is gathered.
const pieceSize = 64 << 10

var errNoRoom = errors.New("no room for the body")

// body reads one request body, and counts it against a budget until release is called.
type body struct {
	budget   *budget
	reserved int64
	pieces   [][]byte
}

func (b *body) read(r *http.Request, limit int64) (content []byte, refused *refusal) {
	var err error
	switch {
	case r.ContentLength > limit:
		err = &http.MaxBytesError{Limit: limit}
	case r.ContentLength >= 0:
		content, err = b.readWhole(r.Body, r.ContentLength)
	default:
		content, err = b.readPieces(http.MaxBytesReader(nil, r.Body, limit))
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case err == nil:
		return content, nil
	case tooLarge:
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes (--max-body-size)", limit)
	case errors.Is(err, errNoRoom):
		return nil, refuse(http.StatusTooManyRequests,
			"the requests under way leave no room for this one in %d bytes (--max-bytes-in-flight)", b.budget.limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "the body did not arrive in time (--read-timeout)")
	default:
		return nil, refuse(http.StatusBadRequest, "the body was cut short or badly framed")
	}
}

func (b *body) readWhole(reader io.Reader, length int64) ([]byte, error) {
	if err := b.reserve(length); err != nil {
		return nil, err
	}
	content := make([]byte, length)
	_, err := io.ReadFull(reader, content)
	return content, err
}

// readPieces joins a body only once it has ended. With io.ReadAll, an endless body would take twice the limit before it is refused.
func (b *body) readPieces(reader io.Reader) ([]byte, error) {
	defer func() { b.pieces = nil }()
	buffered := bufio.NewWriterSize(b, pieceSize)
	_, err := buffered.ReadFrom(reader)
	if err := cmp.Or(err, buffered.Flush()); err != nil {
		return nil, err
	}
	return bytes.Join(b.pieces, nil), nil
}

// Write adds a piece.
func (b *body) Write(piece []byte) (int, error) {
	if err := b.reserve(int64(len(piece))); err != nil {
		return 0, err
	}
	b.pieces = append(b.pieces, bytes.Clone(piece))
	return len(piece), nil
}

func (b *body) reserve(size int64) error {
	if !b.budget.take(size) {
		return errNoRoom
	}
	b.reserved += size
	return nil
}

func (b *body) release() { b.budget.give(b.reserved) }
