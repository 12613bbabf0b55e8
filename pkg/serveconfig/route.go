package serveconfig

import (
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"

	"tailscale.com/ipn"

	"github.com/tailsyncer/tailsyncer/internal/pathtree"
)

const (
	httpPort  = 80
	httpsPort = 443
)

// HTTPMode is what port 80 does.
type HTTPMode int

// The uses of port 80.
const (
	// HTTPClosed leaves the port unused.
	HTTPClosed HTTPMode = iota
	// HTTPServe serves the routes.
	HTTPServe
	// HTTPRedirect sends every request to HTTPS, under the full name.
	HTTPRedirect
)

// Route sends the requests for a path to a backend, with their paths unchanged.
//
// Routes match as the paths of a Kubernetes Ingress do: by whole segments, the
// longest first, and an exact one before a prefix. Of two that match the same
// requests, the later is used.
type Route struct {
	// Path starts with a slash, and is not escaped. A prefix's trailing slash
	// makes no difference.
	Path string
	// Exact leaves out everything under Path. The proxy cannot do that for a path
	// that ends in a slash, other than "/".
	Exact bool
	// Backend may be left out. The route's requests then get status 500, where
	// without the route they would reach the backend of a shorter path.
	Backend Backend
	// TLS says that the backend speaks HTTPS. Its certificate is not checked.
	TLS bool
}

// Validate checks Path, Exact and Backend. [Service.Entry] and [Device.File] accept any list of valid Routes.
func (r Route) Validate() error {
	switch {
	case !strings.HasPrefix(r.Path, "/"):
		return fmt.Errorf("path %q does not start with a slash", r.Path)
	case r.Exact && r.Path != path.Clean(r.Path):
		return fmt.Errorf("path %q cannot be matched exactly; %q can", r.Path, path.Clean(r.Path))
	case r.Backend == Backend{}:
		return nil
	}
	if err := r.Backend.validate(); err != nil {
		return fmt.Errorf("path %q: %w", r.Path, err)
	}
	return nil
}

// webPorts returns a config with ports 443 and 80, as far as they are wanted.
func webPorts(fqdn string, https bool, mode HTTPMode, routes []Route) (*ipn.ServiceConfig, error) {
	for _, route := range routes {
		if err := route.Validate(); err != nil {
			return nil, err
		}
	}
	proxies := mounts(routes)

	config := &ipn.ServiceConfig{TCP: map[uint16]*ipn.TCPPortHandler{}, Web: map[ipn.HostPort]*ipn.WebServerConfig{}}
	listen := func(port uint16, handlers map[string]*ipn.HTTPHandler) {
		config.TCP[port] = &ipn.TCPPortHandler{HTTPS: port == httpsPort, HTTP: port == httpPort}
		config.Web[hostPort(fqdn, port)] = &ipn.WebServerConfig{Handlers: handlers}
	}
	if https {
		listen(httpsPort, proxies)
	}
	switch mode {
	case HTTPClosed:
	case HTTPServe:
		listen(httpPort, proxies)
	case HTTPRedirect:
		listen(httpPort, redirect(fqdn))
	default:
		return nil, fmt.Errorf("there is no HTTPMode %d", mode)
	}
	return config, nil
}

func hostPort(fqdn string, port uint16) ipn.HostPort {
	return ipn.HostPort(fqdn + ":" + strconv.Itoa(int(port)))
}

// redirect sends every path to the full name. The certificate is for no other, and
// the proxy's ${HOST} is whatever the client sent, such as the short name or a port.
func redirect(fqdn string) map[string]*ipn.HTTPHandler {
	return map[string]*ipn.HTTPHandler{"/": {Redirect: "301:https://" + fqdn + "${REQUEST_URI}"}}
}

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
