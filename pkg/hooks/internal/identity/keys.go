package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const (
	// keyLifetime is enough to pull an image. A Pod that takes longer gets another key.
	keyLifetime = time.Hour
	// reissueInterval paces the keys of a group whose logins keep failing.
	reissueInterval = 30 * time.Second
	// maxDescription is the API's limit.
	maxDescription = 50

	annotationKey = "tailsyncer.dev/auth-key"
)

// Key is an auth key, and what is noted beside it on the config Secret.
type Key struct {
	Secret tailnet.Secret `json:"-"`
	// Expires is zero for a key that someone else minted.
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

// LoggedIn reports whether the member has a device that it has not given up on.
func (m Member) LoggedIn() bool {
	_, asking := m.ReissueRequest()
	return m.hasDevice() && !asking
}

func (m Member) hasDevice() bool { return m.DeviceID() != "" && m.DeviceID() != m.Key.Replaces }

// canUse reports whether a key could still log the member in.
func (m Member) canUse(key Key, now time.Time) bool {
	failed, _ := m.ReissueRequest()
	return key.Secret != "" && string(key.Secret) != failed && (key.Expires.IsZero() || now.Before(key.Expires))
}

// keyFor returns the key that a member's config should hold.
func (v *visit) keyFor(ctx context.Context, member Member) Key {
	unseen := v.memory.unseen[member.Ordinal]
	delete(v.memory.unseen, member.Ordinal)

	key := member.Key
	switch {
	case member.LoggedIn():
		return Key{}
	case member.Stage != Wanted, v.group.KeepDevices && member.hasDevice():
		return key
	case member.canUse(key, v.now):
	case member.canUse(unseen, v.now):
		// The request is older than our last answer.
		key, v.memory.unseen[member.Ordinal] = unseen, unseen
	default:
		minted, ok := v.mint(ctx, member)
		if !ok {
			return key
		}
		key, v.memory.unseen[member.Ordinal] = minted, minted
	}
	v.returnBy(key.Expires)
	return key
}

func (v *visit) mint(ctx context.Context, member Member) (Key, bool) {
	_, reissue := member.ReissueRequest()
	if reissue && !v.mayReissue() {
		return Key{}, false
	}

	description := "tailsyncer " + member.Name
	request := tailnet.KeyRequest{
		Tags:        v.group.Tags,
		Description: description[:min(len(description), maxDescription)],
		Lifetime:    keyLifetime,
	}
	var minted tailnet.AuthKey
	problem := v.attempt(fmt.Sprintf("mint an auth key with tags %s", strings.Join(request.Tags, ",")), func() (err error) {
		minted, err = v.api.CreateAuthKey(ctx, request)
		return err
	})
	if problem != nil {
		v.KeyProblem = cmp.Or(v.KeyProblem, problem)
		return Key{}, false
	}

	if reissue {
		v.memory.reissues.AllowN(v.now, 1)
	}
	v.log.Info().Str("replica", member.Name).Bool("reissue", reissue).Msg("Minted an auth key")
	// By our own clock, so that a skewed one cannot make every key look expired.
	expires := v.now.Add(keyLifetime).UTC().Truncate(time.Second)
	return Key{Secret: minted.Key, Expires: expires, Tags: request.Tags, Replaces: member.DeviceID()}, true
}

// mayReissue allows each replica one key at once, and then the group one at a time.
func (v *visit) mayReissue() bool {
	if v.memory.reissues == nil {
		v.memory.reissues = rate.NewLimiter(rate.Every(reissueInterval), v.group.Replicas())
	}
	v.memory.reissues.SetBurstAt(v.now, v.group.Replicas())
	missing := 1 - v.memory.reissues.TokensAt(v.now)
	if missing > 0 {
		v.returnBy(v.now.Add(time.Duration(missing*float64(reissueInterval)) + time.Second))
	}
	return missing <= 0
}
