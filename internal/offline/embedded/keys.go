package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

const maxKeyLifetime = 90 * 24 * time.Hour

// The reasons for which a login fails.
var (
	ErrKeyUnknown = errors.New("invalid auth key")
	ErrKeySpent   = errors.New("auth key already used")
	ErrKeyExpired = errors.New("auth key expired")
)

type authKey struct {
	tailscale.Key
	spent bool
}

// KeysMinted counts the auth keys ever made.
func (t *Tailnet) KeysMinted() int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return len(t.keys)
}

// LiveKeys counts the auth keys that would still let a device log in.
func (t *Tailnet) LiveKeys() int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return len(t.liveKeys())
}

// ExpireKeys ends the life of every auth key made so far.
func (t *Tailnet) ExpireKeys() {
	defer t.edit()()
	for _, key := range t.keys {
		key.Expires = t.options.Now()
	}
}

func (t *Tailnet) spendKey(secret string) (tags []string, err error) {
	index := slices.IndexFunc(t.keys, func(key *authKey) bool { return key.Key.Key == secret })
	if index < 0 {
		return nil, ErrKeyUnknown
	}
	key := t.keys[index]
	if err := key.check(t.options.Now()); err != nil {
		return nil, err
	}
	if key.spent = !key.Capabilities.Devices.Create.Reusable; key.spent {
		key.Revoked = t.options.Now().UTC()
	}
	return key.Capabilities.Devices.Create.Tags, nil
}

func (k *authKey) check(now time.Time) error {
	switch {
	case k.spent:
		return ErrKeySpent
	case !k.Revoked.IsZero():
		return ErrKeyUnknown
	case !now.Before(k.Expires):
		return ErrKeyExpired
	default:
		return nil
	}
}

func (t *Tailnet) liveKeys() []keyAnswer {
	live := []keyAnswer{}
	for _, key := range t.keys {
		if key.check(t.options.Now()) == nil {
			live = append(live, t.describeKey(key))
		}
	}
	return live
}

func (t *Tailnet) listKeys(request) (any, error) {
	return map[string][]keyAnswer{"keys": t.liveKeys()}, nil
}

func (t *Tailnet) findKey(id string) (*authKey, error) {
	index := slices.IndexFunc(t.keys, func(key *authKey) bool { return key.ID == id })
	if index < 0 {
		return nil, refuse(http.StatusNotFound, "key not found")
	}
	return t.keys[index], nil
}

func (t *Tailnet) getKey(r request) (any, error) {
	key, err := t.findKey(r.name)
	if err != nil {
		return nil, err
	}
	return t.describeKey(key), nil
}

func (t *Tailnet) deleteKey(r request) (any, error) {
	key, err := t.findKey(r.name)
	if err == nil && key.Revoked.IsZero() {
		key.Revoked = t.options.Now().UTC()
	}
	return nil, err
}

var keyDescription = regexp.MustCompile(`^[a-zA-Z0-9 -]*$`)

func (t *Tailnet) createKey(r request) (any, error) {
	var body tailscale.CreateKeyRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	tags := body.Capabilities.Devices.Create.Tags
	switch {
	case len(tags) == 0:
		return nil, invalid("a key made by an OAuth client must have tags")
	case len(body.Description) > 50 || !keyDescription.MatchString(body.Description):
		return nil, invalid("description may have up to 50 letters, digits, spaces and dashes")
	case body.ExpirySeconds < 0 || body.ExpirySeconds > int64(maxKeyLifetime.Seconds()):
		return nil, invalid("expirySeconds may be 90 days at most")
	}
	if err := t.checkTags(tags); err != nil {
		return nil, err
	}
	id, now := fmt.Sprintf("k%06dCNTRL", len(t.keys)+1), t.options.Now().UTC()
	key := tailscale.Key{
		ID:           id,
		KeyType:      "auth",
		Key:          "tskey-auth-" + id + "-embedded",
		Description:  body.Description,
		Capabilities: body.Capabilities,
		Created:      now,
		Expires:      now.Add(cmp.Or(time.Duration(body.ExpirySeconds)*time.Second, maxKeyLifetime)),
	}
	stored := &authKey{Key: key}
	t.keys = append(t.keys, stored)
	answer := t.describeKey(stored)
	answer.Key = key.Key
	return answer, nil
}

// Keys returns every auth key that was made, spent or not.
func (t *Tailnet) Keys() []tailscale.Key {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	keys := make([]tailscale.Key, len(t.keys))
	for i, key := range t.keys {
		keys[i] = key.Key
	}
	return keys
}

// keyAnswer is a key as the API writes it, for the same reason as deviceAnswer.
type keyAnswer struct {
	ID           string                    `json:"id"`
	KeyType      string                    `json:"keyType"`
	Key          string                    `json:"key,omitempty"`
	Description  string                    `json:"description"`
	Capabilities tailscale.KeyCapabilities `json:"capabilities"`
	Created      time.Time                 `json:"created"`
	Expires      time.Time                 `json:"expires"`
	Revoked      time.Time                 `json:"revoked,omitzero"`
	Invalid      bool                      `json:"invalid,omitempty"`
}

// describeKey leaves out the secret, which the API shows only once.
func (t *Tailnet) describeKey(key *authKey) keyAnswer {
	answer := keyAnswer{
		ID: key.ID, KeyType: key.KeyType, Description: key.Description, Capabilities: key.Capabilities,
		Created: key.Created, Expires: key.Expires, Revoked: key.Revoked, Invalid: key.check(t.options.Now()) != nil,
	}
	if t.headscale && key.spent {
		answer.Revoked = time.Time{}
	}
	return answer
}
