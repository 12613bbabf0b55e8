package render_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

const root = "../../../"

var (
	yamlBlock = regexp.MustCompile("(?ms)^( *)```ya?ml\n(.*?)^ *```")
	ourKind   = regexp.MustCompile(`(?m)^kind: (Ingress|IngressClass|Service|ProxyGroup|ProxyClass|ProxyGroupPolicy|ExposurePolicy|Binder)\b`)
	ownGroup  = regexp.MustCompile(`apiVersion: tailsyncer.dev/v1alpha1\nkind: ProxyGroup\b`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// manifestsIn returns a page's YAML blocks that hold our kinds, each on its own lines of the page.
func manifestsIn(page string) string {
	var manifests strings.Builder
	for _, match := range yamlBlock.FindAllStringSubmatchIndex(page, -1) {
		indent, block := page[match[2]:match[3]], page[match[4]:match[5]]
		if block = strings.ReplaceAll("\n"+block, "\n"+indent, "\n"); ourKind.MatchString(block) {
			manifests.WriteString(strings.Repeat("\n", strings.Count(page[:match[0]], "\n")-strings.Count(manifests.String(), "\n")))
			manifests.WriteString("---" + block)
		}
	}
	return manifests.String()
}

func TestManifestsInTheDocsHaveNoProblems(t *testing.T) {
	guides, _ := filepath.Glob(root + "docs/*.md")
	readmes, _ := filepath.Glob(root + "README.md")
	checked := 0
	for _, path := range append(guides, readmes...) {
		manifests := manifestsIn(read(t, path))
		objects, err := input.Parse(strings.TrimPrefix(path, root), []byte(manifests))
		if err != nil {
			t.Error(err)
		}
		if len(objects.Objects) == 0 {
			continue
		}
		checked++
		chosen := settings.Default()
		if ownGroup.MatchString(manifests) {
			chosen.APIGroup, chosen.IngressClass = settings.OwnAPIGroup, "tailsyncer"
		}
		// A page may show two versions of an object. The one that comes last is used.
		if revised := checkPage(t, objects, chosen); revised {
			slices.Reverse(objects.Objects)
			checkPage(t, objects, chosen)
		}
	}
	if checked == 0 {
		t.Error("no page has a manifest")
	}
}

func checkPage(t *testing.T, objects input.Input, chosen settings.Settings) (revised bool) {
	t.Helper()
	for _, problem := range renderObjects(t, objects, chosen).Problems {
		if problem.Reason == "DuplicateObject" {
			revised = true
		} else {
			t.Error(problem)
		}
	}
	return revised
}

func TestTheGuideShowsWhatTheExamplesGive(t *testing.T) {
	objects, err := input.Read([]string{root + "examples"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	result := renderObjects(t, objects, settings.Default())
	for _, problem := range result.Problems {
		t.Error(problem)
	}
	_, shown, _ := strings.Cut(read(t, root+"docs/render.md"), "$ syncer render -f examples\n")
	shown, _, _ = strings.Cut(shown, "```")
	if diff := cmp.Diff(shown, output(t, result, "text")); diff != "" {
		t.Errorf("docs/render.md (-) differs from the output (+):\n%s", diff)
	}
}
