// Package routing has the rules of the router: as claims carry them, and as the router reads them.
// A hook decides every order of precedence, so the router takes the first that matches.
package routing

// Rule is one match of a route for one hostname, and what is done with its requests.
type Rule struct {
	// Hostname is exact, a wildcard such as *.example.com, or empty for any that the listener takes.
	Hostname string `json:"hostname,omitempty"`
	Match    Match  `json:"match"`
	// Filters apply in order, before those of the backend.
	Filters []Filter `json:"filters,omitempty"`
	// Backends share the requests by weight. With none, and no redirect, the answer is an error.
	Backends []Backend `json:"backends,omitempty"`
	// GRPC says that the rule is a GRPCRoute's, whose errors are gRPC statuses.
	// +optional
	GRPC bool `json:"grpc,omitzero"`
	// TimeoutMillis bounds the whole exchange. Zero is no bound.
	// +optional
	TimeoutMillis int64 `json:"timeoutMillis,omitzero"`
	// BackendTimeoutMillis bounds the exchange with the backend. Zero is no bound.
	// +optional
	BackendTimeoutMillis int64 `json:"backendTimeoutMillis,omitzero"`
}

// Match holds if all of its parts do.
type Match struct {
	// Path is a prefix of whole segments, unless the match is exact.
	Path string `json:"path"`
	// +optional
	Exact bool `json:"exact,omitzero"`
	// PathSuffix must end the path. It serves a gRPC match on a method of any service.
	PathSuffix string `json:"pathSuffix,omitempty"`
	Method     string `json:"method,omitempty"`
	Headers    []Pair `json:"headers,omitempty"`
	Query      []Pair `json:"query,omitempty"`
}

// Pair is a header or a query parameter.
type Pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Filter has one of its fields.
type Filter struct {
	RequestHeaders  *HeaderChange `json:"requestHeaders,omitempty"`
	ResponseHeaders *HeaderChange `json:"responseHeaders,omitempty"`
	Redirect        *Target       `json:"redirect,omitempty"`
	// Rewrite changes the hostname and the path that the backend sees.
	Rewrite *Target `json:"rewrite,omitempty"`
}

// HeaderChange sets, adds and removes headers, in that order.
type HeaderChange struct {
	Set    []Pair   `json:"set,omitempty"`
	Add    []Pair   `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"`
}

// Target is a URL, in which what is left out stays as the request had it.
type Target struct {
	Scheme   string `json:"scheme,omitempty"`
	Hostname string `json:"hostname,omitempty"`
	// +optional
	Port int32 `json:"port,omitzero"`
	// Path replaces the whole path.
	// +optional
	Path *string `json:"path,omitzero"`
	// Prefix replaces the part of the path that matched.
	// +optional
	Prefix *string `json:"prefix,omitzero"`
	// Status is that of a redirect, 302 by default.
	// +optional
	Status int32 `json:"status,omitzero"`
}

// Backend is where requests go.
type Backend struct {
	// Host is an IP address or a DNS name. Without one, the backend's share of the requests gets an error.
	Host string `json:"host,omitempty"`
	// +optional
	Port int32 `json:"port,omitzero"`
	// Service is <namespace>/<name> of the Service whose cluster IP the host is. The router does not read it.
	Service string `json:"service,omitempty"`
	// Weight is the backend's share. One of weight zero gets no request.
	Weight   int32    `json:"weight"`
	Protocol Protocol `json:"protocol,omitempty"`
	Filters  []Filter `json:"filters,omitempty"`
}

// Protocol is what a backend speaks. The default is HTTP/1.1 without TLS.
//
// +kubebuilder:validation:Enum=H2C;HTTPS
type Protocol string

// The further protocols. A backend's certificate is not checked.
const (
	H2C   Protocol = "H2C"
	HTTPS Protocol = "HTTPS"
)
