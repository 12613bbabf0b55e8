package compositecontrollers_test

import (
	"io/fs"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
)

// Metacontroller retries a failed sync after up to 1000 seconds, and drops a related event whose customize call fails.
// Only a resync passes by both, so its period is how long a change may still wait once the syncer is back.
func TestEveryControllerCatchesUpWithinThreeMinutes(t *testing.T) {
	const longest = 3*time.Minute - 25*time.Second // The rest is for the syncs themselves.
	files, err := fs.Glob(compositecontrollers.Files, "*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d manifests: %v", len(files), err)
	}
	optional, _ := fs.Glob(compositecontrollers.Files, "*/*.yaml")
	for _, file := range append(files, optional...) {
		var manifest struct {
			Spec struct{ ResyncPeriodSeconds int }
		}
		text, _ := compositecontrollers.Files.ReadFile(file)
		if err := yaml.Unmarshal(text, &manifest); err != nil {
			t.Fatal(err)
		}
		if period := time.Duration(manifest.Spec.ResyncPeriodSeconds) * time.Second; period <= 0 || period > longest {
			t.Errorf("%s has a resync period of %v, want at most %v", file, period, longest)
		}
	}
}
