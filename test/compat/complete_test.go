//go:build e2e

package compat

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/released"
)

var update = flag.Bool("update", false, "rewrite "+listFile)

func TestTheListIsThatOfTheRelease(t *testing.T) {
	tree, err := released.Build(t.Context(), released.Last)
	cluster.Must(t, err)
	found := surface(t, tree)
	if *update {
		cluster.Must(t, os.WriteFile(listFile, []byte(strings.Join(found, "\n")+"\n"), 0o600))
	}
	if diff := cmp.Diff(found, releasedList(t)); diff != "" {
		t.Errorf("(-release +%s):\n%s", listFile, diff)
	}

	userSet, _, _ := strings.Cut(read(t, tree.Path("docs/reference.md")), "tailsyncer writes these")
	documented := submatches(regexp.MustCompile("(?m)^\\| `([^`]+)`"), userSet)
	if len(documented) == 0 {
		t.Error("the release's manual lists no annotation")
	}
	for _, annotation := range documented {
		if !slices.Contains(found, "annotation "+annotation) {
			t.Errorf("%s has no effect in %s", annotation, annotatedFile)
		}
	}
}
