package router

import (
	"context"
	"crypto/sha256"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/rs/zerolog"
)

// pollInterval matters only on a node that has run out of inotify instances, and for a socket that could not be opened.
const pollInterval = 2 * time.Second

// watch yields a file's content at first and after each change, and nil at each poll that finds no change.
// It watches the folder, because the kubelet swaps a symbolic link there and never writes to the file.
func watch(ctx context.Context, path string, interval time.Duration, log zerolog.Logger) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var events <-chan fsnotify.Event
		var overflows <-chan error
		watcher, err := fsnotify.NewWatcher()
		if err == nil {
			defer watcher.Close()
			events, overflows, err = watcher.Events, watcher.Errors, watcher.Add(filepath.Dir(path))
		}
		if err != nil {
			log.Warn().Err(err).Stringer("interval", interval).Msg("the table's folder cannot be watched, so it is polled")
		}
		poll := time.NewTicker(interval)
		defer poll.Stop()
		file := watchedFile{path: path, log: log}
		for yield(file.changed()) {
			select {
			case <-ctx.Done():
				return
			case <-poll.C:
			case <-overflows:
			case <-events:
				// Two writes can leave the same size and time.
				file.seen = nil
			}
		}
	}
}

type watchedFile struct {
	path    string
	log     zerolog.Logger
	seen    os.FileInfo
	digest  [sha256.Size]byte
	failing bool
}

// changed returns the content, or nil if it is the same as before or cannot be read.
func (f *watchedFile) changed() []byte {
	info, err := os.Stat(f.path)
	if err == nil && f.seen != nil && os.SameFile(info, f.seen) && info.Size() == f.seen.Size() && info.ModTime().Equal(f.seen.ModTime()) {
		return nil
	}
	text, err := os.ReadFile(f.path)
	if err != nil && !f.failing {
		f.log.Warn().Err(err).Msg("waiting for the table")
	}
	if f.failing = err != nil; f.failing {
		return nil
	}
	digest := sha256.Sum256(text)
	if f.seen = info; digest == f.digest {
		return nil
	}
	f.digest = digest
	return text
}
