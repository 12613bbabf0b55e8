package vipsvc

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	tailscale "tailscale.com/client/tailscale/v2"
)

// maxWrites bounds the attempts of one call against other clusters' writes.
const maxWrites = 3

var errNoService = errors.New("the answer is not the service asked for: check the API's address")

// reading is the answer to a read of one service.
type reading struct {
	// service is nil if the API said that there is none.
	service *tailscale.Service
	// obstacle is the API's reason why no service can have the name, if it gave one.
	obstacle error
	// proven says that the service was returned, or that the list of services lacks it too.
	proven bool
}

// read gets a service. With prove, an answer that it is missing is checked against the list of services.
func read(ctx context.Context, api API, name string, prove bool) (reading, error) {
	service, err := api.Get(ctx, name)
	var missing reading
	switch status := statusOf(err); {
	case err == nil && service != nil && service.Name == name:
		return reading{service: service, proven: true}, nil
	case err == nil:
		return reading{}, failed("reading", name, errNoService)
	case status == http.StatusBadRequest:
		missing.obstacle = failed("reading", name, err)
	case status != http.StatusNotFound:
		return reading{}, failed("reading", name, err)
	}
	if !prove {
		return missing, nil
	}

	listed, err := api.List(ctx)
	if err != nil {
		return reading{}, failed("checking that there is no", name, err)
	}
	if slices.ContainsFunc(listed, func(other tailscale.Service) bool { return other.Name == name }) {
		return reading{}, fmt.Errorf("reading %s: the API lists it, but does not return it", name)
	}
	missing.proven = true
	return missing, nil
}

// replace writes a service, reads it back, and reports whether the write may have
// changed it. A refusal is no error if someone else has changed the service: when two clusters create it
// at once, the slower one is refused for not resending addresses, and should plan again.
func replace(ctx context.Context, api API, before *tailscale.Service, next tailscale.Service) (after reading, changed bool, err error) {
	failure := api.CreateOrUpdate(ctx, next)
	if failure == nil {
		after, err = read(ctx, api, next.Name, true)
		return after, err != nil || !reflect.DeepEqual(before, after.service), err
	}
	if isRefusal(failure) {
		if after, err = read(ctx, api, next.Name, before != nil); err == nil && !reflect.DeepEqual(before, after.service) {
			return after, false, nil
		}
	}
	err = failed("writing", next.Name, failure)
	// A 401 and a 404 are about the credentials, whatever was asked for.
	status := statusOf(failure)
	if before == nil && errors.Is(err, ErrRefused) && status != http.StatusUnauthorized && status != http.StatusNotFound {
		err = kindError{failed("making", next.Name, failure), ErrNotCreated}
	}
	return reading{}, false, err
}

// remove deletes a service that was just read, and reads it back.
func remove(ctx context.Context, api API, name string) (accepted bool, err error) {
	failure := api.Delete(ctx, name)
	if failure != nil && !tailscale.IsNotFound(failure) {
		return false, failed("deleting", name, failure)
	}
	switch after, err := read(ctx, api, name, failure != nil); {
	case err != nil:
		return false, err
	case after.service != nil:
		return false, fmt.Errorf("deleting %s: it is still there afterwards", name)
	default:
		return failure == nil, nil
	}
}

func notKept(name string) error {
	return fmt.Errorf("writing %s: the change does not last; another cluster may keep overwriting it", name)
}

// failed describes a call's error, and gives it its kind.
func failed(doing, name string, cause error) error {
	err := fmt.Errorf("%s %s: %w", doing, name, cause)
	switch {
	case IsNameTaken(cause):
		return kindError{err, ErrNameTaken}
	case isRefusal(cause):
		return kindError{err, ErrRefused}
	default:
		return err
	}
}

// IsNameTaken reports whether the error of a call of the [API] says that a device has the name.
func IsNameTaken(err error) bool {
	return statusOf(err) == http.StatusBadRequest && strings.Contains(err.Error(), "name exists but is not a service")
}

func isRefusal(err error) bool {
	status := statusOf(err)
	return status >= http.StatusBadRequest && status < http.StatusInternalServerError &&
		status != http.StatusTooManyRequests && status != http.StatusRequestTimeout
}

func statusOf(err error) int {
	answer, _ := errors.AsType[tailscale.APIError](err)
	return answer.Status
}

// kindError is an error that also matches one of the exported ones.
type kindError struct {
	error
	kind error
}

func (e kindError) Unwrap() []error { return []error{e.error, e.kind} }
