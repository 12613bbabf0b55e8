package server

import (
	"errors"
	"io"
	"math/bits"
	"net/http"
	"os"
	"sync"
)

// pieceSize is the unit in which a body of unstated length is gathered.
const pieceSize = 64 << 10

var (
	errTooLarge = errors.New("the body is too large")
	errNoRoom   = errors.New("no room for the body")
)

// body is a request body in a pooled buffer, counted against a budget.
type body struct {
	budget *budget
	limit  int64

	bytes    []byte
	pieces   [][]byte
	reserved int64
}

func (b *body) read(r *http.Request) *refusal {
	var err error
	if r.ContentLength >= 0 {
		err = b.readWhole(r.Body, r.ContentLength)
	} else {
		err = b.readPieces(r.Body)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errTooLarge):
		return refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes (--max-body-size)", b.limit)
	case errors.Is(err, errNoRoom):
		return refuse(http.StatusTooManyRequests,
			"the requests under way leave no room for this one in %d bytes (--max-bytes-in-flight)", b.budget.limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "the body did not arrive in time (--read-timeout)")
	default:
		return refuse(http.StatusBadRequest, "the body was cut short or badly framed")
	}
}

func (b *body) readWhole(reader io.Reader, length int64) error {
	if err := b.reserve(length); err != nil {
		return err
	}
	b.bytes = getBuffer(int(length))[:length]
	_, err := io.ReadFull(reader, b.bytes)
	return err
}

// readPieces joins a body only once it has ended. A buffer that grew as it went
// would hold several times the limit by the time that an endless one is refused.
func (b *body) readPieces(reader io.Reader) error {
	defer func() {
		for _, piece := range b.pieces {
			putBuffer(piece)
		}
		b.pieces = nil
	}()
	if _, err := io.Copy(b, reader); err != nil {
		return err
	}
	b.bytes = getBuffer(int(b.reserved))
	for _, piece := range b.pieces {
		b.bytes = append(b.bytes, piece...)
	}
	return nil
}

// Write adds to the pieces.
func (b *body) Write(data []byte) (int, error) {
	if err := b.reserve(int64(len(data))); err != nil {
		return 0, err
	}
	for rest := data; len(rest) > 0; {
		if len(b.pieces) == 0 || len(b.pieces[len(b.pieces)-1]) == pieceSize {
			b.pieces = append(b.pieces, getBuffer(pieceSize))
		}
		last := &b.pieces[len(b.pieces)-1]
		fits := min(len(rest), pieceSize-len(*last))
		*last, rest = append(*last, rest[:fits]...), rest[fits:]
	}
	return len(data), nil
}

func (b *body) reserve(size int64) error {
	if size > b.limit-b.reserved {
		return errTooLarge
	}
	if !b.budget.take(size) {
		return errNoRoom
	}
	b.reserved += size
	return nil
}

func (b *body) release() {
	putBuffer(b.bytes)
	b.budget.give(b.reserved)
}

// pools holds a sync.Pool of buffers for each capacity. A large group sends tens
// of megabytes with every change, which would otherwise all be garbage.
var pools sync.Map

func poolFor(capacity int) *sync.Pool {
	pool, found := pools.Load(capacity)
	if !found {
		pool, _ = pools.LoadOrStore(capacity, new(sync.Pool))
	}
	return pool.(*sync.Pool)
}

// getBuffer rounds up by an eighth at most, to keep memory close to what is counted.
func getBuffer(size int) []byte {
	step := 1 << max(bits.Len(uint(size))-4, 12)
	capacity := (size + step - 1) / step * step
	if pooled, ok := poolFor(capacity).Get().(*[]byte); ok {
		return (*pooled)[:0]
	}
	return make([]byte, 0, capacity)
}

func putBuffer(buffer []byte) {
	if cap(buffer) > 0 {
		poolFor(cap(buffer)).Put(&buffer)
	}
}
