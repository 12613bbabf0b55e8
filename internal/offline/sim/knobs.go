package sim

import "strings"

// knobs are the ways in which a test makes proxies slow or unlucky. Replicas
// are known by Pod name, so a knob also holds for a Pod's successor.
type knobs struct {
	frozen, reissuing  map[string]bool
	cutOff, unresolved map[string]bool
	podsHeld           bool
	certificatesHeld   bool
}

func newKnobs() knobs {
	return knobs{frozen: map[string]bool{}, reissuing: map[string]bool{}, cutOff: map[string]bool{}, unresolved: map[string]bool{}}
}

func (s *Sim) turn(change func(*knobs)) {
	s.mu.Lock()
	change(&s.knobs)
	s.mu.Unlock()
	if s.options.Wake != nil {
		s.options.Wake()
	}
}

// Freeze stops a replica where it is: it does not start, reload or terminate.
func (s *Sim) Freeze(pod string) { s.turn(func(k *knobs) { k.frozen[pod] = true }) }

// Thaw undoes Freeze.
func (s *Sim) Thaw(pod string) { s.turn(func(k *knobs) { delete(k.frozen, pod) }) }

// HoldPods keeps new Pods pending.
func (s *Sim) HoldPods(hold bool) { s.turn(func(k *knobs) { k.podsHeld = hold }) }

// HoldCertificates keeps issuers from getting an answer from the authority.
func (s *Sim) HoldCertificates(hold bool) { s.turn(func(k *knobs) { k.certificatesHeld = hold }) }

// CutOff makes a replica's logins fail, though its device is valid. When it is
// let through again, its container restarts, as a startup probe would see to.
func (s *Sim) CutOff(pod string, cut bool) { s.turn(func(k *knobs) { k.cutOff[pod] = cut }) }

// ForceReissue expires a replica's device, so that it asks for a new auth key.
func (s *Sim) ForceReissue(pod string) { s.turn(func(k *knobs) { k.reissuing[pod] = true }) }

// SetResolvable says whether an egress target exists; by default all do. Like
// the real proxy, a replica looks a name up only when its ConfigMap changes.
func (s *Sim) SetResolvable(fqdn string, resolvable bool) {
	s.turn(func(k *knobs) { k.unresolved[canonical(fqdn)] = !resolvable })
}

// Reset turns every knob back.
func (s *Sim) Reset() { s.turn(func(k *knobs) { *k = newKnobs() }) }

func canonical(fqdn string) string { return strings.ToLower(strings.TrimSuffix(fqdn, ".")) }
