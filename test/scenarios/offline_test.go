// Package scenarios_test plays the scenarios of this folder on the offline engine.
package scenarios_test

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
	"github.com/tailsyncer/tailsyncer/test/internal/scenario"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

func TestOffline(t *testing.T) {
	all, err := scenario.Load(".")
	if err != nil {
		t.Error(err)
	}
	for _, story := range all {
		if story.RunsOn(scenario.Offline) {
			t.Run(story.Name, func(t *testing.T) {
				t.Parallel()
				if story.GatewayAPI {
					if _, err := gatewaycrds.Files(); err != nil {
						skip.Test(t, err)
					}
				}
				if err := scenario.RunOffline(t.Context(), story); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
