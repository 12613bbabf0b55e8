//go:build e2e

package install

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
)

func TestABackupOfTheLastReleaseRestores(t *testing.T) {
	t.Parallel()
	// A subtest that skips counts as passed, so what it needs is asked for here.
	cluster.Must(t, cluster.RequirePrograms("helm", "kubectl", "etcd", "kube-apiserver", "kube-controller-manager", "metacontroller"))
	_, err := cluster.MetacontrollerCRDs()
	cluster.Must(t, err)
	release, tailnet, folder := lastRelease.build(t), newTailnet(), t.TempDir()
	follow := func(t *testing.T, s *site, page, phrase string) {
		output(t, s.Kubeconfig, "sh", "-ec", `cd "$0"`+"\n"+manual.Commands(t, page, phrase), folder)
	}
	certificates := func(t *testing.T, s *site) string {
		return s.kubectl(t, "get", "secrets", "-n", "tailscale", "-l", "tailscale.com/secret-type=certs", `--output=jsonpath={..tls\.crt}`)
	}

	var before identity
	var issued string
	steps(t)("the old cluster", func(t *testing.T) {
		old := newSiteOn(t, tailnet, "tailsyncer", "tailscale", "tailscale")
		before, issued = old.populate(t, lastRelease), certificates(t, old)
		follow(t, old, release.Path("docs/backup.md"), "mkdir")
		// The release's commands leave out the Recorders' Secrets.
		recorders := regexp.MustCompile(`.*1-recorders.yaml`).Find(readFile(t, "docs/operating.md"))
		output(t, old.Kubeconfig, "sh", "-ec", `cd "$0"; `+string(recorders), folder)
	})

	lost, err := os.ReadFile(filepath.Join(folder, "backup", "cluster-uid.txt"))
	cluster.Must(t, err)
	s := newSiteOn(t, tailnet, "tailsyncer", "tailscale", "tailscale")
	output(t, s.Kubeconfig, "helm", "install", "tailsyncer", chart, "--namespace=tailsyncer", "--create-namespace", "--set", oauth,
		"--set-string", "settings.lost-clusters="+string(lost))
	s.runSetup(t)
	s.runSyncers(t)
	s.restartMetacontroller(t)
	follow(t, s, cluster.RepoPath("docs/operating.md"), "kubectl create")
	s.awaitTakeover(t)
	cluster.Must(t, s.ApplyFiles(t.Context(), lastRelease.manifests...))
	s.claimRetained(t)
	before.Issued = nil // The new cluster's proxies order none.
	s.keeps(t, before, cmpopts.IgnoreFields(identity{}, "Objects", "Templates"), cmpopts.EquateEmpty())
	if diff := cmp.Diff(issued, certificates(t, s)); diff != "" || issued == "" {
		t.Errorf("the certificates changed, or there were none:\n%s", diff)
	}
}
