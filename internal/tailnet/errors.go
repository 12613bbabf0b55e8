package tailnet

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// Error is an answer of the API with a status of 400 or more.
type Error struct {
	Status  int
	Message string
	// RetryAfter is how long the API asked us to wait, if it did.
	RetryAfter time.Duration
	// doubted marks a 404 that does not show the object to be gone.
	doubted bool
}

func doubted(answer *Error, why string) error {
	return &Error{Status: answer.Status, Message: answer.Message + "; " + why, doubted: true}
}

func (e *Error) Error() string {
	return fmt.Sprintf("the Tailscale API answered %d: %s", e.Status, e.Message)
}

// Unwrap gives the answer as the stock client would, which is how vipsvc reads it.
func (e *Error) Unwrap() error { return tailscale.APIError{Status: e.Status, Message: e.Message} }

// IsNotFound reports whether the API said that the object does not exist.
func IsNotFound(err error) bool {
	answer, ok := errors.AsType[*Error](err)
	return ok && answer.Status == http.StatusNotFound && !answer.doubted
}

// IsCredentials reports whether the credentials cannot be read or were not accepted.
func IsCredentials(err error) bool {
	_, unread := errors.AsType[*credentialsError](err)
	answer, answered := errors.AsType[*Error](err)
	return unread || answered && answer.Status == http.StatusUnauthorized
}

// IsHeldBack reports whether a call was not made, because earlier calls have failed or still hang.
func IsHeldBack(err error) bool {
	_, held := errors.AsType[*heldBackError](err)
	return held
}

// credentialsError is a failure to come by the credentials.
type credentialsError struct{ error }

func (e *credentialsError) Unwrap() error { return e.error }

// IsRefused reports whether the API understood a call and turned it down, so
// that trying again soon would not help.
func IsRefused(err error) bool {
	answer, ok := errors.AsType[*Error](err)
	return ok && answer.Status < http.StatusInternalServerError &&
		answer.Status != http.StatusTooManyRequests && answer.Status != http.StatusRequestTimeout
}

// IsTagRefusal reports whether the API turned a call down for its tags. Only the message says so.
func IsTagRefusal(err error) bool {
	answer, ok := errors.AsType[*Error](err)
	return ok && IsRefused(err) && strings.Contains(answer.Message, "tag:")
}

// RetryAfter returns how long the API or the breaker asks us to wait, or zero.
func RetryAfter(err error) time.Duration {
	if held, ok := errors.AsType[*heldBackError](err); ok {
		return held.wait
	}
	if answer, ok := errors.AsType[*Error](err); ok {
		return answer.RetryAfter
	}
	return 0
}

var (
	errUnreadable = errors.New("the Tailscale API's answer cannot be read: check the login server's address")
	errThrottled  = errors.New("too many calls are waiting for the Tailscale API")
)

// foreignAnswerError is the status of an answer that is not in the API's JSON.
type foreignAnswerError int

// errNoRoute is how a server answers a call that it does not have, and how a gateway may answer every call.
const errNoRoute = foreignAnswerError(http.StatusNotFound)

func (e foreignAnswerError) Error() string {
	return fmt.Sprintf("something other than the Tailscale API answered %d: check the login server's address", int(e))
}

// unreachableError stands in for a network error, whose own text has ports and
// addresses that differ with every attempt.
type unreachableError struct{ cause error }

func (e *unreachableError) Unwrap() error { return e.cause }

func (e *unreachableError) Error() string {
	return "the Tailscale API cannot be reached: " + describe(e.cause)
}

func describe(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name does not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return "it did not answer in time"
	}
	errno, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, context.Canceled):
		return "the call was cancelled"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errno == syscall.ECONNRESET, errno == syscall.EPIPE:
		return "the connection was closed"
	case isErrno:
		return errno.Error()
	default:
		return "the connection failed"
	}
}

// Result sums up how a call ended.
type Result string

// The results.
const (
	ResultOK          Result = "ok"
	ResultNotFound    Result = "not_found"
	ResultRefused     Result = "refused"
	ResultRateLimited Result = "rate_limited"
	ResultUnavailable Result = "unavailable"
)

func resultOf(err error) Result {
	answer, answered := errors.AsType[*Error](err)
	switch {
	case err == nil:
		return ResultOK
	case IsNotFound(err), errors.Is(err, ErrNoServices):
		return ResultNotFound
	case IsRefused(err):
		return ResultRefused
	case errors.Is(err, errThrottled), answered && answer.Status == http.StatusTooManyRequests:
		return ResultRateLimited
	default:
		return ResultUnavailable
	}
}
