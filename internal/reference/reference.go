// Package reference keeps the generated parts of docs/reference.md. Only tests import it.
package reference

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	dto "github.com/prometheus/client_model/go"
)

// Page is the reference, for a test that runs in some folder of the repository.
type Page struct {
	// Root is the path to the top of the repository.
	Root string
	// Update says to write each part, and not to compare it.
	Update bool
}

// Check fails the test unless the named part of the page has the text.
func (p Page) Check(t testing.TB, part, want string) {
	t.Helper()
	const end = "<!-- end -->"
	path, begin := p.Root+"/docs/reference.md", "<!-- generated: "+part+" -->\n"
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(content), begin)
	got, after, found := strings.Cut(rest, end)
	// GitHub would take a comment that follows a table at once for one of its rows.
	want = "\n" + want + "\n"
	switch {
	case !found:
		t.Fatalf("docs/reference.md has no part %q", part)
	case p.Update:
		if err := os.WriteFile(path, []byte(before+begin+want+end+after), 0o600); err != nil {
			t.Fatal(err)
		}
	case got != want:
		t.Errorf("docs/reference.md is out of date; run make reference (-page +code):\n%s", cmp.Diff(got, want))
	}
}

// Metrics returns the table of the families that are tailsyncer's own. Each must have a sample, which gives its labels.
func Metrics(families []*dto.MetricFamily) string {
	var rows []string
	for _, family := range families {
		var labels []string
		for _, label := range family.GetMetric()[0].GetLabel() {
			labels = append(labels, " `"+label.GetName()+"`")
		}
		if strings.HasPrefix(family.GetName(), "tailsyncer_") {
			rows = append(rows, fmt.Sprintf("| `%s` | %s |%s | %s |\n",
				family.GetName(), strings.ToLower(family.GetType().String()), strings.Join(labels, ","), family.GetHelp()))
		}
	}
	slices.Sort(rows)
	return "| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n" + strings.Join(rows, "")
}
