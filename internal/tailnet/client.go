package tailnet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	tailscale "tailscale.com/client/tailscale/v2"
)

// The defaults of a client.
const (
	DefaultRate    = 50
	DefaultBurst   = 100
	DefaultTimeout = 10 * time.Second
)

// Options configure a Client.
type Options struct {
	// BaseURL is the login server, which also serves /api/v2.
	BaseURL     string
	Credentials Credentials
	// Rate is in calls a second. Zero sets no limit.
	Rate  float64
	Burst int
	// Timeout bounds a call, with its wait for the rate limit and for a token.
	Timeout time.Duration

	// The rest is optional.
	UserAgent string
	Transport http.RoundTripper
	Now       func() time.Time
	// Pool is shared with the clients of other tailnets.
	Pool Pool
	// Observe is told of every call that has ended.
	Observe func(operation Operation, result Result, took time.Duration)
}

// Client implements API for one tailnet. It does not retry: a hook is called again anyway.
type Client struct {
	library *tailscale.Client
	session *session
	breaker *breaker
	slots   *slots
	timeout time.Duration
	observe func(Operation, Result, time.Duration)
	// home is set on the copy that Confined returns, which shares every other field with the original.
	home *Home
	// surveyed is what the credentials last listed of their tailnet.
	surveyed *atomic.Pointer[survey]
}

// NewClient returns a client. It makes no call, and reads no credentials yet.
func NewClient(options Options) (*Client, error) {
	base, err := url.Parse(options.BaseURL)
	if err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") {
		return nil, errors.New("the login server must be an http or https URL")
	}
	if options.Credentials == nil {
		return nil, errors.New("the Tailscale API needs credentials")
	}
	wire := &wire{next: options.Transport, now: options.Now, userAgent: cmp.Or(options.UserAgent, "tailsyncer")}
	if wire.next == nil {
		wire.next = newTransport()
	}
	if wire.now == nil {
		wire.now = time.Now
	}
	if options.Rate > 0 {
		wire.limiter = rate.NewLimiter(rate.Limit(options.Rate), max(options.Burst, 1))
	}
	session := newSession(wire, base, options.Credentials)
	return &Client{
		session:  session,
		breaker:  &breaker{now: wire.now},
		slots:    newSlots(options.Pool),
		library:  &tailscale.Client{BaseURL: base, HTTP: &http.Client{Transport: session}},
		timeout:  cmp.Or(options.Timeout, DefaultTimeout),
		observe:  options.Observe,
		surveyed: new(atomic.Pointer[survey]),
	}, nil
}

var pathSegment = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9:_-]*$`)

// impossibleName is false for every service name and device ID. An ID comes from a
// Secret that a proxy writes, and the library would resolve ".." as a path.
func impossibleName(name string) bool { return len(name) > 128 || !pathSegment.MatchString(name) }

// call runs one call of the library about the named objects, if the breaker allows.
func call[T any](ctx context.Context, c *Client, operation Operation, do func(context.Context) (T, error), names ...string) (T, error) {
	var value T
	if slices.ContainsFunc(names, impossibleName) {
		return value, &Error{Status: http.StatusNotFound, Message: "nothing on a tailnet can have such a name"}
	}
	ctx, err := c.confine(ctx)
	if err != nil {
		return value, err
	}
	probe, err := c.breaker.admit(ctx)
	if err != nil {
		return value, err
	}

	start := time.Now()
	value, err = send(ctx, c, do)
	err = c.checkScopes(operation, c.checkServices(ctx, operation, err))
	c.breaker.record(probe, operation, string(operation)+" "+strings.Join(names, " "), err)
	if c.observe != nil {
		c.observe(operation, resultOf(err), time.Since(start))
	}
	return value, err
}

// send runs a call within a slot and the deadline.
func send[T any](ctx context.Context, c *Client, do func(context.Context) (T, error)) (T, error) {
	var none T
	give, err := c.slots.take(ctx)
	if err != nil {
		return none, err
	}
	defer give()
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	value, err := do(ctx)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return none, wrapped.Err
	} else if err != nil {
		// Only decoding is left to fail, and its errors quote the body.
		return none, errUnreadable
	}
	return value, nil
}

// get reads a path under /api/v2, for a call that the library lacks or of whose answer it drops something.
func get[T any](ctx context.Context, c *Client, path ...string) (answer T, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.session.base.JoinPath("/api/v2").JoinPath(path...).String(), nil)
	if err != nil {
		return answer, err
	}
	response, err := c.library.HTTP.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

func (c *Client) write(ctx context.Context, operation Operation, name string, do func(context.Context) error) error {
	_, err := call(ctx, c, operation, func(ctx context.Context) (struct{}, error) { return struct{}{}, do(ctx) }, name)
	return err
}

// orUnreadable catches a success whose JSON is not the object asked for.
func orUnreadable(err error, complete bool) error {
	if err == nil && !complete {
		return errUnreadable
	}
	return err
}

// checkScopes names the call's scopes in a 403 or a 404 that may come of the token lacking one. It also has the token
// replaced, since a token keeps the scopes that it was issued with, and the OAuth client may be corrected at any time.
func (c *Client) checkScopes(operation Operation, err error) error {
	answer, ok := errors.AsType[*Error](err)
	if !ok || answer.Status != http.StatusForbidden && (answer.Status != http.StatusNotFound || !operation.needsNoObject()) {
		return err
	}
	c.session.doubtToken()
	return doubted(answer, "check that the credentials have the scope "+strings.Join(operation.Scopes(), " and the scope "))
}
