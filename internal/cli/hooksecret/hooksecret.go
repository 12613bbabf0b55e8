// Package hooksecret makes and rotates the Secret by which Metacontroller and the syncer know each other.
//
// The syncer reloads its half when the kubelet refreshes the volume, and
// Metacontroller reads its half only when it starts a controller. A rotation
// therefore has two steps, between which both old and new credentials work.
package hooksecret

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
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

// New returns a fresh token, and a certificate for the syncer's Service in a namespace. The certificate lasts ten years,
// as nothing renews it. Metacontroller trusts this very certificate, so there is no other key to keep.
func New(namespace string) (Data, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("generating a key: %w", err)
	}
	const clockSkew = time.Hour
	config := cert.Config{CommonName: "tailsyncer." + namespace + ".svc", NotBefore: time.Now().Add(-clockSkew)}
	signed, err := cert.NewSelfSignedCACert(config, key)
	if err != nil {
		return nil, fmt.Errorf("signing a certificate: %w", err)
	}
	certificate, certificateErr := cert.EncodeCertificates(signed)
	privateKey, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	token := []byte(rand.Text() + rand.Text())
	data := Data{KeyToken: token, KeyAccepted: lines(token), KeyTrusted: certificate, KeyCertificate: certificate, KeyPrivateKey: privateKey}
	return data, errors.Join(certificateErr, keyErr)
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

// Describe is how messages refer to the Secret in a namespace.
func Describe(namespace string) string { return "Secret " + namespace + "/" + Name }

// Create makes the Secret, and fails with AlreadyExists if there is one. It needs no right to read Secrets.
func Create(ctx context.Context, client dynamic.Interface, namespace string) error {
	data, err := New(namespace)
	if err != nil {
		return err
	}
	_, err = kube.Create(ctx, client, kube.Secrets, &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: Name, Labels: map[string]string{"app.kubernetes.io/name": "tailsyncer"}},
		Data:       data,
	})
	return err
}

// Change rewrites the Secret's data. It fails, by the resourceVersion, if someone else changes the Secret meanwhile.
func Change(ctx context.Context, client dynamic.Interface, namespace string, change func(Data) (Data, error)) error {
	secrets := client.Resource(kube.Secrets).Namespace(namespace)
	object, err := secrets.Get(ctx, Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	secret, err := kube.Decode[corev1.Secret](object)
	if err != nil {
		return err
	}
	if secret.Data, err = change(secret.Data); err != nil {
		return err
	}
	if object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(secret); err != nil {
		return err
	}
	_, err = secrets.Update(ctx, object, metav1.UpdateOptions{})
	return err
}
