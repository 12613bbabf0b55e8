package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const (
	// keyLifetime is enough to pull an image. A Pod that takes longer gets another key.
	keyLifetime = time.Hour
	// reissueInterval paces the keys of a replica whose logins keep failing.
	reissueInterval = 30 * time.Second
	// maxDescription is the API's limit.
	maxDescription = 50

	annotationKey = "tailsyncer.dev/auth-key"
)

// Key is an auth key, and what is noted beside it on the config Secret.
type Key struct {
	Secret tailnet.Secret `json:"-"`
	// ID and Expires are zero for a key that someone else minted.
	ID      string    `json:"id,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	// Tags are those that the key gives its device.
	Tags []string `json:"tags,omitempty"`
	// Replaces is the device that the replica had when it asked for the key.
	Replaces string `json:"replaces,omitempty"`
	// ReissuedAt is when the key was minted, if the replica had asked for it.
	ReissuedAt *metav1.Time `json:"reissuedAt,omitempty"`
}

// ReadKey returns the key of a config Secret that has these annotations.
func ReadKey(secret tailnet.Secret, annotations map[string]string) Key {
	var key Key
	if secret == "" || json.Unmarshal([]byte(annotations[annotationKey]), &key) != nil {
		return Key{Secret: secret}
	}
	key.Secret = secret
	return key
}

// Annotations returns the notes for the key's config Secret.
func (k Key) Annotations() map[string]string {
	if k.Expires.IsZero() {
		return nil
	}
	notes, _ := json.Marshal(k) // Strings and a time always marshal.
	return map[string]string{annotationKey: string(notes)}
}

// HoldsKey reports whether a config Secret has an auth key that is not known to be spent.
func HoldsKey(config *metav1.PartialObjectMetadata) bool {
	return metav1.HasAnnotation(config.ObjectMeta, annotationKey)
}

// LoggedIn reports whether the replica has a device, and no login error since.
func (r Member) LoggedIn() bool { return r.hasDevice() && !r.LoginFailed() }

// HasIdentity reports whether a new Pod would need no auth key.
func (r Member) HasIdentity() bool { return r.LoggedIn() || r.hasDevice() && r.CanResume() }

func (r Member) hasDevice() bool { return r.DeviceID() != "" && r.DeviceID() != r.Key.Replaces }

// canUse reports whether a key could still log the replica in.
func (r Member) canUse(key Key, now time.Time) bool {
	failed, _ := r.ReissueRequest()
	return key.Secret != "" && string(key.Secret) != failed && (key.Expires.IsZero() || now.Before(key.Expires))
}

func (r Member) asking() bool {
	_, asking := r.ReissueRequest()
	return asking
}

func (r Member) podUID() string {
	if r.Pod == nil {
		return ""
	}
	return string(r.Pod.UID)
}

// runsFromMemory reports whether the replica's Pod may be using a device whose state Secret is lost.
func (r Member) runsFromMemory(identity tailscale.Identity) bool {
	// A later key is only handed over once the device is deleted, which a stale status does not say.
	superseded := r.Key.ID != "" && r.Key.ID != identity.KeyID
	return identity.Replica == r.Ordinal && r.DeviceID() == "" && !identity.State.Invalid() && !superseded &&
		r.Pod != nil && identity.LastPod == r.podUID() && !r.asking()
}

// keyFor returns the key that a replica's config should hold.
func (p *pass) keyFor(ctx context.Context, proxy Member, identities []tailscale.Identity) Key {
	unseen := p.memory.unseen[proxy.Ordinal]
	delete(p.memory.unseen, proxy.Ordinal)

	key, current := proxy.Key, find(identities, proxy.DeviceID())
	invalid := current != nil && current.State.Invalid()
	switch {
	case p.set.NoKeys:
		return Key{}
	case proxy.hasDevice() && !proxy.asking() && find(p.set.Recorded, proxy.DeviceID()) == nil:
		// Keep the spent key until the status shows its device: the device's record is made from the key's annotation.
		return key
	case proxy.hasDevice() && !proxy.asking() && (!invalid || !p.set.Silent):
		return Key{}
	case proxy.Stage != Wanted, p.set.TakingOver && proxy.hasDevice():
		return key
	case current != nil && !invalid && proxy.CanResume(), slices.ContainsFunc(identities, proxy.runsFromMemory):
		return Key{}
	case proxy.canUse(key, p.now):
	case proxy.canUse(unseen, p.now):
		// The request is older than our last answer.
		key, p.memory.unseen[proxy.Ordinal] = unseen, unseen
	default:
		minted, ok := p.mint(ctx, proxy, current)
		if !ok {
			return key
		}
		key, p.memory.unseen[proxy.Ordinal] = minted, minted
	}
	p.returnBy(key.Expires)
	return key
}

// mint returns a new key, unless the last one is too recent or the API fails. current is the record of the replica's device, or nil.
func (p *pass) mint(ctx context.Context, proxy Member, current *tailscale.Identity) (Key, bool) {
	last := proxy.Key.ReissuedAt
	if last == nil && current != nil {
		last = current.ReissuedAt
	}
	if last != nil && p.now.Before(last.Add(reissueInterval)) {
		p.returnBy(last.Add(reissueInterval))
		return Key{}, false
	}

	description := "tailsyncer " + proxy.Name
	request := tailnet.KeyRequest{
		Tags:        p.set.Tags,
		Description: description[:min(len(description), maxDescription)],
		Lifetime:    keyLifetime,
	}
	var minted tailnet.AuthKey
	problem := p.attempt(fmt.Sprintf("mint an auth key with tags %s", strings.Join(request.Tags, ",")), func() (err error) {
		minted, err = p.api.CreateAuthKey(ctx, request)
		return err
	})
	if problem != nil {
		p.KeyProblem = cmp.Or(p.KeyProblem, problem)
		return Key{}, false
	}

	p.log.Info().Str("replica", proxy.Name).Bool("reissue", proxy.asking()).Msg("Minted an auth key")
	// By our own clock, so that a skewed one cannot make every key look expired.
	now := p.now.UTC().Truncate(time.Second)
	key := Key{Secret: minted.Key, ID: minted.ID, Expires: now.Add(keyLifetime), Tags: request.Tags, Replaces: proxy.DeviceID()}
	if proxy.asking() {
		key.ReissuedAt = new(metav1.NewTime(now))
	}
	return key, true
}
