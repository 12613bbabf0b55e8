package render_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

const root = "../../../"

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheExamplesHaveNoProblems(t *testing.T) {
	objects, err := input.Read([]string{root + "examples"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	result := renderObjects(t, objects, settings.Default())
	for _, problem := range result.Problems {
		t.Error(problem)
	}
	if diff := cmp.Diff(read(t, "testdata/examples.txt"), output(t, result, "text")); diff != "" {
		t.Errorf("testdata/examples.txt (-) differs from the output (+):\n%s", diff)
	}
}
