package tailnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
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
	// home is set on a confined client, which shares all the rest.
	home     *Home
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

// Service implements API.
func (c *Client) Service(ctx context.Context, name string) (*Service, error) {
	return call(ctx, c, OpGetService, func(ctx context.Context) (*Service, error) {
		service, err := c.library.Services().Get(ctx, name)
		return service, orUnreadable(err, service != nil && service.Name != "")
	}, name)
}

// Services implements API.
func (c *Client) Services(ctx context.Context) ([]Service, error) {
	return call(ctx, c, OpListServices, c.library.Services().List)
}

// PutService implements API. An update must carry the service's addresses.
func (c *Client) PutService(ctx context.Context, service Service) error {
	return c.write(ctx, OpPutService, service.Name, func(ctx context.Context) error {
		return c.library.Services().CreateOrUpdate(ctx, service)
	})
}

// DeleteService implements API.
func (c *Client) DeleteService(ctx context.Context, name string) error {
	return c.write(ctx, OpDeleteService, name, func(ctx context.Context) error {
		return c.library.Services().Delete(ctx, name)
	})
}

// CreateAuthKey implements API.
func (c *Client) CreateAuthKey(ctx context.Context, request KeyRequest) (AuthKey, error) {
	body := tailscale.CreateKeyRequest{
		Description:   keyDescription(request.Description),
		ExpirySeconds: int64(request.Lifetime.Seconds()),
	}
	body.Capabilities.Devices.Create.Tags = request.Tags
	body.Capabilities.Devices.Create.Preauthorized = true
	return call(ctx, c, OpCreateKey, func(ctx context.Context) (AuthKey, error) {
		key, err := c.library.Keys().CreateAuthKey(ctx, body)
		if err := orUnreadable(err, key != nil && key.Key != ""); err != nil {
			return AuthKey{}, err
		}
		return AuthKey{ID: key.ID, Key: Secret(key.Key), Expires: key.Expires}, nil
	})
}

// Key implements API.
func (c *Client) Key(ctx context.Context, id string) (*Key, error) {
	return call(ctx, c, OpGetKey, func(ctx context.Context) (*Key, error) {
		key, err := c.library.Keys().Get(ctx, id)
		return key, orUnreadable(err, key != nil && key.ID != "")
	}, id)
}

// Keys implements API.
func (c *Client) Keys(ctx context.Context) ([]Key, error) {
	return call(ctx, c, OpListKeys, func(ctx context.Context) ([]Key, error) { return c.library.Keys().List(ctx, false) })
}

// DeleteKey implements API.
func (c *Client) DeleteKey(ctx context.Context, id string) error {
	return c.write(ctx, OpDeleteKey, id, func(ctx context.Context) error { return c.library.Keys().Delete(ctx, id) })
}

// SetDeviceTags implements API.
func (c *Client) SetDeviceTags(ctx context.Context, id string, tags []string) error {
	err := c.write(ctx, OpSetDeviceTags, id, func(ctx context.Context) error {
		return c.library.Devices().SetTags(ctx, id, tags)
	})
	return c.proveGone(ctx, id, err)
}

// DeleteDevice implements API.
func (c *Client) DeleteDevice(ctx context.Context, id string) error {
	err := c.write(ctx, OpDeleteDevice, id, func(ctx context.Context) error {
		return c.library.Devices().Delete(ctx, id)
	})
	return c.proveGone(ctx, id, err)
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

var notInDescription = regexp.MustCompile(`[^a-zA-Z0-9 -]+`)

// keyDescription fits text to the API's rule: 50 letters, digits, spaces and dashes.
func keyDescription(text string) string {
	return fmt.Sprintf("%.50s", notInDescription.ReplaceAllString(text, "-"))
}
