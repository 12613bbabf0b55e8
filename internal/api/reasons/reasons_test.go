package reasons_test

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/reference"
)

var update = flag.Bool("update", false, "rewrite the reasons in docs/reference.md")

var camelCase = regexp.MustCompile(`^[A-Z][A-Za-z0-9]+$`)

func TestEveryRowIsComplete(t *testing.T) {
	for _, row := range reasons.All() {
		if !camelCase.MatchString(row.Name) || row.Severity == "" || row.Stage == "" || row.Meaning == "" {
			t.Errorf("%+v needs a CamelCase name, a severity, a stage and a meaning", row)
		}
		if row.Severity != reasons.Normal && row.Advice == "" {
			t.Errorf("%s does not say what to do", row.Name)
		}
		if (row.Severity == reasons.Normal) != (row.Fixer == 0) {
			t.Errorf("%s must say who can fix it, unless it is normal", row.Name)
		}
		if row.Stalls && row.Severity != reasons.Warning {
			t.Errorf("%s is no warning, so its severity says whether it stalls", row.Name)
		}
		if row.Quiet > 0 && row.Severity != reasons.Progress {
			t.Errorf("%s is no step of progress, so it must be told at once", row.Name)
		}
	}
}

func TestAnUnknownReasonIsAnError(t *testing.T) {
	if row := reasons.Of("FromANewerRelease"); row.Severity != reasons.Error || !strings.Contains(row.Advice, "FromANewerRelease") {
		t.Errorf("got %+v", row)
	}
}

// gitOps says what a GitOps tool does about a reason.
func gitOps(row reasons.Row) string {
	health := reasons.HealthOf(row.Name, "")
	if health == reasons.Stalled && row.Waits != nil {
		return "Waits or fails"
	}
	return map[reasons.Health]string{reasons.Healthy: "Passes", reasons.Reconciling: "Waits", reasons.Stalled: "Fails"}[health]
}

// The list has no advice, and does not say who can follow it, because the product's own messages do both.
func TestTheManualListsEveryReason(t *testing.T) {
	var want strings.Builder
	for _, section := range []struct {
		severity           reasons.Severity
		title, text, usual string
	}{
		{reasons.Error, "Errors", "The object is invalid or refused, in whole or in part. A tool fails, unless the row says otherwise.", "Fails"},
		{reasons.Warning, "Warnings", "The object is accepted, but may not do what was meant. A tool passes, unless the row says otherwise.",
			"Passes"},
		{reasons.Progress, "Progress", "These end by themselves, and make no Events. A tool waits.", "Waits"},
	} {
		fmt.Fprintf(&want, "### %s\n\n%s\n\n| Reason | Meaning |\n|---|---|\n", section.title, section.text)
		for _, row := range reasons.All() {
			if row.Quiet > 0 {
				row.Meaning += fmt.Sprintf(" It shows after %g s.", row.Quiet.Seconds())
			}
			if verdict := gitOps(row); verdict != section.usual {
				row.Meaning += " *" + verdict + ".*"
			}
			if row.Severity == section.severity {
				fmt.Fprintf(&want, "| `%s` | %s |\n", row.Name, row.Meaning)
			}
		}
		want.WriteString("\n")
	}

	want.WriteString("### Normal\n\n")
	var plain []string
	for _, row := range reasons.All() {
		if row.Severity == reasons.Normal && row.Advice == "" {
			plain = append(plain, "`"+row.Name+"`")
		} else if row.Severity == reasons.Normal {
			fmt.Fprintf(&want, "- `%s`: %s\n", row.Name, row.Meaning)
		}
	}
	fmt.Fprintf(&want, "\nThese say that all is well: %s.\n", strings.Join(plain, ", "))
	reference.Page{Root: "../../..", Update: *update}.Check(t, "reasons", want.String())
}
