package docs_test

import (
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
)

func wholeManual(t *testing.T) string {
	var text strings.Builder
	for _, page := range pages(t) {
		text.WriteString(manual.Read(t, cluster.RepoPath(page)))
	}
	return text.String()
}

func TestTheManualStaysShort(t *testing.T) {
	const limit = 32_000
	if words := len(strings.Fields(wholeManual(t))); words >= limit {
		t.Errorf("the manual has %d words, and must stay under %d", words, limit)
	}
}

func TestTheNamesOfTheLastReleaseStayDocumented(t *testing.T) {
	// A name that has been removed is in the changelog, with what to do instead.
	text := wholeManual(t) + manual.Read(t, cluster.RepoPath("CHANGELOG.md"))
	for line := range strings.Lines(manual.Read(t, cluster.RepoPath("test/compat/testdata/released.txt"))) {
		words := strings.Fields(line)
		switch name := words[len(words)-1]; words[0] {
		case "annotation", "reason", "flag", "variable":
			if !strings.Contains(text, name) {
				t.Errorf("the manual lacks %s", strings.TrimSpace(line))
			}
		}
	}
}
