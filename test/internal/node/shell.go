//go:build linux

package node

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// Shell runs commands at the top of the repository as the cluster's administrator, and
// returns what they print. They have CLIENT_ID, CLIENT_SECRET and the syncer command.
func (n *Node) Shell(t testing.TB, script string) string {
	t.Helper()
	return n.ShellIn(t, cluster.RepoPath(), script)
}

// ShellIn is [Node.Shell] in another checkout, in which `make image` has run.
func (n *Node) ShellIn(t testing.TB, checkout, script string) string {
	t.Helper()
	text, err := output(n.shell(t.Context(), checkout, script))
	world.Must(t, err)
	return text
}

func (n *Node) shell(ctx context.Context, checkout, script string) *exec.Cmd {
	command := exec.CommandContext(ctx, "sh", "-ec", script)
	command.Dir = checkout
	command.Env = []string{
		"PATH=" + filepath.Join(checkout, "dist", "linux", runtime.GOARCH) + ":" + os.Getenv("PATH"),
		"HOME=" + scratch,
		"KUBECONFIG=" + n.Plane.Kubeconfig,
		"CLIENT_ID=" + cluster.ClientID,
		"CLIENT_SECRET=" + cluster.ClientSecret,
	}
	return command
}

// needsNetwork matches what a node cannot fetch or build, and has already.
var needsNetwork = regexp.MustCompile(`(?m)^(git clone|make push|go install) .*\n`)

// PinImages is the Helm flag that names the proxies' images that a node has.
var PinImages = "--set settings.proxy-image=" + cluster.ProxyImage + ",settings.k8s-proxy-image=" + cluster.K8sProxyImage

// Commands returns the one block of commands of a page that has a phrase, after [Node.Adapt].
func (n *Node) Commands(t testing.TB, page, phrase string) string {
	t.Helper()
	return n.Adapt(manual.Commands(t, page, phrase))
}

// Adapt makes commands of the manual fit to run here: with no download, with this machine's
// copy of Metacontroller's source, and with our chart pointed at the test's tailnet and images.
func (n *Node) Adapt(script string) string {
	return strings.NewReplacer(
		"../metacontroller", metacontrollerSource(),
		" charts/tailsyncer ", " charts/tailsyncer --set settings.login-server="+n.Control.URL+" "+PinImages+" ",
	).Replace(needsNetwork.ReplaceAllString(script, ""))
}

// Follow runs the [Node.Commands] of a page of this repository.
func (n *Node) Follow(t testing.TB, page, phrase string) string {
	t.Helper()
	return n.Shell(t, n.Commands(t, cluster.RepoPath(page), phrase))
}

// metacontrollerSource is a clone of Metacontroller, for its chart. The default is where the manual puts it.
func metacontrollerSource() string {
	if source := os.Getenv("METACONTROLLER_SOURCE"); source != "" {
		return source
	}
	return cluster.RepoPath("..", "metacontroller")
}
