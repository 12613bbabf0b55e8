package tailnet_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

func newClient(t *testing.T, options tailnet.Options) *tailnet.Client {
	t.Helper()
	client, err := tailnet.NewClient(options)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// serve returns the options for reaching a handler over a real socket.
func serve(t *testing.T, handler http.Handler) tailnet.Options {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return tailnet.Options{BaseURL: server.URL, Credentials: tailnet.OAuth("id", "hunter2"), Transport: server.Client().Transport}
}

// canned hands out tokens, and gives every other call one answer.
func canned(status int, body string, headers ...string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/v2/oauth/", embedded.New(embedded.Options{}))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
	return mux
}

func TestAnswersAreClassified(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		result tailnet.Result
		text   string
	}{
		{404, `{"message":"not found"}`, tailnet.ResultNotFound, "404: not found"},
		{404, `<html>Not Found</html>`, tailnet.ResultUnavailable, "answered 404: check the login server's address"},
		{400, `<html>blocked</html>`, tailnet.ResultUnavailable, "answered 400: check the login server's address"},
		{400, `{"message":"bad\n tag, key tskey-auth-k1-abc"}`, tailnet.ResultRefused, "400: bad tag, key [redacted]"},
		{403, `{}`, tailnet.ResultRefused, "403: forbidden; check that the credentials have the scope services"},
		{429, `{"message":"slow down"}`, tailnet.ResultRateLimited, "429: too many requests"},
		{500, `{"message":"request 8f3a failed"}`, tailnet.ResultUnavailable, "500: internal server error"},
		{502, `<html>Bad Gateway</html>`, tailnet.ResultUnavailable, "502: bad gateway"},
		{302, ``, tailnet.ResultUnavailable, "answered 302: check the login server's address"},
		{200, `<html>Sign in</html>`, tailnet.ResultUnavailable, "check the login server's address"},
	} {
		t.Run(fmt.Sprint(test.status, test.result), func(t *testing.T) {
			var observed tailnet.Result
			options := serve(t, canned(test.status, test.body, "Location: /elsewhere"))
			options.Observe = func(_ tailnet.Operation, result tailnet.Result, _ time.Duration) { observed = result }
			err := newClient(t, options).DeleteService(t.Context(), "svc:web")
			if err == nil || !strings.HasSuffix(err.Error(), test.text) || observed != test.result {
				t.Errorf("got %s: %v, want %s: %s", observed, err, test.result, test.text)
			}
			if _, fromAPI := errors.AsType[*tailnet.Error](err); fromAPI == strings.Contains(test.text, "login server") {
				t.Errorf("%v is a %T", err, err)
			}
		})
	}
}

func TestASuccessWithoutTheObjectIsAnError(t *testing.T) {
	for _, body := range []string{``, `{}`, `null`, `[]`, `{"key":"tskey-auth-x","expires":"soon","name":1}`} {
		client := newClient(t, serve(t, canned(200, body)))
		_, serviceErr := client.Service(t.Context(), "svc:web")
		_, deviceErr := client.Device(t.Context(), "n1")
		_, keyErr := client.CreateAuthKey(t.Context(), tailnet.KeyRequest{})
		for _, err := range []error{serviceErr, deviceErr, keyErr} {
			if err == nil || !strings.Contains(err.Error(), "cannot be read") {
				t.Errorf("%q gave %v", body, err)
			}
		}
	}
}

func TestNetworkErrorsReadTheSameEveryTime(t *testing.T) {
	dropping := embedded.New(embedded.Options{})
	dropping.Inject(embedded.Always(embedded.Down))
	untrusted := httptest.NewTLSServer(dropping)
	defer untrusted.Close()
	distrustful := serve(t, dropping)
	distrustful.BaseURL = untrusted.URL

	for want, options := range map[string]tailnet.Options{
		"the connection was closed":      serve(t, dropping),
		"its certificate is not trusted": distrustful,
	} {
		_, err := newClient(t, options).Services(t.Context())
		if want = "the Tailscale API cannot be reached: " + want; err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryCallHasADeadlineTokenIncluded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := embedded.New(embedded.Options{Latency: time.Hour}).Client()
		start := time.Now()
		_, err := client.Services(t.Context())
		if !errors.Is(err, context.DeadlineExceeded) || !strings.HasSuffix(err.Error(), "did not answer in time") ||
			time.Since(start) != tailnet.DefaultTimeout {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestRateLimitPacesCallsAndRefusesPastTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := embedded.New(embedded.Options{})
		options := api.ClientOptions()
		options.Rate, options.Burst = 1, 3
		client, start := newClient(t, options), time.Now()
		for range 5 {
			if _, err := client.Services(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if took := time.Since(start); took != 3*time.Second {
			t.Errorf("a token and five calls took %s", took)
		}
		hurried, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := client.Services(hurried); err == nil || tailnet.IsRefused(err) || api.Calls() != 5 {
			t.Errorf("got %v, and %d calls", err, api.Calls())
		}
	})
}

func TestRetryAfterHoldsBackLaterCalls(t *testing.T) {
	now := time.Unix(1000, 0)
	api := embedded.New(embedded.Options{Now: func() time.Time { return now }})
	api.Inject(embedded.Once(embedded.RateLimited, tailnet.OpListServices))
	client := api.Client()
	_, first := client.Services(t.Context())
	now = now.Add(time.Second)
	_, second := client.Devices(t.Context())
	if first == nil || second == nil || first.Error() != second.Error() || api.Calls() != 1 {
		t.Fatalf("got %v, then %v, in %d calls", first, second, api.Calls())
	}
	if left := tailnet.RetryAfter(second); left != embedded.RetryAfter-time.Second {
		t.Errorf("%s left to wait", left)
	}
	now = now.Add(tailnet.RetryAfter(second))
	if _, err := client.Devices(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestRetryAfterIsBounded(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"30": 30 * time.Second, "0": time.Second, "86400": 5 * time.Minute, "": 2 * time.Second, "-1": 2 * time.Second,
		"Tue, 01 Jan 2030 00:01:00 GMT": time.Minute,
	} {
		options := serve(t, canned(429, "slow down", "Retry-After: "+header))
		options.Now = func() time.Time { return now }
		if _, err := newClient(t, options).Services(t.Context()); tailnet.RetryAfter(err) != want {
			t.Errorf("Retry-After %q gave %s, want %s", header, tailnet.RetryAfter(err), want)
		}
	}
}

func TestAnIDCannotNameAnotherPath(t *testing.T) {
	api := embedded.New(embedded.Options{})
	for _, id := range []string{"", ".", "..", "../tailnet/-", "a/b", "a?b", "n1\n"} {
		if err := api.Client().DeleteDevice(t.Context(), id); !tailnet.IsNotFound(err) {
			t.Errorf("deleting %q gave %v", id, err)
		}
	}
	if calls := api.Calls(tailnet.OpToken) + api.Calls(); calls != 0 {
		t.Errorf("%d calls were sent", calls)
	}
}

func TestAuthKeyIsSingleUseAndDoesNotPrint(t *testing.T) {
	now := time.Unix(1000, 0)
	api := embedded.New(embedded.Options{Now: func() time.Time { return now }})
	key, err := api.Client().CreateAuthKey(t.Context(), tailnet.KeyRequest{
		Tags: []string{"tag:k8s"}, Description: "group a.b/ü " + strings.Repeat("x", 60), Lifetime: time.Hour,
	})
	if err != nil || !key.Expires.Equal(now.Add(time.Hour)) {
		t.Fatalf("got %v, %v", key, err)
	}
	encoded, _ := json.Marshal(key)
	if shown := fmt.Sprintf("%v %+v %#v %s %q %s", key, key, key, key.Key, key.Key, encoded); strings.Contains(shown, "tskey") {
		t.Errorf("the key shows in %s", shown)
	}
	device, err := api.Login(string(key.Key), "proxy")
	if diff := cmp.Diff([]string{"tag:k8s"}, device.Tags); err != nil || diff != "" {
		t.Errorf("logging in: %v %s", err, diff)
	}
	if _, err := api.Login(string(key.Key), "proxy"); !errors.Is(err, embedded.ErrKeySpent) {
		t.Errorf("a second login gave %v", err)
	}
}
