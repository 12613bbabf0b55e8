package tailnet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxAnswer is room for the device list of a very large tailnet.
	maxAnswer = 256 << 20
	// A 429 with no Retry-After pauses calls for defaultPause, and no header
	// stops them for longer than maxPause.
	defaultPause = 2 * time.Second
	maxPause     = 5 * time.Minute
)

// wire sends requests at the allowed pace, and turns every answer but a success
// into an error. The library would lose the status of an answer that is not
// JSON, hide Retry-After, and take a redirect for a success.
type wire struct {
	next      http.RoundTripper
	now       func() time.Time
	userAgent string
	limiter   *rate.Limiter

	mutex       sync.Mutex
	pausedUntil time.Time
	pausedBy    Error
}

func newTransport() http.RoundTripper {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: DefaultBurst,
		IdleConnTimeout:     time.Minute,
		TLSHandshakeTimeout: DefaultTimeout,
		// Without pings, every call would time out on one dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
	}
}

// send returns a success with its body in memory. No error quotes the secret, which the request carries.
func (w *wire) send(request *http.Request, secret string) (*http.Response, error) {
	if err := w.admit(request); err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", w.userAgent)
	response, err := w.next.RoundTrip(request)
	if err != nil {
		return nil, &unreachableError{err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	switch {
	case err != nil:
		return nil, &unreachableError{err}
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, w.failure(response, body, secret)
	case len(bytes.TrimSpace(body)) > 0 && !json.Valid(body):
		return nil, errUnreadable
	}
	success := *response
	success.Body = io.NopCloser(bytes.NewReader(body))
	return &success, nil
}

// admit waits for the rate limit. During a pause it fails at once, since
// waiting would tie up the workers that backend changes need too.
func (w *wire) admit(request *http.Request) error {
	if err := w.paused(); err != nil || w.limiter == nil {
		return err
	}
	if w.limiter.Wait(request.Context()) != nil {
		return errThrottled
	}
	return w.paused()
}

func (w *wire) paused() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	remaining := w.pausedUntil.Sub(w.now())
	if remaining <= 0 {
		return nil
	}
	answer := w.pausedBy
	answer.RetryAfter = remaining
	return &answer
}

func (w *wire) failure(response *http.Response, body []byte, secret string) error {
	status, retryAfter := response.StatusCode, response.Header.Get("Retry-After")
	answer := &Error{Status: status, Message: cmp.Or(strings.ToLower(http.StatusText(status)), "unknown status")}
	message, isJSON := parseMessage(body)
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable && retryAfter != "":
		w.pause(answer, retryAfter)
	case status >= http.StatusInternalServerError:
		// The text of a passing failure may hold a request ID, and helps nobody.
	case status < http.StatusBadRequest, !isJSON && status != http.StatusUnauthorized:
		// If a gateway's 404 passed for the API's, the object would count as deleted and stay in the tailnet.
		return foreignAnswerError(status)
	default:
		answer.Message = cmp.Or(printable(message, secret), answer.Message)
	}
	return answer
}

func (w *wire) pause(answer *Error, retryAfter string) {
	now := w.now()
	answer.RetryAfter = parseRetryAfter(retryAfter, now)

	w.mutex.Lock()
	defer w.mutex.Unlock()
	if until := now.Add(answer.RetryAfter); until.After(w.pausedUntil) {
		w.pausedUntil, w.pausedBy = until, *answer
	}
}

func parseRetryAfter(header string, now time.Time) time.Duration {
	delay := defaultPause
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		delay = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		delay = date.Sub(now)
	}
	return min(max(delay, time.Second), maxPause)
}

func parseMessage(body []byte) (message string, isJSON bool) {
	var fields struct {
		Message string `json:"message"`
		// The token endpoints may answer as OAuth prescribes.
		Description string `json:"error_description"`
		Code        string `json:"error"`
	}
	err := json.Unmarshal(body, &fields)
	return cmp.Or(fields.Message, fields.Description, fields.Code), err == nil
}

// tailscaleKey matches Headscale's keys too.
var tailscaleKey = regexp.MustCompile(`[th]skey-[\w-]+`)

// printable makes one short line of a message, without the secrets it may echo.
func printable(message string, secret string) string {
	message = tailscaleKey.ReplaceAllString(strings.ReplaceAll(message, secret, redacted), redacted)
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(message), " "))
}
