package hooks

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// API says how to reach the Tailscale API. Only Credentials is required. Each
// Tailnet resource has its own URL and credentials, and is limited by itself.
type API struct {
	// Credentials is called before each call of the API, so that a new client
	// takes over at once. It should be cheap.
	Credentials func() (Credentials, error)
	// TailnetToken returns the JWT of a Tailnet whose Secret has an audience.
	TailnetToken func(tailnet string) (string, error)
	// URL has the API under /api/v2. It defaults to the login server.
	URL string
	// Transport sends the requests, in place of one of the hooks' own.
	Transport http.RoundTripper
	// Rate limits the calls a second, above a Burst. Zero sets no limit.
	Rate  float64
	Burst int
	// Timeout bounds one call. It defaults to 10 seconds.
	Timeout   time.Duration
	UserAgent string
}

// Credentials are a client ID with either an OAuth secret or, for workload
// identity, a JWT. They do not print.
type Credentials struct {
	ClientID      string
	ClientSecret  string `json:"-"`
	IdentityToken string `json:"-"`
}

// Format keeps the secrets out of logs.
func (c Credentials) Format(state fmt.State, verb rune) { tailnet.Grant(c).Format(state, verb) }

func clientOptions(options Options) tailnet.Options {
	api := options.API
	client := tailnet.Options{
		BaseURL:   cmp.Or(api.URL, options.Settings.LoginServer),
		Transport: api.Transport,
		Rate:      api.Rate,
		Burst:     api.Burst,
		Timeout:   api.Timeout,
		UserAgent: api.UserAgent,
	}
	if api.Credentials != nil {
		client.Credentials = func() (tailnet.Grant, error) {
			credentials, err := api.Credentials()
			return tailnet.Grant(credentials), err
		}
	}
	return client
}
