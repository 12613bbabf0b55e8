package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const (
	// keyLifetime is enough to pull an image. A Pod that takes longer gets another key.
	keyLifetime = time.Hour
	// reissueInterval paces the keys of a set whose logins keep failing.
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
func (r Replica) LoggedIn() bool { return r.hasDevice() && !r.LoginFailed() }

// HasIdentity reports whether a new Pod would need no auth key.
func (r Replica) HasIdentity() bool { return r.LoggedIn() || r.hasDevice() && r.CanResume() }

func (r Replica) hasDevice() bool { return r.DeviceID() != "" && r.DeviceID() != r.Key.Replaces }

// canUse reports whether a key could still log the replica in.
func (r Replica) canUse(key Key, now time.Time) bool {
	failed, _ := r.ReissueRequest()
	return key.Secret != "" && string(key.Secret) != failed && (key.Expires.IsZero() || now.Before(key.Expires))
}

// keyFor returns the key that a replica's config should hold.
func (p *pass) keyFor(ctx context.Context, proxy Replica) Key {
	unseen := p.memory.unseen[proxy.Ordinal]
	delete(p.memory.unseen, proxy.Ordinal)

	key := proxy.Key
	_, asking := proxy.ReissueRequest()
	switch {
	case proxy.hasDevice() && !asking:
		return Key{}
	case proxy.Stage != Wanted, p.set.KeepDevices && proxy.hasDevice():
		return key
	case proxy.HasIdentity() && p.keepsDevice(ctx, proxy):
		return Key{}
	case proxy.canUse(key, p.now):
	case proxy.canUse(unseen, p.now):
		// The request is older than our last answer.
		key, p.memory.unseen[proxy.Ordinal] = unseen, unseen
	default:
		minted, ok := p.mint(ctx, proxy)
		if !ok {
			return key
		}
		key, p.memory.unseen[proxy.Ordinal] = minted, minted
	}
	p.returnBy(key.Expires)
	return key
}

func (p *pass) mint(ctx context.Context, proxy Replica) (Key, bool) {
	_, reissue := proxy.ReissueRequest()
	if reissue && !p.mayReissue() {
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

	if reissue {
		p.memory.reissues.AllowN(p.now, 1)
	}
	p.log.Info().Str("replica", proxy.Name).Bool("reissue", reissue).Msg("Minted an auth key")
	// By our own clock, so that a skewed one cannot make every key look expired.
	expires := p.now.Add(keyLifetime).UTC().Truncate(time.Second)
	return Key{Secret: minted.Key, ID: minted.ID, Expires: expires, Tags: request.Tags, Replaces: proxy.DeviceID()}, true
}

// mayReissue allows each replica one key at once, and then the set one at a time.
func (p *pass) mayReissue() bool {
	if p.memory.reissues == nil {
		p.memory.reissues = rate.NewLimiter(rate.Every(reissueInterval), p.set.Size)
	}
	p.memory.reissues.SetBurstAt(p.now, p.set.Size)
	missing := 1 - p.memory.reissues.TokensAt(p.now)
	if missing > 0 {
		p.returnBy(p.now.Add(time.Duration(missing*float64(reissueInterval)) + time.Second))
	}
	return missing <= 0
}
