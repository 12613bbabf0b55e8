package server

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// digest is the hash of a token. All have one length, so the time of a comparison does not reveal that of a token.
type digest = [sha256.Size]byte

// Tokens are the bearer tokens in a file, one a line. During a rotation it
// holds the old and the new. A file that is emptied admits nobody.
type Tokens struct{ file reloading[[]digest] }

// LoadTokens reads a token file, and follows its changes from then on.
func LoadTokens(path string, log zerolog.Logger) (*Tokens, error) {
	tokens := &Tokens{file: reloading[[]digest]{paths: []string{path}, parse: parseTokens, log: log}}
	if _, err := tokens.file.load(); err != nil {
		return nil, fmt.Errorf("reading the hook token: %w", err)
	}
	if len(tokens.file.value) == 0 {
		return nil, fmt.Errorf("reading the hook token: %s is empty", path)
	}
	return tokens, nil
}

func parseTokens(contents [][]byte) ([]digest, error) {
	var digests []digest
	for line := range strings.Lines(strings.TrimPrefix(string(contents[0]), "\ufeff")) {
		if token := strings.TrimSpace(line); token != "" {
			digests = append(digests, sha256.Sum256([]byte(token)))
		}
	}
	return digests, nil
}

func (t *Tokens) admit(authorization string) bool {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return false
	}
	given, matches := sha256.Sum256([]byte(strings.TrimSpace(token))), 0
	for _, known := range t.file.current() {
		matches |= subtle.ConstantTimeCompare(given[:], known[:])
	}
	return matches == 1
}

// Certificate is the server's TLS certificate, kept in step with its files.
type Certificate struct{ files reloading[*tls.Certificate] }

// LoadCertificate reads a certificate and its key, both in PEM.
func LoadCertificate(certificateFile, keyFile string, log zerolog.Logger) (*Certificate, error) {
	paths := []string{certificateFile, keyFile}
	certificate := &Certificate{files: reloading[*tls.Certificate]{paths: paths, parse: parseKeyPair, log: log}}
	if _, err := certificate.files.load(); err != nil {
		return nil, fmt.Errorf("reading the TLS certificate from %s and %s: %w", certificateFile, keyFile, err)
	}
	return certificate, nil
}

func parseKeyPair(contents [][]byte) (*tls.Certificate, error) {
	if len(contents[0]) == 0 || len(contents[1]) == 0 {
		return nil, errors.New("a file is empty")
	}
	pair, err := tls.X509KeyPair(contents[0], contents[1])
	return &pair, err
}

// NotAfter returns when the certificate in use expires.
func (c *Certificate) NotAfter() time.Time { return c.files.current().Leaf.NotAfter }

func (c *Certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return c.files.current(), nil
}

// reloading is a value parsed from small files. They are read at every use,
// which costs microseconds and, unlike a watch, cannot miss the kubelet replacing them.
type reloading[T any] struct {
	paths []string
	parse func(contents [][]byte) (T, error)
	log   zerolog.Logger

	mutex    sync.Mutex
	contents [][]byte
	value    T
	failing  bool
}

// current returns the latest value that parsed: a certificate and its key may
// not be replaced at the same instant.
func (r *reloading[T]) current() T {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	changed, err := r.load()
	if err != nil && !r.failing {
		r.log.Error().Err(err).Strs("files", r.paths).Msg("cannot reload; keeping what was read before")
	} else if changed {
		r.log.Info().Strs("files", r.paths).Msg("reloaded")
	}
	r.failing = err != nil
	return r.value
}

func (r *reloading[T]) load() (changed bool, err error) {
	contents := make([][]byte, len(r.paths))
	for i, path := range r.paths {
		if contents[i], err = os.ReadFile(path); err != nil {
			return false, err
		}
	}
	if slices.EqualFunc(contents, r.contents, bytes.Equal) {
		return false, nil
	}
	value, err := r.parse(contents)
	if err != nil {
		return false, err
	}
	r.contents, r.value = contents, value
	return true, nil
}
