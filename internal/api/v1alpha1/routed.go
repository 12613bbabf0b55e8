package v1alpha1

import (
	"reflect"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

// Routed is a name whose requests only a group with a router can serve.
type Routed struct {
	// Listeners are sorted by port, and then the most specific hostname first. Those of one port agree on TLS.
	Listeners []Listener `json:"listeners"`
}

// Listener takes the requests for some hostnames on one port of a name.
type Listener struct {
	// Name is the Gateway's name for the listener. Problems with its certificates are told under it.
	Name string `json:"name"`
	Port int32  `json:"port"`
	// Hostname is exact, a wildcard such as *.example.com, or empty for any.
	Hostname string `json:"hostname,omitempty"`
	// TLS says that the router ends TLS. With no certificates, it uses the name's own ts.net certificate.
	// +optional
	TLS bool `json:"tls,omitzero"`
	// Certificates name TLS Secrets that the source is allowed to use. A claim never holds a key.
	// A reference with no name stands for one that the source may not use, so that the listener fails its handshakes.
	Certificates []SecretReference `json:"certificates,omitempty"`
	// Rules are in order of precedence.
	Rules []routing.Rule `json:"rules,omitempty"`
}

// SecretReference names a Secret.
type SecretReference struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r SecretReference) String() string { return r.Namespace + "/" + r.Name }

// UsesTailnetCertificate reports whether the listener ends TLS with the certificate of the name on the tailnet.
func (l Listener) UsesTailnetCertificate() bool { return l.TLS && len(l.Certificates) == 0 }

// Ports returns those of the listeners, each once.
func (r *Routed) Ports() (ports []int32) {
	for _, listener := range r.Listeners {
		ports = append(ports, listener.Port)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// MapBackends returns a copy in which a function has changed every backend. It returns nil for nil.
func (r *Routed) MapBackends(change func(routing.Backend) routing.Backend) *Routed {
	if r == nil {
		return nil
	}
	changed := &Routed{Listeners: slices.Clone(r.Listeners)}
	for i := range changed.Listeners {
		rules := slices.Clone(changed.Listeners[i].Rules)
		for j := range rules {
			rules[j] = mapBackends(rules[j], change)
		}
		changed.Listeners[i].Rules = rules
	}
	return changed
}

func mapBackends(rule routing.Rule, change func(routing.Backend) routing.Backend) routing.Rule {
	rule.Backends = slices.Clone(rule.Backends)
	for i := range rule.Backends {
		rule.Backends[i] = change(rule.Backends[i])
	}
	return rule
}

// Common returns the listeners and the rules that the next version asks for too. A listener or a rule that has
// changed stays without its certificates or its backends, so that a broader one does not get its requests.
func (r *Routed) Common(next *Routed) *Routed {
	if r == nil || next == nil {
		return nil
	}
	both := &Routed{Listeners: []Listener{}}
	for _, old := range r.Listeners {
		i := slices.IndexFunc(next.Listeners, func(l Listener) bool {
			return l.Port == old.Port && l.Hostname == old.Hostname && l.TLS == old.TLS
		})
		if i < 0 {
			continue
		}
		wanted := next.Listeners[i]
		certificates := commonItems(old.Certificates, wanted.Certificates)
		if len(certificates) == 0 && len(old.Certificates)+len(wanted.Certificates) > 0 {
			certificates = []SecretReference{{}}
		}
		old.Name, old.Certificates, old.Rules = wanted.Name, certificates, commonRules(old.Rules, wanted.Rules)
		both.Listeners = append(both.Listeners, old)
	}
	return both
}

func commonRules(old, next []routing.Rule) (both []routing.Rule) {
	requests := func(rule routing.Rule) routing.Rule {
		return routing.Rule{Hostname: rule.Hostname, Match: rule.Match, GRPC: rule.GRPC}
	}
	// A Service is the same backend whatever its cluster IP.
	byService := func(backend routing.Backend) routing.Backend {
		if backend.Service != "" {
			backend.Host = ""
		}
		return backend
	}
	wanted := map[string]routing.Rule{}
	for _, rule := range slices.Backward(next) {
		wanted[Pack(requests(rule))] = rule
	}
	for _, rule := range old {
		switch now, found := wanted[Pack(requests(rule))]; {
		case !found:
		case reflect.DeepEqual(mapBackends(rule, byService), mapBackends(now, byService)):
			both = append(both, now)
		default:
			both = append(both, requests(rule))
		}
	}
	return both
}
