package docs_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

// pages returns the manual's pages, by their paths in the repository.
func pages(t *testing.T) []string {
	t.Helper()
	found, err := fs.Glob(repository, "docs/*.md")
	cluster.Must(t, err)
	return append(found, manual.Tutorial)
}

func blocksOf(t *testing.T, page string) []manual.Block {
	t.Helper()
	return manual.Parse(page, manual.Read(t, cluster.RepoPath(page)))
}

// run runs a program at the top of the repository. The name syncer stands for this checkout's.
func run(t *testing.T, stdin string, words ...string) (string, error) {
	t.Helper()
	program := words[0]
	if program == "syncer" {
		var err error
		program, err = cluster.BuildSyncer(t.Context())
		cluster.Must(t, err)
	} else {
		cluster.Must(t, cluster.RequirePrograms(program))
	}
	command := exec.CommandContext(t.Context(), program, words[1:]...)
	command.Dir, command.Stdin = cluster.RepoPath(), strings.NewReader(stdin)
	// No command here may find the developer's own cluster.
	command.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(words, " "), err, output)
	}
	return string(output), nil
}

func TestEveryBlockIsCovered(t *testing.T) {
	for _, page := range pages(t) {
		for _, block := range blocksOf(t, page) {
			t.Run(block.String(), func(t *testing.T) {
				if err := checkBlock(t, block); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestABlockThatNothingCoversIsFound(t *testing.T) {
	for text, want := range map[string]string{
		"```sh\nsyncer version\n```":               "no test runs",
		"```python\nprint()\n```":                  "nothing checks",
		"```yaml\nreplicas: 2\n```":                "nothing checks",
		"```json\n{\"grants\": [}\n```":            "hujson",
		"```console\n$ syncer version\nwrong\n```": "differs",
	} {
		if err := checkBlock(t, manual.Parse("docs/new.md", text)[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// checkBlock fails for a block that is wrong, or that no test looks at.
func checkBlock(t *testing.T, block manual.Block) error {
	first, rest, _ := strings.Cut(block.Text, "\n")
	switch {
	case block.Language == "sh":
		if block.Path != manual.Tutorial && !slices.Contains(manual.TaskPages, block.Path) && !manual.IsException(block.Path, block) {
			return fmt.Errorf("no test runs %q: see test/internal/manual/coverage.go", first)
		}
		return checkScript(t, block.Text)
	case block.Language == "console":
		output, err := run(t, "", strings.Fields(strings.TrimPrefix(first, "$"))...)
		if diff := gocmp.Diff(rest, output); err == nil && diff != "" {
			return fmt.Errorf("the page (-) differs from the output (+):\n%s", diff)
		}
		return err
	case block.Language == "json":
		_, err := hujson.Parse([]byte(block.Text))
		return err
	case first == "# values.yaml":
		_, err := run(t, block.Text, "helm", "template", "tailsyncer", "charts/tailsyncer", "-n", "tailsyncer", "-f", "-")
		return err
	case strings.HasSuffix(first, "/kustomization.yaml"):
		return checkOverlay(t, block.Text)
	case strings.HasPrefix(first, "# .github/workflows/"):
		return checkWorkflow(t, block.Text)
	case isManifest(block):
		return nil // TestEveryManifestRenders takes it together with the rest of its page.
	case strings.HasPrefix(first, "--source=") && block.Path == "docs/domains.md":
		return nil // These are external-dns's arguments, and the page says that they were not run.
	case strings.Contains(block.Text, "─►"):
		return nil // It is a diagram.
	}
	return fmt.Errorf("nothing checks a block of %q that begins %q", block.Language, first)
}

func isManifest(block manual.Block) bool {
	return block.Language == "yaml" && strings.HasPrefix(block.Text, "apiVersion:")
}

func checkOverlay(t *testing.T, text string) error {
	folder := t.TempDir()
	base, err := filepath.Rel(folder, cluster.RepoPath("manifests"))
	cluster.Must(t, err)
	cluster.Must(t, os.WriteFile(filepath.Join(folder, "kustomization.yaml"), []byte(strings.Replace(text, "../manifests", base, 1)), 0o600))
	_, err = run(t, "", "kubectl", "kustomize", folder)
	return err
}

func checkWorkflow(t *testing.T, text string) error {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
		return err
	}
	var lines []string
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			lines = append(lines, step.Run)
		}
	}
	return checkScript(t, strings.Join(lines, "\n"))
}

func TestEveryExceptionHolds(t *testing.T) {
	for _, row := range manual.Exceptions {
		if row.Phrase != "" {
			manual.Commands(t, cluster.RepoPath(row.Page), row.Phrase)
		}
		if (row.Test == "") == (row.ParsedOnly == "") {
			t.Errorf("%+v needs either a test, or the reason why it has none", row)
		} else if quote := cmp.Or(row.Quote, strconv.Quote(row.Phrase)); row.Test != "" &&
			!strings.Contains(manual.Read(t, cluster.RepoPath(row.Test)), quote) {
			t.Errorf("%s does not have %s", row.Test, quote)
		}
	}
}

// manifestsOf returns the files with what a page shows or applies.
func manifestsOf(t *testing.T, page string) (files []string) {
	write := func(block manual.Block, text string) {
		path := filepath.Join(t.TempDir(), fmt.Sprintf("block-at-line-%d.yaml", block.Line))
		cluster.Must(t, os.WriteFile(path, []byte(text), 0o600))
		files = append(files, path)
	}
	for _, block := range blocksOf(t, page) {
		if isManifest(block) {
			write(block, block.Text)
		} else if block.Language == "sh" {
			commands, err := commandsIn(block.Text)
			cluster.Must(t, err)
			for _, command := range commands {
				if command.input != "" {
					write(block, command.input)
				} else if slices.Contains(command.words, "apply") {
					files = append(files, command.paths()...)
				}
			}
		}
	}
	return files
}

func TestEveryManifestRenders(t *testing.T) {
	for _, page := range pages(t) {
		t.Run(page, func(t *testing.T) {
			files, stdin := manifestsOf(t, page), ""
			if len(files) == 0 {
				return
			}
			// A page starts where the tutorial ends, but for these.
			switch page {
			case manual.Tutorial:
			case "docs/switching.md":
				files = append(files, "--api-group=tailsyncer.dev", "--ingress-class=tailsyncer")
			case "docs/security.md": // Its policy leaves the tutorial's namespace out.
			case "docs/domains.md":
				stdin = "{apiVersion: v1, kind: Service, metadata: {name: wiki}, spec: {ports: [{port: 80}]}}"
				files = append(files, "-", "--allow-own-certificates")
			case "docs/gateway.md":
				crds, err := gatewaycrds.Files()
				if err != nil {
					skip.Test(t, err)
				}
				files = append(files, crds...)
			default:
				files = append(files, "examples/ingress.yaml")
			}
			if _, err := run(t, stdin, append([]string{"syncer", "render", "--strict", "-f"}, files...)...); err != nil {
				t.Error(err)
			}
		})
	}
}
