package gatewayapi

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Route is an HTTPRoute or a GRPCRoute. They differ only in their matches, of type M.
type Route[M any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ParentRefs []Reference `json:"parentRefs"`
		Hostnames  []string    `json:"hostnames"`
		Rules      []Rule[M]   `json:"rules"`
	} `json:"spec"`
	Status RouteStatus `json:"status"`
}

// AnyRoute is a route of either kind, without its matches.
type AnyRoute = Route[struct{}]

// Unknown gathers the fields that a type lacks, such as those of the experimental channel or of a later release.
type Unknown = map[string]any

// Rule says what is done with the requests that any of its matches takes.
type Rule[M any] struct {
	Name        string    `json:"name"`
	Matches     []M       `json:"matches"`
	Filters     []Filter  `json:"filters"`
	BackendRefs []Backend `json:"backendRefs"`
	Timeouts    struct {
		Request        string `json:"request"`
		BackendRequest string `json:"backendRequest"`
	} `json:"timeouts"`
	Unknown Unknown `json:",inline"`
}

// HTTPMatch is a match of an HTTPRoute.
type HTTPMatch struct {
	Path        Comparison   `json:"path"`
	Method      string       `json:"method"`
	Headers     []Comparison `json:"headers"`
	QueryParams []Comparison `json:"queryParams"`
	Unknown     Unknown      `json:",inline"`
}

// GRPCMatch is a match of a GRPCRoute.
type GRPCMatch struct {
	Method struct {
		Type    string `json:"type"`
		Service string `json:"service"`
		Method  string `json:"method"`
	} `json:"method"`
	Headers []Comparison `json:"headers"`
	Unknown Unknown      `json:",inline"`
}

// Comparison is the match of a path, a header or a query parameter.
type Comparison struct {
	Type  string `json:"type"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Filter has the field that its type names, if that is one that we support.
type Filter struct {
	Type                   string        `json:"type"`
	RequestHeaderModifier  *HeaderFilter `json:"requestHeaderModifier"`
	ResponseHeaderModifier *HeaderFilter `json:"responseHeaderModifier"`
	RequestRedirect        *Target       `json:"requestRedirect"`
	URLRewrite             *Target       `json:"urlRewrite"`
}

// HeaderFilter changes headers.
type HeaderFilter struct {
	Set    []Header `json:"set"`
	Add    []Header `json:"add"`
	Remove []string `json:"remove"`
}

// Header is a name and a value.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Target is a redirect or a rewrite.
type Target struct {
	Scheme     string `json:"scheme"`
	Hostname   string `json:"hostname"`
	Port       int32  `json:"port"`
	StatusCode int32  `json:"statusCode"`
	Path       struct {
		Type               string `json:"type"`
		ReplaceFullPath    string `json:"replaceFullPath"`
		ReplacePrefixMatch string `json:"replacePrefixMatch"`
	} `json:"path"`
}

// Backend is where a share of a rule's requests goes.
type Backend struct {
	Reference `json:",inline"`
	Weight    *int32   `json:"weight"`
	Filters   []Filter `json:"filters"`
}

// RouteStatus has an entry from each controller that serves one of the route's parents.
type RouteStatus struct {
	Parents []ParentStatus `json:"parents"`
}

// ParentStatus is what one controller says of one parent.
type ParentStatus struct {
	ParentRef      Reference          `json:"parentRef"`
	ControllerName string             `json:"controllerName"`
	Conditions     []metav1.Condition `json:"conditions"`
}

// IsOurs reports whether we wrote the entry.
func (p ParentStatus) IsOurs() bool { return p.ControllerName == Controller }
