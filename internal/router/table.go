package router

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

// table is a routing.Table that is ready to serve. Nothing in it changes once it is in use.
type table struct {
	loaded bool
	ports  map[socketID]*port
	// certificates spare the next table the parsing of keys that have not changed.
	certificates map[routing.KeyPair]*tls.Certificate
	faults       []error
}

type port struct {
	socketID
	listeners  []*listener
	byHostname index
	requests   *requestCounters
}

type listener struct {
	certificates []*tls.Certificate
	rules        []*rule
	byMatch      index
}

// The parts of a table are decoded one by one, so that a bad one harms only itself.
type (
	tableText struct {
		routing.Table
		Ports []json.RawMessage `json:"ports"`
	}
	portText struct {
		routing.Port
		Listeners []listenerText `json:"listeners"`
	}
	listenerText struct {
		routing.Listener
		Rules []json.RawMessage `json:"rules"`
	}
)

func parseTable(text []byte, parsed map[routing.KeyPair]*tls.Certificate) (*table, error) {
	var source *tableText
	if err := json.Unmarshal(text, &source); err != nil {
		return nil, err
	} else if source == nil {
		return nil, errors.New("the table is null")
	}
	t := &table{loaded: true, ports: map[socketID]*port{}, certificates: map[routing.KeyPair]*tls.Certificate{}}
	certificates := map[string]*tls.Certificate{}
	for name, pair := range source.Certificates {
		certificate := parsed[pair]
		if certificate == nil {
			fresh, err := tls.X509KeyPair([]byte(pair.Certificate), []byte(pair.Key))
			if err != nil {
				t.faults = append(t.faults, fmt.Errorf("certificate %s: %w", name, err))
				continue
			}
			certificate = &fresh
		}
		certificates[name], t.certificates[pair] = certificate, certificate
	}

	users := map[netip.AddrPort]int{}
	for _, text := range source.Ports {
		p, faults := parsePort(text, certificates)
		if t.faults = append(t.faults, faults...); p != nil {
			t.ports[p.socketID] = p
			users[p.address]++
		}
	}
	for id := range t.ports {
		// The socket is all that tells which Tailscale Service a client was allowed to dial.
		if users[id.address] > 1 {
			t.faults = append(t.faults, fmt.Errorf("%s: another port also has the socket %s", id, id.address))
			delete(t.ports, id)
		}
	}
	return t, nil
}

// parsePort returns no port if it cannot be served at all.
func parsePort(text []byte, certificates map[string]*tls.Certificate) (_ *port, faults []error) {
	var source portText
	err := json.Unmarshal(text, &source)
	p := &port{socketID: socketID{address: source.Socket, service: source.Service, number: source.Number, tls: source.TLS}}
	if err = cmp.Or(err, checkSocket(source.Socket)); err != nil {
		return nil, []error{fmt.Errorf("%s: %w", p.socketID, err)}
	}
	for i, source := range source.Listeners {
		l := &listener{}
		for _, name := range source.Certificates {
			if certificate := certificates[name]; certificate != nil {
				l.certificates = append(l.certificates, certificate)
			}
		}
		if p.tls && len(l.certificates) == 0 {
			faults = append(faults, fmt.Errorf("%s, listener %q: it has no certificate", p.socketID, source.Hostname))
		}
		for j, text := range source.Rules {
			rule, err := parseRule(text)
			if err != nil {
				faults = append(faults, fmt.Errorf("%s, listener %q, rule %d: %w", p.socketID, source.Hostname, j, err))
			}
			l.rules = append(l.rules, rule)
			l.byMatch.add(ruleConditions(&rule.Rule), j)
		}
		p.listeners = append(p.listeners, l)
		p.byHostname.add(hostnameConditions(source.Hostname), i)
	}
	return p, faults
}

// checkSocket admits only a socket that nothing but the proxy can reach, since whoever writes a PROXY header chooses an identity.
func checkSocket(socket netip.AddrPort) error {
	if !socket.Addr().IsLoopback() || socket.Port() == 0 {
		return fmt.Errorf("the socket %s is not a port on loopback", socket)
	}
	return CheckPrivate(socket.Addr())
}

// parseRule always returns a rule. A bad one still takes its requests and fails them, or a laxer rule would serve them.
// A field that this version does not know is such a fault: it may be a match or a filter.
func parseRule(text []byte) (*rule, error) {
	var source routing.Rule
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := cmp.Or(decoder.Decode(&source), checkFilters(source.Filters)); err != nil {
		return &rule{Rule: routing.Rule{Hostname: source.Hostname, Match: source.Match, GRPC: source.GRPC}}, err
	}
	return newRule(source)
}

// listener returns the listener that takes a hostname, or nil.
func (p *port) listener(hostname string) *listener {
	if i, found := p.byHostname.first(&subject{hostname: hostname}); found {
		return p.listeners[i]
	}
	return nil
}

// certificate looks only at the listener that the client names, so that one tenant's certificate never stands in for another's.
func (p *port) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	l := p.listener(cleanHostname(hello.ServerName))
	if l == nil || len(l.certificates) == 0 {
		return nil, fmt.Errorf("%s has no certificate for %.253q", p.socketID, hello.ServerName)
	}
	if len(l.certificates) > 1 {
		for _, certificate := range l.certificates {
			if hello.SupportsCertificate(certificate) == nil {
				return certificate, nil
			}
		}
	}
	return l.certificates[0], nil
}
