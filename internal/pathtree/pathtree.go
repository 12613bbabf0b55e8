// Package pathtree finds the longest prefix of a URL path, by whole segments, in
// time that grows linearly with the length of the path.
package pathtree

import (
	"cmp"
	"strings"

	"tailscale.com/util/mak"
)

// Tree holds a value for each of some prefixes. The zero value is empty.
type Tree[T any] struct {
	value    *T
	children map[string]*Tree[T]
}

// Put sets the value of a prefix. Repeated and trailing slashes make no difference.
func (t *Tree[T]) Put(prefix string, value T) {
	for segment := range strings.FieldsFuncSeq(prefix, isSlash) {
		if t.children[segment] == nil {
			mak.Set(&t.children, segment, new(Tree[T]))
		}
		t = t.children[segment]
	}
	t.value = &value
}

// Longest returns the value of the longest prefix that covers a path, or the zero value.
func (t *Tree[T]) Longest(path string) (value T) {
	found := t.value
	for segment := range strings.FieldsFuncSeq(path, isSlash) {
		if t = t.children[segment]; t == nil {
			break
		}
		found = cmp.Or(t.value, found)
	}
	if found != nil {
		value = *found
	}
	return value
}

func isSlash(r rune) bool { return r == '/' }
