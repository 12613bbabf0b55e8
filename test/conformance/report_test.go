//go:build traffic && linux

package conformance

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const publishedReport = "docs/conformance-report.yaml"

var update = flag.Bool("update-report", false, "after a run that passes, copy the suite's report to "+publishedReport)

// report is what stays the same from run to run in the suite's ConformanceReport.
type report struct {
	GatewayAPIVersion, GatewayAPIChannel string
	Profiles                             []profile
}

type profile struct {
	Name           string
	Core, Extended level
}

type level struct {
	Result            string
	Statistics        struct{ Passed, Failed, Skipped int }
	SupportedFeatures []string
}

func readReport(t *testing.T, file string) (text []byte, parsed report) {
	t.Helper()
	text, err := os.ReadFile(file)
	world.Must(t, err)
	world.Must(t, yaml.Unmarshal(text, &parsed))
	slices.SortFunc(parsed.Profiles, func(a, b profile) int { return strings.Compare(a.Name, b.Name) })
	return text, parsed
}

// checkReport fails if a claimed test was skipped, or if the docs publish another result than this run's.
func checkReport(t *testing.T, file string) {
	text, got := readReport(t, file)
	for _, profile := range got.Profiles {
		for i, level := range []level{profile.Core, profile.Extended} {
			name, count := profile.Name+[]string{" core", " extended"}[i], level.Statistics
			if level.Result == "" {
				continue
			}
			fmt.Printf("%s: %d passed, %d failed, %d skipped\n", name, count.Passed, count.Failed, count.Skipped)
			if count.Failed+count.Skipped > 0 {
				t.Errorf("the result of %s is %s", name, level.Result)
			}
		}
	}
	fmt.Println("The suite's report is", file)
	if t.Failed() {
		return
	}
	if *update {
		world.Must(t, os.WriteFile(cluster.RepoPath(publishedReport), text, 0o644))
	}
	_, published := readReport(t, cluster.RepoPath(publishedReport))
	if diff := cmp.Diff(published, got); diff != "" {
		t.Errorf("%s differs from this run's report (+). If that is meant, run with -update-report.\n%s", publishedReport, diff)
	}
}
