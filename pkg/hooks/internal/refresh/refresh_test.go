package refresh

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

func TestTheFirstVersionWaitsForTheKeyToBeSpent(t *testing.T) {
	const key = `"tailsyncer.dev/auth-key": "{}"`
	for name, test := range map[string]struct {
		version, annotations string
		want                 any
	}{
		"a new proxy":       {annotations: key},
		"a spent key":       {want: v1alpha1.ConfigWatchStatus{Version: "42"}},
		"a replacement key": {version: "7", annotations: key, want: v1alpha1.ConfigWatchStatus{Version: "42"}},
	} {
		call := watchRequest{Parent: &v1alpha1.ConfigWatch{Status: v1alpha1.ConfigWatchStatus{Version: test.version}}}
		related := fmt.Sprintf(`{"Secret.v1": {"tailscale/config": {"metadata": {"resourceVersion": "42", "annotations": {%s}}}}}`,
			test.annotations)
		if err := json.Unmarshal([]byte(related), &call.Related); err != nil {
			t.Fatal(err)
		}
		if got := recordVersion(t.Context(), &call).Status; got != test.want {
			t.Errorf("%s: status %v, want %v", name, got, test.want)
		}
	}
}
