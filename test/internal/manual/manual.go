// Package manual reads the blocks of code out of the manual's pages, and says which test runs each block of commands.
package manual

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Block is a fenced block of code.
type Block struct {
	// Path is that of its page, and Line that of its opening fence.
	Path     string
	Line     int
	Language string
	// Text is without the indentation of the numbered step that it stands in.
	Text string
}

func (b Block) String() string { return fmt.Sprintf("%s:%d", b.Path, b.Line) }

var fenced = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```")

// Parse returns the blocks of a page's text, in order.
func Parse(path, text string) (blocks []Block) {
	for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
		indented := regexp.MustCompile("(?m)^" + text[at[2]:at[3]])
		blocks = append(blocks, Block{
			Path: path, Line: 1 + strings.Count(text[:at[0]], "\n"),
			Language: text[at[4]:at[5]], Text: indented.ReplaceAllString(text[at[6]:at[7]], ""),
		})
	}
	return blocks
}

// Read returns the text of the page at a path.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Scripts returns the blocks of commands of the page at a path.
func Scripts(t testing.TB, path string) []Block {
	t.Helper()
	return slices.DeleteFunc(Parse(path, Read(t, path)), func(block Block) bool { return block.Language != "sh" })
}

// Commands returns the one block of commands of a page that has a phrase.
func Commands(t testing.TB, path, phrase string) string {
	t.Helper()
	blocks := slices.DeleteFunc(Scripts(t, path), func(block Block) bool { return !strings.Contains(block.Text, phrase) })
	if len(blocks) != 1 {
		t.Fatalf("%d blocks of %s have %q", len(blocks), path, phrase)
	}
	return blocks[0].Text
}
