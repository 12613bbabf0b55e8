package serveconfig

import (
	"net/url"
	"path"

	"tailscale.com/ipn"

	"github.com/tailsyncer/tailsyncer/internal/pathtree"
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
	var prefixes pathtree.Tree[Route]
	handlers := make(map[string]*ipn.HTTPHandler, len(routes))
	for _, route := range routes {
		if !route.Exact {
			prefix := path.Clean(route.Path)
			prefixes.Put(prefix, route)
			handlers[prefix] = route.handler(prefix)
		}
	}
	for _, route := range routes {
		if route.Exact {
			handlers[route.Path] = route.handler(route.Path)
			handlers[route.Path+"/"] = prefixes.Longest(route.Path).handler(route.Path)
		}
	}
	return handlers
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
