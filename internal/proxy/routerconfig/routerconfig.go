// Package routerconfig turns a group's names into the Secret that its routers read. It does no I/O.
//
//  1. The group's hook makes a [Plan], which refers to TLS Secrets and holds no key.
//  2. The RouterConfig's hook is sent the plan's [Plan.Secrets], and passes them to [Plan.Render].
//  3. Once the Secret has been written, the group reads [Written], and has its proxies forward the ports that it lists.
package routerconfig

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Plan is what a group's routers are to serve.
type Plan struct {
	// Names are oldest first.
	Names []Name `json:"names,omitempty"`
	// OwnCertificates says that tenants' keys may be copied.
	OwnCertificates bool `json:"ownCertificates,omitzero"`
	// Budget bounds the Secret, and NamespaceBudget the certificates that one namespace's names add to it.
	Budget          int `json:"budget,omitzero"`
	NamespaceBudget int `json:"namespaceBudget,omitzero"`
}

// Name is one Tailscale Service.
type Name struct {
	Hostname string `json:"hostname"`
	// Namespace is the holder's.
	Namespace string     `json:"namespace,omitempty"`
	Address   netip.Addr `json:"address"`
	// TailnetCertificate is the Secret with the certificate of the name on the tailnet, once that is issued.
	TailnetCertificate v1alpha1.SecretReference `json:"tailnetCertificate,omitzero"`
	Listeners          []v1alpha1.Listener      `json:"listeners"`
}

// Written has, by hostname, what a group's router Secret holds.
type Written map[string]WrittenName

// WrittenName is one name in the Secret.
type WrittenName struct {
	v1alpha1.RouterState `json:",inline"`
	// Sockets are those on which the routers listen for it.
	Sockets []netip.AddrPort `json:"sockets,omitempty"`
}

// Ports returns the name's part of the table, with no listeners yet. A port that can have no socket is left out.
func (n *Name) Ports() (ports []routing.Port) {
	for _, listener := range n.Listeners {
		socket, err := routing.Socket(n.Address, listener.Port)
		if err == nil && !slices.ContainsFunc(ports, func(port routing.Port) bool { return port.Number == listener.Port }) {
			ports = append(ports,
				routing.Port{Service: names.TailscaleService(n.Hostname), Number: listener.Port, Socket: socket, TLS: listener.TLS})
		}
	}
	return ports
}

// What a name adds to the Secret and to the RouterConfig's status, beyond the JSON of its listeners.
const (
	portBytes = 192
	// referenceBytes is for a certificate's key in the table and in sourcesFile.
	referenceBytes = 2*idDigits + 16
	problemBytes   = 512
)

// Cost returns the most bytes that a name takes, apart from its certificates.
func (n *Name) Cost() int {
	const tailnetReference = 2 * (63 + 253) // It is longest before it is known.
	cost := len(v1alpha1.Pack(n.Listeners)) + tailnetReference + len(n.Ports())*portBytes
	for _, listener := range n.Listeners {
		if listener.TLS {
			cost += max(len(listener.Certificates), 1)*referenceBytes + min(len(listener.Certificates), 1)*problemBytes
		}
	}
	return cost
}

// references returns the Secrets that a listener's certificates are to be read from.
func (p *Plan) references(name *Name, listener v1alpha1.Listener) (references []v1alpha1.SecretReference) {
	switch {
	case listener.UsesTailnetCertificate():
		references = []v1alpha1.SecretReference{name.TailnetCertificate}
	case listener.TLS && p.OwnCertificates:
		references = slices.Clone(listener.Certificates)
	}
	return slices.DeleteFunc(references, unnamed)
}

func unnamed(reference v1alpha1.SecretReference) bool {
	return reference.Namespace == "" || reference.Name == ""
}

// eachReference visits the Secrets of every listener, oldest name first. onTailnet marks the certificate of the name on the tailnet.
func (p *Plan) eachReference(visit func(name *Name, reference v1alpha1.SecretReference, onTailnet bool)) {
	for i := range p.Names {
		for _, listener := range p.Names[i].Listeners {
			for _, reference := range p.references(&p.Names[i], listener) {
				visit(&p.Names[i], reference, listener.UsesTailnetCertificate())
			}
		}
	}
}

// secretBytes is how much of its budget lets a namespace have one more Secret read.
const secretBytes = 8 << 10

// Secrets returns the names of the Secrets to read, by namespace. The hook is sent each of them whole,
// so a holder's namespace gets only so many. Without a bound, it could make every request too large.
func (p *Plan) Secrets() map[string]sets.Set[string] {
	needed, counts := map[string]sets.Set[string]{}, map[string]int{}
	p.eachReference(func(name *Name, reference v1alpha1.SecretReference, onTailnet bool) {
		if !onTailnet && !needed[reference.Namespace].Has(reference.Name) {
			if counts[name.Namespace]++; counts[name.Namespace] > p.NamespaceBudget/secretBytes {
				return
			}
		}
		if needed[reference.Namespace] == nil {
			needed[reference.Namespace] = sets.New[string]()
		}
		needed[reference.Namespace].Insert(reference.Name)
	})
	return needed
}

// Render returns the data of the routers' Secret, and what that holds. It is given the plan's
// Secrets, and the present data, whose certificates outlast a bad edit of their source.
func (p *Plan) Render(secrets webhook.Set[corev1.Secret], present map[string][]byte, now time.Time) (map[string][]byte, Written) {
	keys := p.gather(secrets, present)
	table, written := routing.Table{Ports: []routing.Port{}, Certificates: keys.pairs}, Written{}
	for i := range p.Names {
		name := &p.Names[i]
		ports, state := name.Ports(), WrittenName{RouterState: v1alpha1.RouterState{Bytes: keys.bytes[name.Hostname]}}
		for j := range ports {
			port, answers := &ports[j], false
			for _, listener := range name.Listeners {
				if listener.Port != port.Number || listener.TLS != port.TLS {
					continue
				}
				ids, problem := p.certificates(name, listener, keys, now)
				usable := !listener.TLS || len(ids) > 0
				told := slices.ContainsFunc(state.Certificates, func(p v1alpha1.ListenerProblem) bool { return p.Listener == listener.Name })
				if problem != nil && !told {
					state.Certificates = append(state.Certificates,
						v1alpha1.ListenerProblem{Listener: listener.Name, Problem: *problem, Unusable: !usable})
				}
				// A listener with no certificate stays, or a broader one would get its requests.
				port.Listeners = append(port.Listeners, routing.Listener{Hostname: listener.Hostname, Certificates: ids, Rules: listener.Rules})
				answers = answers || usable
			}
			if state.Sockets = append(state.Sockets, port.Socket); answers {
				state.Ports = append(state.Ports, port.Number)
			}
		}
		table.Ports, written[name.Hostname] = append(table.Ports, ports...), state
	}
	return map[string][]byte{routing.TableFile: []byte(v1alpha1.Pack(table)), sourcesFile: []byte(v1alpha1.Pack(keys.sources))}, written
}

// certificates returns a listener's keys in the table, and what is wrong with them.
func (p *Plan) certificates(
	name *Name, listener v1alpha1.Listener, keys *keyring, now time.Time,
) (ids []string, problem *v1alpha1.Problem) {
	if !p.OwnCertificates && slices.ContainsFunc(listener.Certificates, func(r v1alpha1.SecretReference) bool { return !unnamed(r) }) {
		return nil, notAllowed
	}
	var stored []*certificate
	for _, reference := range p.references(name, listener) {
		found := keys.byReference[reference]
		if problem = cmp.Or(problem, found.problem); found.id != "" && !slices.Contains(ids, found.id) {
			ids, stored = append(ids, found.id), append(stored, found)
		}
	}
	if listener.UsesTailnetCertificate() && (problem == nil || problem.Reason != noRoom) {
		return ids, nil // The VIPService tells of this certificate.
	}
	return ids, cmp.Or(problem, refusedByClients(stored, listener.Hostname, now))
}
