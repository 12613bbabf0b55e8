package server

import (
	"bytes"
	"os"
	"slices"
	"sync"

	"github.com/rs/zerolog"
)

// reloading is a value parsed from small files. They are read at every use,
// which costs microseconds and, unlike a watch, cannot miss the kubelet's swap.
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
