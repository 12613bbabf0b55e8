package compat

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/released"
)

const listFile = "testdata/released.txt"

var dropped = []string{
	// These were in no manual, and are written only by the hooks. An object that has one is read without it.
	"field Exposure/v1alpha1.spec.offer.kept boolean", "field VIPService/v1alpha1.spec.offer.kept boolean",
	"key tailsyncer.dev/source",
	// The changelog has the upgrade step for these.
	"flag render --egress-policy", "value egressPolicy", "value egressPolicy.enabled",
	"route hooks POST /v1/ungroupedingress/customize", "route hooks POST /v1/ungroupedservice/customize",
	"route hooks POST /v1/ungroupedingress/sync", "route hooks POST /v1/ungroupedservice/sync",
	"route hooks POST /v1/ungroupedingress/finalize", "route hooks POST /v1/ungroupedservice/finalize",
	"route hooks POST /v1/unwatched/customize", "route hooks POST /v1/unwatched/sync",
}

func TestAllThatWasReleasedIsStillAccepted(t *testing.T) {
	_, err := cluster.BuildSyncer(t.Context())
	cluster.Must(t, err)
	then, now := releasedList(t), surface(t, released.Tree(cluster.RepoPath()))

	for _, line := range then {
		if !slices.Contains(now, line) && !slices.Contains(dropped, line) && !strings.HasPrefix(line, "required ") {
			t.Errorf("no longer accepted: %s", line)
		}
	}
	// A field of a new object may be required: nothing that is stored has the object.
	for _, line := range now {
		if field, required := strings.CutPrefix(line, "required "); required && !slices.Contains(then, line) {
			if parent := field[:strings.LastIndex(field, ".")]; slices.Contains(then, "field "+parent+" object") {
				t.Errorf("newly required: %s", field)
			}
		}
	}
}

func releasedList(t *testing.T) []string {
	t.Helper()
	return strings.Split(strings.TrimSpace(read(t, listFile)), "\n")
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	cluster.Must(t, err)
	return string(content)
}
