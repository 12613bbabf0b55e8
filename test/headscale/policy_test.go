//go:build headscale && linux

package headscale

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const forThePolicy = `
{apiVersion: tailscale.com/v1alpha1, kind: Connector, metadata: {name: exit}, spec: {exitNode: true, tags: [tag:exit]}}
---
{apiVersion: v1, kind: Service, metadata: {name: dns},
  spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}}`

// Headscale has no Tailscale Services and no Funnel, so the input asks for neither.
func TestHeadscaleTakesThePrintedPolicy(t *testing.T) {
	syncer, err := cluster.BuildSyncer(t.Context())
	world.Must(t, err)
	render := exec.CommandContext(t.Context(), syncer, "render", "-o", "policy", "-f", "-",
		"connector.yaml", "egress.yaml", "peer-relay.yaml", "recorder.yaml", "tailnet.yaml")
	render.Dir, render.Stdin = cluster.RepoPath("examples"), strings.NewReader(forThePolicy)
	printed, err := render.Output()
	world.Must(t, err)

	uncommented := strings.ReplaceAll(string(printed), `// {"src"`, `{"src"`)
	filledIn := strings.NewReplacer("group:FILL-IN", "autogroup:member", "tag:FILL-IN", "tag:k8s").Replace(uncommented)
	for policy, valid := range map[string]bool{string(printed): true, filledIn: true, uncommented: false} {
		file := filepath.Join(t.TempDir(), "policy.hujson")
		world.Must(t, os.WriteFile(file, []byte(policy), 0o600))
		check := exec.CommandContext(t.Context(), "headscale", "--config", headscale.file("config.yaml"), "policy", "check", "--file", file)
		if output, err := check.CombinedOutput(); (err == nil) != valid || !valid && !strings.Contains(string(output), "FILL-IN") {
			t.Errorf("got %v: %s\nfor this, which should be valid: %t\n%s", err, output, valid, policy)
		}
	}
}
