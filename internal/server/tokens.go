package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strings"

	"github.com/rs/zerolog"
)

// digest gives every token the same length, so that comparing reveals none.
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
