//go:build node && linux

package node

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// tutorialApp is the published image that the tutorial runs. Our echo server stands in for it.
const tutorialApp = "docker.io/mendhak/http-https-echo:31"

var (
	numberedStep = regexp.MustCompile(`(?m)^\d+\. `)
	// publishedCRDs is the file with Gateway API's CRDs, which a node cannot download.
	publishedCRDs = regexp.MustCompile(`\S*standard-install\.yaml`)
)

// followTutorial runs each step's commands on an empty cluster, and returns the last line that they print.
// The steps in the admin console have no counterpart, since the stand-in tailnet allows everything.
func followTutorial(t *testing.T, n *node.Node) string {
	const echoServer = "/usr/local/bin/echo-server"
	n.LoadArchive(t, documentedImage, cluster.RepoPath("dist", "image.tar"))
	n.Load(t, tutorialApp, node.Image{
		Entrypoint: []string{echoServer}, Programs: map[string]string{echoServer: cluster.RepoPath("bin", "traffic", "echo-server")},
	})

	_, tutorial, _ := strings.Cut(manual.Read(t, cluster.RepoPath(manual.Tutorial)), "\n## Tutorial\n")
	var output string
	followed := 0
	for _, step := range numberedStep.Split(tutorial, -1) {
		if strings.Contains(step, "](#install)") {
			n.Follow(t, manual.Tutorial, "helm upgrade --install")
			followed++
		}
		for _, block := range manual.Parse(manual.Tutorial, step) {
			output = n.Shell(t, n.Adapt(block.Text))
			followed++
		}
	}
	world.Must(t, world.Equal(followed, len(manual.Scripts(t, cluster.RepoPath(manual.Tutorial)))))
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return lines[len(lines)-1]
}

// followTaskPages runs the commands that start where the tutorial ends.
func followTaskPages(t *testing.T, n *node.Node, gatewayCRDs []string) {
	for _, page := range manual.TaskPages {
		for _, block := range manual.Scripts(t, cluster.RepoPath(page)) {
			if !manual.IsException(page, block) {
				t.Logf("following %s:%d", page, block.Line)
				n.Shell(t, n.Adapt(publishedCRDs.ReplaceAllLiteralString(block.Text, filepath.Dir(gatewayCRDs[0]))))
			}
		}
	}
}
