package serveconfig

import (
	"net/url"
	"path"

	"tailscale.com/ipn"
)

// mounts returns the handlers that make the proxy follow routes.
//
// The proxy has no exact mounts. For a request it tries, in this order:
//  1. The mount that equals the request's path.
//  2. For that path and then each of its parents: the mount with a slash added,
//     and the mount without.
//
// So where "/a" and "/a/" are both mounts, "/a" gets only the request for "/a".
// The same holds for "/" and "//".
func mounts(routes []Route) map[string]*ipn.HTTPHandler {
	prefixes := make(map[string]Route, len(routes))
	for _, route := range routes {
		if !route.Exact {
			prefixes[path.Clean(route.Path)] = route
		}
	}

	handlers := make(map[string]*ipn.HTTPHandler, len(routes))
	for prefix, route := range prefixes {
		handlers[prefix] = route.handler(prefix)
	}
	for _, route := range routes {
		if route.Exact {
			handlers[route.Path] = route.handler(route.Path)
			handlers[route.Path+"/"] = longestPrefix(prefixes, route.Path).handler(route.Path)
		}
	}
	return handlers
}

// longestPrefix returns the route that covers a clean path, or one with no backend.
func longestPrefix(prefixes map[string]Route, covered string) Route {
	for ; ; covered = path.Dir(covered) {
		if route, found := prefixes[covered]; found || covered == "/" {
			return route
		}
	}
}

// handler serves the route at a mount. Its URL repeats the mount, because the
// proxy strips that from the request.
func (r Route) handler(mount string) *ipn.HTTPHandler {
	if r.Backend == (Backend{}) {
		// The proxy has no handler that sets a status, and answers an empty one with 500.
		return &ipn.HTTPHandler{}
	}
	target := url.URL{Scheme: "http", Host: r.Backend.address(), Path: mount}
	if r.TLS {
		target.Scheme = "https+insecure"
	}
	return &ipn.HTTPHandler{Proxy: target.String()}
}
