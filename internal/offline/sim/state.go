package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
)

// state is a proxy's memory of its state Secret. A proxy reads the Secret once
// and then writes only what it changes, so it does not refill one that was lost.
type state struct {
	secret string
	data   files
	// unsaved is nil for a key that is to be deleted.
	unsaved files
}

func newState(secret string, data files) *state {
	s := &state{secret: secret, data: files{}, unsaved: files{}}
	maps.Copy(s.data, data)
	return s
}

func (s *state) get(key string) string { return string(s.data[key]) }

func (s *state) has(key string) bool {
	_, present := s.data[key]
	return present
}

func (s *state) set(key, text string) { s.setBytes(key, append([]byte{}, text...)) }

func (s *state) setJSON(key string, value any) {
	text, _ := json.Marshal(value) // Only the proxies' own wire types get here.
	s.setBytes(key, text)
}

func (s *state) setBytes(key string, value []byte) {
	if !s.has(key) || !bytes.Equal(s.data[key], value) {
		s.data[key], s.unsaved[key] = value, value
	}
}

func (s *state) remove(keys ...string) {
	for _, key := range keys {
		if s.has(key) {
			delete(s.data, key)
			s.unsaved[key] = nil
		}
	}
}

func (s *state) save(ctx context.Context, api *api) error {
	if len(s.unsaved) == 0 {
		return nil
	}
	if err := api.patchSecret(ctx, s.secret, s.unsaved); err != nil {
		return err
	}
	clear(s.unsaved)
	return nil
}
