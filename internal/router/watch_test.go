package router

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

func TestTheKubeletsSwapIsSeenWithoutPolling(t *testing.T) {
	f := &fixture{T: t, folder: t.TempDir()}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	versions := []string{"one", "two", "six"}
	for text := range watch(ctx, filepath.Join(f.folder, routing.TableFile), time.Hour, zerolog.Nop()) {
		if string(text) == versions[len(versions)-1] {
			return
		} else if f.versions == 0 || string(text) == versions[f.versions-1] {
			f.write(versions[f.versions])
		}
	}
	t.Errorf("version %d was not seen", f.versions)
}
