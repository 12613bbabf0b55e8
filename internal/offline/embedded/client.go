package embedded

import (
	"bytes"
	"cmp"
	"io"
	"net/http"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Client returns a new production client that reaches the tailnet without a
// socket. It has no rate limit, never sleeps, and goes by the tailnet's clock.
func (t *Tailnet) Client() tailnet.API {
	client, err := tailnet.NewClient(t.ClientOptions())
	if err != nil {
		panic(err) // The options are fixed, and valid.
	}
	return client
}

// ClientOptions returns the options behind Client, for a caller that adds to them.
func (t *Tailnet) ClientOptions() tailnet.Options {
	return tailnet.Options{
		BaseURL:     "http://embedded.invalid",
		Credentials: t.credentials,
		Transport:   inProcess{t},
		Now:         t.options.Now,
	}
}

// inProcess is a transport that calls a handler directly.
type inProcess struct{ handler http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (response *http.Response, err error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	answer := &recorder{header: http.Header{}, status: http.StatusOK}
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // A panic value is never wrapped.
			err = cmp.Or(request.Context().Err(), answer.err, io.ErrUnexpectedEOF)
		} else if cause != nil {
			panic(cause)
		}
	}()
	incoming := request.Clone(request.Context())
	if incoming.Body == nil {
		incoming.Body = http.NoBody
	}
	defer incoming.Body.Close()
	p.handler.ServeHTTP(answer, incoming)
	return &http.Response{StatusCode: answer.status, Header: answer.header, Body: io.NopCloser(answer), Request: request}, nil
}

// recorder is the answer to a call in process. If the handler aborts, err says why.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
	err    error
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
