// Package docs_test checks that the manual hangs together.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

var (
	repository = os.DirFS("../..")

	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkResolves(t *testing.T) {
	for _, broken := range brokenLinks(t, repository) {
		t.Error(broken)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	got := brokenLinks(t, fstest.MapFS{
		"README.md": {Data: []byte("[a](docs/a.md#1-the-spec) [b](docs/b.md) [c](https://example.com/c.md) `f[0](x)`")},
		"docs/a.md": {Data: []byte("# 1. The `spec`\n```sh\n# comment\n```\n[a](#comment) [b](../README.md)")},
	})
	want := []string{"README.md: docs/b.md: no such file", "docs/a.md: #comment: no such heading"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := prose(t, repository, "README.md")
	for _, page := range markdownFiles(t, repository) {
		if path.Dir(page) == "docs" && !strings.Contains(readme, "]("+page+") |") {
			t.Errorf("the table in README.md lacks %s", page)
		}
	}
}

func brokenLinks(t *testing.T, files fs.FS) (broken []string) {
	for _, page := range markdownFiles(t, files) {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, files, page), ""), -1) {
			if strings.Contains(match[1], ":") {
				continue
			}
			target := page
			file, anchor, _ := strings.Cut(match[1], "#")
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(files, target); err != nil {
				broken = append(broken, fmt.Sprintf("%s: %s: no such file", page, match[1]))
			} else if anchor != "" && !slices.Contains(anchors(prose(t, files, target)), anchor) {
				broken = append(broken, fmt.Sprintf("%s: %s: no such heading", page, match[1]))
			}
		}
	}
	return broken
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, files fs.FS, page string) string {
	t.Helper()
	content, err := fs.ReadFile(files, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(content), "")
}

func markdownFiles(t *testing.T, files fs.FS) (pages []string) {
	t.Helper()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if slices.Contains([]string{".git", ".cache", "bin", "dist"}, name) && entry.IsDir() {
			return fs.SkipDir
		}
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}
	return pages
}
