package doctor_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
)

// checkAPI returns the findings about the API, having checked that the plan was told first and that nothing is left.
func checkAPI(t *testing.T, network *embedded.Tailnet) (lines string, problems int) {
	t.Helper()
	services, writesWhenTold := len(network.Services()), -1
	findings := doctor.Examine(t.Context(), newCluster(t, shipped(t)), doctor.Options{
		Namespace: "tailsyncer",
		Connect:   func(string, tailnet.Credentials) (tailnet.API, error) { return network.Client(), nil },
		CheckAPI:  func(contract.Plan) { writesWhenTold = network.Writes() },
	})
	if writesWhenTold != 0 || network.LiveKeys() > 0 || network.KeysMinted() > 1 || len(network.Services()) != services {
		t.Errorf("told after %d writes; %d of %d keys and %v are left",
			writesWhenTold, network.LiveKeys(), network.KeysMinted(), network.Services())
	}
	for _, finding := range slices.DeleteFunc(findings, func(f doctor.Finding) bool { return f.Check != "Tailscale API" }) {
		if lines += finding.String() + "\n"; finding.Level != status.OK {
			problems++
		}
	}
	return lines, problems
}

func TestTheAPIIsCheckedOnRequest(t *testing.T) {
	for want, test := range map[string]struct {
		change   func(*embedded.Tailnet)
		problems int
	}{
		"✓ Tailscale API: tailsyncer's own annotation": {func(*embedded.Tailnet) {}, 0},
		"the server has no Tailscale Services":         {(*embedded.Tailnet).ImitateHeadscale, 0},
		"the plan allows no more than 3 services":      {func(network *embedded.Tailnet) { network.SetServiceLimit(3) }, 1},
	} {
		network := newTailnet()
		test.change(network)
		if lines, problems := checkAPI(t, network); problems != test.problems || !strings.Contains(lines, want) {
			t.Errorf("want %q and %d problems in:\n%s", want, test.problems, lines)
		}
	}
}

func TestAServerWithoutServicesIsNoFault(t *testing.T) {
	network := newTailnet()
	network.ImitateHeadscale()
	if faults := examine(t, newCluster(t, shipped(t)), network); len(faults) > 0 {
		t.Errorf("got %q", faults)
	}
}
