package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// checkCoOwners lists the other operators on this cluster's names. Nothing shows
// from here whether one of them still runs.
func (e *examination) checkCoOwners(ctx context.Context, found *notes) error {
	records, err := kube.List[v1alpha1.VIPService](ctx, e.client, v1alpha1.VIPServices, "", "")
	if err != nil {
		return err
	}
	coOwned, duplicated := map[string][]string{}, map[string][]string{}
	for _, record := range records {
		for _, id := range record.Status.CoOwners {
			coOwned[id] = append(coOwned[id], record.Name)
		}
		for _, id := range record.Status.Duplicates {
			duplicated[id] = append(duplicated[id], record.Name)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(coOwned)) {
		found.add(OK, "If that cluster is gone for good, evict it with --lost-clusters="+id+".", "operator %s also owns %s", id, some(coOwned[id]))
	}
	for _, id := range slices.Sorted(maps.Keys(duplicated)) {
		found.add(Problem, "Give one of the two another --operator-id. If that cluster is gone for good, set --lost-clusters="+id+".",
			"the cluster whose kube-system has the UID %s uses this cluster's operator ID, on %s", id, some(duplicated[id]))
	}
	found.otherwise("no name is shared with another cluster")
	return nil
}

func some(hostnames []string) string {
	const shown = 5
	slices.Sort(hostnames)
	if len(hostnames) <= shown {
		return strings.Join(hostnames, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(hostnames[:shown], ", "), len(hostnames)-shown)
}
