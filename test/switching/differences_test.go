//go:build e2e && linux

package switching

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestDifferences gives the same manifests to the stock operator and then to us, and
// holds what each made against the tables of differences.md.
func TestDifferences(t *testing.T) {
	w := newWorld(t)
	theirs := w.observeLifetime()
	w.ok(w.stock.Scale(t.Context(), 0))
	w.install("manifests", "--allow-external-name-backends")
	ours := w.observeLifetime()

	listed := readListed(t)
	used := map[*regexp.Regexp]bool{}
	for _, difference := range differences(theirs, ours) {
		matches := slices.DeleteFunc(slices.Clone(listed), func(pattern *regexp.Regexp) bool { return !pattern.MatchString(difference) })
		for _, pattern := range matches {
			used[pattern] = true
		}
		if len(matches) != 1 {
			t.Errorf("listed %d times: %s (stock %.200s, ours %.200s)", len(matches), difference, theirs[difference[1:]], ours[difference[1:]])
		}
	}
	for _, pattern := range listed {
		if !used[pattern] {
			t.Errorf("listed, but no difference: %s", pattern)
		}
	}
	t.Logf("compared %d facts of the stock operator with %d of ours", len(theirs), len(ours))
}

// observeLifetime returns the facts of everything as it works, and of the calls that made and deleted it.
func (w *world) observeLifetime() facts {
	w.Helper()
	found := facts{}
	keys, recorded := w.tailnet.KeysMinted(), w.recordCalls()
	w.applyEverything()
	w.awaitRollout()
	w.awaitRest()
	names := w.nameTheRandom()
	w.observeCluster(found)
	w.observeTailnet(found, keys)
	recorded(found, "create")

	recorded = w.recordCalls()
	w.deleteEverything()
	recorded(found, "delete")
	return found.renamed(names)
}

// differences returns each path with a sign: + if only we have it, - if only the stock
// operator does, and ~ if the values differ.
func differences(theirs, ours facts) []string {
	var found []string
	for path, value := range theirs {
		if own, have := ours[path]; !have {
			found = append(found, "-"+path)
		} else if own != value {
			found = append(found, "~"+path)
		}
	}
	for path := range maps.Keys(ours) {
		if _, have := theirs[path]; !have {
			found = append(found, "+"+path)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return strings.Compare(a[1:], b[1:]) })
	return found
}

// readListed returns the patterns in the last column. In one, * stands for any text, and {a,b} for either.
func readListed(t *testing.T) []*regexp.Regexp {
	t.Helper()
	page := string(must(os.ReadFile("differences.md"))(t))
	glob := strings.NewReplacer(`\*`, ".*", `\{`, "(", `\}`, ")", ",", "|")
	var patterns []*regexp.Regexp
	for _, match := range regexp.MustCompile("`([-+~±])((?:\\*|\\{|[A-Z])[^`]*)`").FindAllStringSubmatch(page, -1) {
		sign := strings.NewReplacer("±", "[-+~]", "+", `\+`).Replace(match[1])
		patterns = append(patterns, regexp.MustCompile(fmt.Sprintf("^%s%s$", sign, glob.Replace(regexp.QuoteMeta(match[2])))))
	}
	return patterns
}
