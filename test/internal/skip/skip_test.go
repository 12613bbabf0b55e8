package skip

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestASkipIsListedOrFails(t *testing.T) {
	list := filepath.Join(t.TempDir(), "skipped")
	t.Setenv(listVariable, list)
	for strict, want := range map[string]int{"": 0, "true": 1} {
		t.Setenv(strictVariable, strict)
		if status := Suite(errors.New("no etcd")); status != want {
			t.Errorf("with %s=%s the status is %d", strictVariable, strict, status)
		}
	}
	if text, err := os.ReadFile(list); string(text) != "skip.test: \"no etcd\"\n" {
		t.Errorf("the list has %q: %v", text, err)
	}
}
