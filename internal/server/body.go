package server

import (
	"errors"
	"io"
	"math/bits"
	"net/http"
	"os"
	"sync"
)

// firstGuess is the room that a body of unstated length starts with.
const firstGuess = 64 << 10

// buffers has a pool for each power of two. A large group sends tens of
// megabytes with every change, which would otherwise all be garbage.
var buffers [bits.UintSize]sync.Pool

// body is a request body in a pooled buffer, counted against a budget.
type body struct {
	budget *budget
	limit  int64

	bytes    []byte
	reserved int64
}

func (b *body) read(r *http.Request) *refusal {
	room := r.ContentLength
	if room < 0 {
		room = min(firstGuess, b.limit)
	}
	for room <= b.limit {
		if !b.grow(room) {
			return refuse(http.StatusTooManyRequests,
				"the requests under way leave no room for this one in %d bytes (--max-bytes-in-flight)", b.budget.limit)
		}
		switch err := b.fill(r.Body); {
		case err == io.EOF: //nolint:errorlint // A wrapped EOF is a body cut short.
			return nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return refuse(http.StatusRequestTimeout, "the body did not arrive in time (--read-timeout)")
		case err != nil:
			return refuse(http.StatusBadRequest, "the body was cut short or badly framed")
		}
		room = max(min(2*room, b.limit), room+1)
	}
	return refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes (--max-body-size)", b.limit)
}

// fill reads until the body ends, or has turned out one byte longer than its room.
func (b *body) fill(reader io.Reader) error {
	for int64(len(b.bytes)) <= b.reserved {
		count, err := reader.Read(b.bytes[len(b.bytes) : b.reserved+1])
		b.bytes = b.bytes[:len(b.bytes)+count]
		if err != nil && int64(len(b.bytes)) <= b.reserved {
			return err
		}
	}
	return nil
}

func (b *body) grow(room int64) bool {
	if !b.budget.take(room - b.reserved) {
		return false
	}
	b.reserved = room
	if previous := b.bytes; int64(cap(previous)) <= room {
		b.bytes = append(getBuffer(int(room)+1), previous...)
		putBuffer(previous)
	}
	return true
}

func (b *body) release() {
	putBuffer(b.bytes)
	b.budget.give(b.reserved)
}

func getBuffer(size int) []byte {
	class := bits.Len(uint(size - 1))
	if pooled, ok := buffers[class].Get().(*[]byte); ok {
		return (*pooled)[:0]
	}
	return make([]byte, 0, 1<<class)
}

func putBuffer(buffer []byte) {
	if cap(buffer) > 0 {
		buffers[bits.Len(uint(cap(buffer)-1))].Put(&buffer)
	}
}
