package router

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

var usualPorts = map[string]int32{"http": 80, "https": 443}

func checkFilters(filters []routing.Filter) error {
	for _, f := range filters {
		if f == (routing.Filter{}) {
			return errors.New("a filter is not supported")
		}
		err := cmp.Or(checkHeaderChange(f.RequestHeaders), checkHeaderChange(f.ResponseHeaders), checkTarget(f.Redirect), checkTarget(f.Rewrite))
		if err != nil {
			return err
		}
	}
	return nil
}

// checkHeaderChange quotes no value, since one may be a credential.
func checkHeaderChange(change *routing.HeaderChange) error {
	if change == nil {
		return nil
	}
	for _, pair := range slices.Concat(change.Set, change.Add) {
		if !httpguts.ValidHeaderFieldName(pair.Name) || !httpguts.ValidHeaderFieldValue(pair.Value) {
			return fmt.Errorf("the name or the value of the header %q is not valid in HTTP", pair.Name)
		}
	}
	return nil
}

func checkTarget(target *routing.Target) error {
	switch {
	case target == nil:
	case target.Scheme != "" && usualPorts[target.Scheme] == 0:
		return fmt.Errorf("the scheme %q is neither http nor https", target.Scheme)
	case !httpguts.ValidHostHeader(target.Hostname):
		return fmt.Errorf("%q is not a hostname", target.Hostname)
	case target.Port < 0 || target.Port > math.MaxUint16:
		return fmt.Errorf("%d is not a port", target.Port)
	case target.Status != 0 && target.Status/100 != 3:
		return fmt.Errorf("%d is not the status of a redirect", target.Status)
	}
	return nil
}

func changeHeaders(header http.Header, change *routing.HeaderChange) {
	if change == nil {
		return
	}
	for _, pair := range change.Set {
		header.Set(pair.Name, pair.Value)
	}
	for _, pair := range change.Add {
		header.Add(pair.Name, pair.Value)
	}
	for _, name := range change.Remove {
		header.Del(name)
	}
}

func filterRequest(request *http.Request, filters []routing.Filter, prefixSegments int) {
	original := *request.URL
	for _, f := range filters {
		changeHeaders(request.Header, f.RequestHeaders)
		// Package http sends the field, and would ignore the header.
		request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
		request.Header.Del("Host")
		if f.Rewrite != nil {
			request.Host = cmp.Or(f.Rewrite.Hostname, request.Host)
			rewritePath(request.URL, &original, f.Rewrite, prefixSegments)
		}
	}
}

func filterResponse(header http.Header, filters []routing.Filter) {
	for _, f := range filters {
		changeHeaders(header, f.ResponseHeaders)
	}
}

// rewritePath gives a URL the target's path. What follows a replaced prefix stays escaped as it is in the original.
func rewritePath(u, original *url.URL, target *routing.Target, prefixSegments int) {
	var escaped string
	switch {
	case target.Path != nil:
		escaped = escapePath(*target.Path)
	case target.Prefix != nil:
		escaped = strings.TrimSuffix(escapePath(*target.Prefix), "/") + afterSegments(original.EscapedPath(), prefixSegments)
	default:
		return
	}
	u.RawPath = "/" + strings.TrimPrefix(escaped, "/")
	u.Path = decodePath(u.RawPath)
}

func escapePath(path string) string {
	return (&url.URL{Path: decodePath(path), RawPath: path}).EscapedPath()
}

// afterSegments returns what follows the first n segments of an escaped path, which it counts as splitPath does.
func afterSegments(escaped string, n int) string {
	slash := func() int {
		if strings.HasPrefix(escaped, "/") {
			return 1
		} else if len(escaped) >= 3 && strings.EqualFold(escaped[:3], "%2F") {
			return 3
		}
		return 0
	}
	for range n {
		for slash() > 0 {
			escaped = escaped[slash():]
		}
		for escaped != "" && slash() == 0 {
			escaped = escaped[1:]
		}
	}
	if escaped == "" {
		return ""
	}
	return "/" + escaped[slash():]
}

// location returns where a redirect leads from a request to a port.
func location(request *http.Request, from socketID, target *routing.Target, prefixSegments int) string {
	u := url.URL{Scheme: cmp.Or(target.Scheme, from.scheme()), Path: request.URL.Path, RawPath: request.URL.RawPath}
	u.RawQuery = request.URL.RawQuery
	number := cmp.Or(target.Port, usualPorts[target.Scheme], from.number)
	u.Host = net.JoinHostPort(cmp.Or(target.Hostname, cleanHostname(request.Host)), strconv.Itoa(int(number)))
	if number == usualPorts[u.Scheme] {
		u.Host = u.Host[:strings.LastIndexByte(u.Host, ':')]
	}
	rewritePath(&u, request.URL, target, prefixSegments)
	return u.String()
}
