package status

import (
	"fmt"
	"strings"
)

// Query says what to explain.
type Query struct {
	// Kind and Name choose one object. Without them, every Ingress and Service
	// that names a ProxyGroup is chosen.
	Kind, Name string
	// Namespace is empty for all namespaces.
	Namespace string
	// ProxyNamespace holds the proxies. If it is empty, it is looked up.
	ProxyNamespace string
}

var kindAliases = map[string]string{
	"ingress": kindIngress, "ingresses": kindIngress, "ing": kindIngress,
	"service": kindService, "services": kindService, "svc": kindService,
	"proxygroup": kindProxyGroup, "proxygroups": kindProxyGroup, "pg": kindProxyGroup, "tspg": kindProxyGroup,
}

// ParseQuery reads kind/name as kubectl would print or accept it.
func ParseQuery(argument string) (Query, error) {
	kind, name, _ := strings.Cut(strings.ToLower(strings.TrimSpace(argument)), "/")
	kind, _, _ = strings.Cut(kind, ".")
	if name == "" || strings.Contains(name, "/") {
		return Query{}, fmt.Errorf("%q is not kind/name, such as ingress/web; give the namespace with -n", argument)
	}
	if kindAliases[kind] == "" {
		return Query{}, fmt.Errorf("can't explain a %q: the kinds are ingress, service and proxygroup", kind)
	}
	return Query{Kind: kindAliases[kind], Name: name}, nil
}
