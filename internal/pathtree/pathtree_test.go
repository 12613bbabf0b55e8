package pathtree_test

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/pathtree"
)

func TestLongest(t *testing.T) {
	var tree pathtree.Tree[string]
	tree.Put("/a", "a")
	tree.Put("/a/b/c/", "c")
	for path, want := range map[string]string{"/": "", "/ab": "", "/a": "a", "/a/b": "a", "/a/b/cd": "a", "/a/b/c": "c", "/a/b/c/d/": "c"} {
		if got := tree.Longest(path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	tree.Put("/", "root")
	if got := tree.Longest("/ab"); got != "root" {
		t.Errorf("/ab: got %q, want root", got)
	}
}
