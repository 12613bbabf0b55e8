package tailnet

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// pathSegment matches every service name and device ID. An ID comes from a
// Secret that a proxy writes, and the library would resolve ".." as a path.
var pathSegment = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9:_-]{0,127}$`)

// call runs one call of the library about the named objects, if the breaker allows.
func call[T any](ctx context.Context, c *Client, operation Operation, do func(context.Context) (T, error), names ...string) (T, error) {
	var value T
	if slices.ContainsFunc(names, func(name string) bool { return !pathSegment.MatchString(name) }) {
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

// get reads a path under /api/v2, for a call that the library lacks or reads with a loss.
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

// proveGone lets a 404 for a device stand only if the API lists the others without it.
func (c *Client) proveGone(ctx context.Context, id string, err error) error {
	answer, _ := errors.AsType[*Error](err)
	if !IsNotFound(err) || !pathSegment.MatchString(id) {
		return err
	}
	devices, listErr := c.Devices(ctx)
	switch {
	case listErr != nil:
		return listErr
	case slices.ContainsFunc(devices, func(device Device) bool { return device.NodeID == id || device.ID == id }):
		c.session.doubtToken()
		return doubted(answer, "yet it lists the device")
	default:
		return err
	}
}
