package server

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"
)

// unsized hides a reader's length, so that the request is chunked.
type unsized struct{ io.Reader }

func TestBodiesArriveWholeUpToTheLimit(t *testing.T) {
	const limit = 3*pieceSize + 5
	options := optionsFor(echo)
	options.Limits.BodyBytes, options.Limits.BytesInFlight = limit, limit
	s := New(options)
	for _, size := range []int{0, 1, 2, pieceSize - 1, pieceSize, pieceSize + 1, 2 * pieceSize, limit, limit + 1, 2 * limit} {
		text := strings.Repeat("0123456789", size)[:size]
		for _, body := range []io.Reader{
			strings.NewReader(text), unsized{strings.NewReader(text)},
			iotest.DataErrReader(strings.NewReader(text)), iotest.HalfReader(strings.NewReader(text)),
		} {
			answer := send(s, "POST", syncPath, "", body)
			if size > limit {
				expect(t, answer, 413, "--max-body-size")
			} else if answer.Code != 200 || answer.Body.String() != text {
				t.Errorf("%d bytes from a %T came back as %d, with status %d", size, body, answer.Body.Len(), answer.Code)
			}
		}
	}
	expect(t, send(s, "POST", syncPath, "", iotest.ErrReader(io.ErrUnexpectedEOF)), 400, "cut short")
	if _, size := s.Load(); size != 0 {
		t.Errorf("%d bytes are still counted", size)
	}
}

func TestCallsPastALimitAreToldToRetry(t *testing.T) {
	for flag, limit := range map[string]func(*Limits){
		"--max-calls":           func(l *Limits) { l.Calls = 2 },
		"--max-bytes-in-flight": func(l *Limits) { l.BytesInFlight = 10 },
	} {
		entered, proceed := make(chan struct{}, 3), make(chan struct{})
		options := optionsFor(func(ctx context.Context, body []byte) ([]byte, error) {
			entered <- struct{}{}
			<-proceed
			return echo(ctx, body)
		})
		limit(&options.Limits)
		s := New(options)
		var held sync.WaitGroup
		for _, body := range []string{"aaaa", "bbbb"} {
			held.Go(func() { expect(t, post(s, body), 200, body) })
			<-entered
		}
		answer := post(s, "cccc")
		expect(t, answer, 429, flag)
		if answer.Header().Get("Retry-After") != "1" {
			t.Errorf("%s: the headers are %v", flag, answer.Header())
		}
		expect(t, send(s, "GET", "/readyz", "", nil), 200, "ok")
		close(proceed)
		held.Wait()
		expect(t, post(s, "cccc"), 200, "cccc")
	}
}

// exchange sends raw bytes and returns the status, or 0 if the server hangs up.
func exchange(t *testing.T, address string, request io.Reader) int {
	t.Helper()
	connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		t.Error(err)
		return -1
	}
	defer connection.Close()
	go func() { _, _ = io.Copy(connection, request) }()
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func head(headers string) io.Reader {
	return strings.NewReader("POST " + syncPath + " HTTP/1.1\r\nHost: test\r\n" + headers)
}

func TestSlowRequestsAreCutOff(t *testing.T) {
	options := optionsFor(echo)
	options.Limits.ReadTimeout = 2 * time.Second
	s := New(options)
	address, _ := listen(t, s)
	if status := exchange(t, address, head("Content-Length: 100\r\n\r\n{")); status != http.StatusRequestTimeout {
		t.Errorf("half a body got %d", status)
	}
	if status := exchange(t, address, head("")); status != 0 {
		t.Errorf("half a header got %d", status)
	}
	if calls, size := s.Load(); calls != 0 || size != 0 {
		t.Errorf("%d calls of %d bytes are still counted", calls, size)
	}
}

type spaces struct{}

func (spaces) Read(into []byte) (int, error) {
	for i := range into {
		into[i] = ' '
	}
	return len(into), nil
}

// Everything allocated while the requests are refused, by both ends and whether
// or not it is collected, has to fit under the cap.
func TestOversizedRequestsAreRefusedUnderAMemoryCap(t *testing.T) {
	const offered, memoryCap = 1 << 30, 48 << 20
	options := optionsFor(echo)
	options.Limits.BodyBytes, options.Limits.BytesInFlight = 1<<20, 4<<20
	address, _ := listen(t, New(options))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var callers sync.WaitGroup
	for range 8 {
		for headers, want := range map[string][2]int{
			fmt.Sprintf("Content-Length: %d\r\n\r\n", offered):               {413, 413},
			fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n", offered): {413, 429},
			"Endless: header": {431, 431},
		} {
			callers.Go(func() {
				status := exchange(t, address, io.MultiReader(head(headers), io.LimitReader(spaces{}, offered)))
				if status != want[0] && status != want[1] {
					t.Errorf("%q got %d", headers, status)
				}
			})
		}
	}
	callers.Wait()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > memoryCap {
		t.Errorf("refusing allocated %d bytes", allocated)
	}
}

func TestABodyTakesLittleMoreMemoryThanIsCounted(t *testing.T) {
	const limit = 16<<20 + 1
	options := optionsFor(func(context.Context, []byte) ([]byte, error) { return nil, nil })
	options.Limits.BodyBytes = limit
	s := New(options)
	for status, body := range map[int]io.Reader{200: bytes.NewReader(make([]byte, limit)), 413: spaces{}} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expect(t, send(s, "POST", syncPath, "", body), status, "")
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > limit*5/4 {
			t.Errorf("answering %d allocated %d bytes for a body of %d", status, allocated, limit)
		}
	}
}

func BenchmarkLargeRequest(b *testing.B) {
	s := New(optionsFor(func(context.Context, []byte) ([]byte, error) { return nil, nil }))
	body := make([]byte, 20<<20)
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(b.Context(), "POST", syncPath, bytes.NewReader(body)))
	}
}
