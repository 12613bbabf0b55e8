package status

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Query says what to explain.
type Query struct {
	// Kind and Name choose one object. Without them, every Ingress and Service
	// that asks for the tailnet is chosen.
	Kind, Name string
	// Namespace is empty for all namespaces.
	Namespace string
	// ProxyNamespace holds the proxies. If it is empty, it is looked up.
	ProxyNamespace string
}

// explained are the kinds that a query may name.
var explained = slices.Concat(kinds.WithRole(kinds.Annotated), kinds.Summarized(settings.StockAPIGroup))

// ParseQuery reads kind/name as kubectl would print or accept it.
func ParseQuery(argument string) (Query, error) {
	kind, name, _ := strings.Cut(strings.ToLower(strings.TrimSpace(argument)), "/")
	kind, _, _ = strings.Cut(kind, ".")
	if name == "" || strings.Contains(name, "/") {
		return Query{}, fmt.Errorf("%q is not kind/name, such as ingress/web; give the namespace with -n", argument)
	}
	if found := kinds.Find(kind); slices.Contains(explained, found) {
		return Query{Kind: found.Name, Name: name}, nil
	}
	var known []string
	for _, kind := range explained {
		known = append(known, strings.ToLower(kind.Name))
	}
	return Query{}, fmt.Errorf("can't explain a %q: the kinds are %s", kind, strings.Join(known, ", "))
}
