// Package hooksecret makes and rotates the contents of the Secret by which
// Metacontroller and the syncer know each other. It does no I/O.
//
// The syncer reloads its half when the kubelet refreshes the volume, and
// Metacontroller reads its half only when it starts a controller. A rotation
// therefore has two steps, between which both old and new credentials work.
package hooksecret

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"
)

// Name is the name of the Secret.
const Name = "tailsyncer-hook"

// The keys of the Secret.
const (
	// KeyToken is what Metacontroller sends.
	KeyToken = "token"
	// KeyTrusted has the certificates that Metacontroller trusts.
	KeyTrusted = "ca.crt"

	// KeyAccepted has the tokens that the syncer accepts, one a line.
	KeyAccepted = "accepted-tokens"
	// KeyCertificate is what the syncer presents.
	KeyCertificate = "tls.crt"
	// KeyPrivateKey belongs to KeyCertificate.
	KeyPrivateKey = "tls.key"

	keyNextCertificate = "next.crt"
	keyNextPrivateKey  = "next.key"
)

// Steps taken out of order.
var (
	ErrRotating    = errors.New("a rotation has already begun: finish it first")
	ErrNotRotating = errors.New("no rotation has begun")
)

// Data is the data of the Secret.
type Data map[string][]byte

// New returns a fresh token, and a certificate for the syncer's Service in a namespace.
func New(namespace string, now time.Time) (Data, error) {
	certificate, privateKey, err := selfSigned("tailsyncer."+namespace+".svc", now)
	if err != nil {
		return nil, err
	}
	token := []byte(rand.Text() + rand.Text())
	return Data{
		KeyToken:       token,
		KeyAccepted:    lines(token),
		KeyTrusted:     certificate,
		KeyCertificate: certificate,
		KeyPrivateKey:  privateKey,
	}, nil
}

// Check names the first key that is missing or empty.
func (d Data) Check() error {
	for _, key := range []string{KeyToken, KeyAccepted, KeyTrusted, KeyCertificate, KeyPrivateKey} {
		if len(bytes.TrimSpace(d[key])) == 0 {
			return fmt.Errorf("key %q is missing or empty", key)
		}
	}
	return nil
}

// Begin adds the credentials of next. The syncer goes on presenting the old
// certificate, the only one that a running Metacontroller trusts.
func (d Data) Begin(next Data) (Data, error) {
	if err := d.Check(); err != nil {
		return nil, err
	}
	if d.rotating() {
		return nil, ErrRotating
	}
	both := maps.Clone(d)
	both[KeyToken] = next[KeyToken]
	both[KeyAccepted] = lines(d[KeyAccepted], next[KeyToken])
	both[KeyTrusted] = lines(d[KeyTrusted], next[KeyCertificate])
	both[keyNextCertificate] = next[KeyCertificate]
	both[keyNextPrivateKey] = next[KeyPrivateKey]
	return both, nil
}

// Finish drops the credentials from before Begin.
func (d Data) Finish() (Data, error) {
	if !d.rotating() {
		return nil, ErrNotRotating
	}
	rotated := maps.Clone(d)
	rotated[KeyAccepted] = lines(d[KeyToken])
	rotated[KeyTrusted] = d[keyNextCertificate]
	rotated[KeyCertificate] = d[keyNextCertificate]
	rotated[KeyPrivateKey] = d[keyNextPrivateKey]
	delete(rotated, keyNextCertificate)
	delete(rotated, keyNextPrivateKey)
	return rotated, rotated.Check()
}

func (d Data) rotating() bool { return len(d[keyNextCertificate]) > 0 }

// lines joins texts, each with exactly one newline after it.
func lines(texts ...[]byte) []byte {
	var joined []byte
	for _, text := range texts {
		joined = append(append(joined, bytes.TrimSpace(text)...), '\n')
	}
	return joined
}
