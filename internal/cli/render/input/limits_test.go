package input_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
)

func repeatAlias(anchor string, count int) string {
	return "[" + strings.Repeat("*"+anchor+",", count) + "]\n"
}

func nestedAliases(levels int) string {
	text := "l0: &l0 lol\n"
	for level := range levels {
		text += fmt.Sprintf("l%d: &l%[1]d %s", level+1, repeatAlias(fmt.Sprint("l", level), 9))
	}
	return text
}

// The cap on allocation also bounds the time, since all the work that is refused would allocate.
func TestOversizedInputIsRefusedUnderAMemoryCap(t *testing.T) {
	const memoryCap, aliases = 128 << 20, "aliases may stand for 8 MiB in all"
	longText := "text: &text " + strings.Repeat("x", 100_000) + "\ncopies: "
	for name, test := range map[string]struct{ text, want string }{
		"nested aliases":          {first + nestedAliases(70), aliases},
		"aliases of a long text":  {first + longText + repeatAlias("text", 50_000), aliases},
		"aliases in each of many": {strings.Repeat(first+longText+repeatAlias("text", 20)+"---\n", 50), aliases},
		"an alias of itself":      {first + "loop: &loop [*loop]", aliases},
		"one long list":           {first + "list: [" + strings.Repeat("0,", 3_000_000) + "]", "a document may hold about 2 million values"},
		"one long JSON list":      {"[" + strings.Repeat("{},", 3_000_000) + "{}]", "a document may hold about 2 million values"},
		"endless mistakes":        {strings.Repeat("a: [\n---\n", 500_000), "and there may be more"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := input.Parse("f", []byte(test.text))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), test.want) || allocated > memoryCap {
			t.Errorf("%s: gave %.200v, and allocated %d MiB", name, err, allocated>>20)
		}
	}
}

func TestTheLimitOnValuesSpansDocuments(t *testing.T) {
	document := first + "note: '" + strings.Repeat(",", 1_900_000) + "'\n---\n"
	_, err := input.Parse("f", []byte(strings.Repeat(document, 6)))
	if err == nil || !strings.Contains(err.Error(), "document 6, line 31: too large: the input may hold") {
		t.Errorf("got %.200v", err)
	}
}
