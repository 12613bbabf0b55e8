package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
)

const syncPath = "/v1/test/sync"

// controller is the Hooks of one controller, called test.
type controller func(ctx context.Context, body []byte) ([]byte, error)

func (controller) Controllers() []string { return []string{"test"} }

func (c controller) Call(ctx context.Context, _, _ string, body []byte) ([]byte, error) {
	return c(ctx, body)
}

func echo(_ context.Context, body []byte) ([]byte, error) { return bytes.Clone(body), nil }

func optionsFor(c controller) Options {
	return Options{Hooks: c, Limits: DefaultLimits(), Log: zerolog.Nop()}
}

func send(s *Server, method, path, authorization string, body io.Reader) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(context.Background(), method, path, body)
	request.Header.Set("Authorization", authorization)
	answer := httptest.NewRecorder()
	s.ServeHTTP(answer, request)
	return answer
}

func post(s *Server, body string) *httptest.ResponseRecorder {
	return send(s, http.MethodPost, syncPath, "", strings.NewReader(body))
}

func expect(t *testing.T, answer *httptest.ResponseRecorder, status int, text string) {
	t.Helper()
	if answer.Code != status || !strings.Contains(answer.Body.String(), text) {
		t.Errorf("got %d %.200q, want %d %.200q", answer.Code, answer.Body, status, text)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listen serves on loopback until stop is called, or the test ends.
func listen(t *testing.T, s *Server) (address string, stop func() error) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, listener) }()
	stop = sync.OnceValue(func() error { cancel(); return <-ended })
	t.Cleanup(func() { must(t, stop()) })
	return listener.Addr().String(), stop
}

func fetch(t *testing.T, client *http.Client, method, url string) (int, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, http.NoBody)
	if err != nil {
		return 0, err
	}
	request.Close = true
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestRoutes(t *testing.T) {
	var calls []string
	options := optionsFor(echo)
	options.Observe = func(call Call) {
		calls = append(calls, fmt.Sprintf("%s/%s %d %d", call.Controller, call.Operation, call.Status, call.RequestBytes))
	}
	s := New(options)
	expect(t, post(s, "{}"), 200, "{}")
	expect(t, send(s, "GET", syncPath, "", nil), 405, "POST")
	expect(t, send(s, "POST", "/v1/test/other", "", nil), 404, "/v1/{test}/{customize,sync,finalize}")
	expect(t, send(s, "POST", "/v1/other/sync", "", nil), 404, "no such hook")
	expect(t, send(s, "GET", "/api/v2/tailnet/-/keys", "", nil), 404, "no such hook")
	if got, want := strings.Join(calls, ", "), "test/sync 200 2, test/sync 405 0, unknown/unknown 404 0, unknown/unknown 404 0"; got != want {
		t.Errorf("observed %s, want %s", got, want)
	}
}

func TestTokensAreCheckedAndRotated(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	write := func(content string) { must(t, os.WriteFile(path, []byte(content), 0o600)) }
	write(" \n")
	if _, err := LoadTokens(path, zerolog.Nop()); err == nil || !strings.Contains(err.Error(), "is empty") {
		t.Errorf("an empty file gave %v", err)
	}

	write("old\n")
	options := optionsFor(echo)
	var err error
	options.Tokens, err = LoadTokens(path, zerolog.Nop())
	must(t, err)
	s := New(options)
	admits := func(want ...string) {
		t.Helper()
		var got []string
		for _, header := range []string{"", "Bearer", "Bearer ", "old", "Basic old", "Bearer ol", "Bearer old", "bearer  new"} {
			if answer := send(s, "POST", syncPath, header, nil); answer.Code != http.StatusUnauthorized {
				got = append(got, header)
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("admitted %q, want %q", got, want)
		}
	}
	admits("Bearer old")
	write("\ufeffnew\r\n\r\n old \r\n")
	admits("Bearer old", "bearer  new")
	write("new")
	admits("bearer  new")
	must(t, os.Remove(path))
	admits("bearer  new")
	write("")
	admits()

	expect(t, send(s, "POST", "/v1/other/sync", "", nil), 401, "Bearer")
	expect(t, send(s, "GET", "/healthz", "", nil), 200, "ok")
	expect(t, send(s, "GET", "/readyz", "", nil), 200, "ok")
}

func TestFailingHooksRevealNothingAndFreeTheirPlace(t *testing.T) {
	for logged, failing := range map[string]controller{
		"a value of type string":   func(_ context.Context, body []byte) ([]byte, error) { panic(string(body)) },
		"*errors.errorString":      func(_ context.Context, body []byte) ([]byte, error) { panic(errors.New(string(body))) },
		"index out of range":       func(_ context.Context, body []byte) ([]byte, error) { return []byte{body[99]}, nil },
		"answer cannot be encoded": func(_ context.Context, body []byte) ([]byte, error) { return nil, errors.New(string(body)) },
		"server_test.go":           func(context.Context, []byte) ([]byte, error) { panic(1) },
	} {
		var log bytes.Buffer
		options := optionsFor(failing)
		options.Log = zerolog.New(&log)
		s := New(options)
		answer := post(s, "MARKER")
		expect(t, answer, 500, "see the syncer's log")
		if strings.Contains(log.String()+answer.Body.String(), "MARKER") || !strings.Contains(log.String(), logged) {
			t.Errorf("want %q and no marker in %s", logged, &log)
		}
		if calls, size := s.Load(); calls != 0 || size != 0 {
			t.Errorf("%d calls of %d bytes are still counted", calls, size)
		}
	}
}

func TestHookHasADeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := New(optionsFor(func(ctx context.Context, _ []byte) ([]byte, error) {
			<-ctx.Done()
			return []byte("{}"), nil
		})), time.Now()
		expect(t, post(s, ""), 200, "{}")
		if took := time.Since(start); took != DefaultLimits().HookTimeout {
			t.Errorf("the context ended after %s", took)
		}
	})
}

func TestShutdownFinishesCallsUnderWay(t *testing.T) {
	entered, proceed, status := make(chan struct{}), make(chan struct{}), make(chan int)
	s := New(optionsFor(func(ctx context.Context, _ []byte) ([]byte, error) {
		close(entered)
		<-proceed
		return nil, ctx.Err()
	}))
	address, stop := listen(t, s)
	go func() {
		code, _ := fetch(t, http.DefaultClient, "POST", "http://"+address+syncPath)
		status <- code
	}()
	<-entered
	stopped := make(chan error)
	go func() { stopped <- stop() }()
	for send(s, "GET", "/readyz", "", nil).Code != http.StatusServiceUnavailable {
		time.Sleep(time.Millisecond)
	}
	expect(t, send(s, "GET", "/healthz", "", nil), 200, "ok")
	close(proceed)
	if code := <-status; code != http.StatusOK {
		t.Errorf("the call under way got %d", code)
	}
	must(t, <-stopped)
}
