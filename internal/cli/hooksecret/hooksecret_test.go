package hooksecret

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
)

func must(data Data, err error) Data {
	if err != nil {
		panic(err)
	}
	return data
}

// agree says whether a Metacontroller and a syncer that each read the Secret
// at some time accept each other.
func agree(t *testing.T, metacontroller, syncer Data) (token, certificate bool) {
	t.Helper()
	pair, err := tls.X509KeyPair(syncer[KeyCertificate], syncer[KeyPrivateKey])
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(metacontroller[KeyTrusted])
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "tailsyncer.hooks.svc"})
	return slices.Contains(strings.Fields(string(syncer[KeyAccepted])), string(metacontroller[KeyToken])), err == nil
}

func TestRotationKeepsBothSidesInAgreement(t *testing.T) {
	old := must(New("hooks"))
	begun := must(old.Begin(must(New("hooks"))))
	finished := must(begun.Finish())

	for _, step := range []struct {
		name                   string
		metacontroller, syncer Data
		want                   bool
	}{
		{"before", old, old, true},
		{"the syncer has reloaded", old, begun, true},
		{"Metacontroller has restarted", begun, begun, true},
		{"the syncer has reloaded again", begun, finished, true},
		{"after", finished, finished, true},
		{"a caller with the old credentials", old, finished, false},
		{"a server with the old credentials", finished, old, false},
	} {
		if token, certificate := agree(t, step.metacontroller, step.syncer); token != step.want || certificate != step.want {
			t.Errorf("%s: token accepted %t, certificate trusted %t; want both %t", step.name, token, certificate, step.want)
		}
	}
	if got, want := slices.Sorted(maps.Keys(finished)), slices.Sorted(maps.Keys(old)); !slices.Equal(got, want) {
		t.Errorf("keys after a rotation = %v, want %v", got, want)
	}
}

func TestStepsOutOfOrder(t *testing.T) {
	old := must(New("hooks"))
	if _, err := old.Finish(); !errors.Is(err, ErrNotRotating) {
		t.Errorf("Finish before Begin: %v", err)
	}
	if _, err := must(old.Begin(old)).Begin(old); !errors.Is(err, ErrRotating) {
		t.Errorf("Begin twice: %v", err)
	}
}

func TestBeginNamesAMissingKey(t *testing.T) {
	data := must(New("hooks"))
	data[KeyAccepted] = []byte("\n")
	if _, err := data.Begin(must(New("hooks"))); err == nil || !strings.Contains(err.Error(), KeyAccepted) {
		t.Errorf("got %v, want an error that names %s", err, KeyAccepted)
	}
}

func TestBeginAcceptsFilesWithoutAFinalNewline(t *testing.T) {
	old := must(New("hooks"))
	for key, value := range old {
		old[key] = []byte(strings.TrimSpace(string(value)))
	}
	begun := must(old.Begin(must(New("hooks"))))
	if token, certificate := agree(t, begun, must(begun.Finish())); !token || !certificate {
		t.Errorf("token accepted %t, certificate trusted %t", token, certificate)
	}
	if token, _ := agree(t, old, begun); !token {
		t.Error("the old token is no longer accepted")
	}
}
