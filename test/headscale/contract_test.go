//go:build headscale && linux

package headscale

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// These two are not parallel, since they read a device that another test might be deleting.

func TestHeadscaleKeepsTheContractForTheCallsThatItHas(t *testing.T) {
	plan := contract.NewPlan([]string{"tag:k8s", "tag:web"})
	plan.Login = func(ctx context.Context, key tailnet.Secret, hostname string) (func(), error) {
		device, err := headscale.logIn(ctx, key, hostname)
		return func() { _ = device.Close() }, err
	}
	reader, err := headscale.newOAuthClient(t.Context(), "devices:core:read", "auth_keys:read")
	world.Must(t, err)
	plan.ReadOnly, err = headscale.connect(reader)
	world.Must(t, err)

	results, err := contract.Run(t.Context(), api, plan)
	world.Must(t, err)
	for _, result := range results {
		want := contract.Holds
		if strings.Contains(result.Assumption, "Tailscale Service") || strings.Contains(result.Assumption, "annotation") {
			want = contract.Lacking
		}
		if t.Log(result.Verdict, "-", result.Assumption); result.Verdict != want {
			t.Errorf("%+v, want %s", result, want)
		}
	}
	if health := api.Health(); health.Err != nil {
		t.Errorf("the client takes the API for unwell: %v", health.Err)
	}
}

func TestDoctorChecksTheAPIAndLeavesNoKey(t *testing.T) {
	syncer, err := cluster.BuildSyncer(t.Context())
	world.Must(t, err)
	// It exits with 1, as the syncer and Metacontroller are not in Pods here.
	output, _ := exec.CommandContext(t.Context(), syncer, "doctor", "--check-api", "--kubeconfig", stack.Kubeconfig,
		"--login-server", headscale.url, "--client-id-file", idFile, "--client-secret-file", secretFile).CombinedOutput()
	text := string(output)
	for _, want := range []string{
		"Making the Tailscale Service svc:tailsyncer-check-", "✓ Credentials", "has no Tailscale Services",
		"nothing that the checks made is left",
	} {
		if !strings.Contains(text, want) || strings.Contains(text, "✗ Tailscale API") {
			t.Fatalf("want %q, and no problem with the API, in:\n%s", want, text)
		}
	}
	t.Log(text)
	keys, err := api.Keys(t.Context())
	world.Must(t, err)
	if slices.ContainsFunc(keys, func(key tailnet.Key) bool {
		return strings.HasPrefix(key.Description, "tailsyncer-check-") && !key.Invalid
	}) {
		t.Errorf("a key is left among %+v", keys)
	}
}
