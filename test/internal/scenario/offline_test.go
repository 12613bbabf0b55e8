package scenario

import "testing"

func TestOffline(t *testing.T) {
	scenarios, err := Load("../scenarios")
	if err != nil {
		t.Error(err)
	}
	for _, scenario := range scenarios {
		if scenario.RunsOn(Offline) {
			t.Run(scenario.Name, func(t *testing.T) {
				t.Parallel()
				if err := runOffline(t, scenario); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func runOffline(t *testing.T, scenario *Scenario) error {
	t.Helper()
	backend, err := NewOffline(scenario)
	if err != nil {
		t.Fatal(err)
	}
	return Run(t.Context(), scenario, backend)
}
