package input

import (
	"errors"
	"fmt"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// The limits are many times what a dump of a large cluster's Ingresses and Services takes.
const (
	maxFileSize = 128 << 20
	maxEntries  = 500_000
	// maxDocumentMarks and maxMarks bound the values in one document and in all, before
	// any is parsed. Every value needs a mark of punctuation, and may take 200 bytes.
	maxDocumentMarks = 2_000_000
	maxMarks         = 10_000_000
	// documentMarks is what a document counts for beyond its own marks.
	documentMarks = 50
	// maxAliased bounds what all aliases stand for, at valueSize bytes for a value and then its text.
	maxAliased = 8 << 20
	valueSize  = 32
	// maxBuilt bounds the objects and folders in one Kustomize build, whose time grows with the square of their number.
	maxBuilt = 3_000
	// maxMistakes is how many bad documents are listed.
	maxMistakes = 100
)

// errLimit marks input that is too large to go on with.
var errLimit = errors.New("too large")

// budget is what the input has used of its limits.
type budget struct{ marks, aliased int }

func (b *budget) spendMarks(text string) error {
	marks := 0
	for i := range len(text) {
		switch text[i] {
		case ',', ':', '-', '?', '[', '{':
			marks++
		}
	}
	// A document that is too large does not count against the total, so the others can still be read.
	if marks > maxDocumentMarks {
		return fmt.Errorf("too large: a document may hold about %d million values; split it with ---", maxDocumentMarks/1_000_000)
	}
	if b.marks += marks + documentMarks; b.marks > maxMarks {
		return fmt.Errorf("%w: the input may hold about %d million values; pass less at a time", errLimit, maxMarks/1_000_000)
	}
	return nil
}

// spendText counts against the limits a text that Kustomize may parse as YAML.
func (b *budget) spendText(text string) error {
	var parsed []string
	for d := range split("", text) {
		if err := b.spendMarks(d.text); err != nil {
			return err
		}
		// A JSON patch may start on the line of its ---, which is no separator to kubectl.
		if d.badEnd && parsed == nil {
			d.text = text
		}
		parsed = append(parsed, d.text)
	}
	for _, text := range parsed {
		var tree yaml.Node
		if strings.Contains(text, "*") && yaml.Unmarshal([]byte(text), &tree) == nil {
			if err := b.spendAliases(&tree); err != nil {
				return err
			}
		}
	}
	return nil
}

// spendAliases counts what each alias would expand to, without expanding it.
func (b *budget) spendAliases(root *yaml.Node) error {
	sizes := map[*yaml.Node]int{}
	var size func(*yaml.Node) int
	size = func(node *yaml.Node) int {
		if node.Kind == yaml.AliasNode {
			b.aliased = min(b.aliased+sizes[node.Alias], maxAliased+1)
			return sizes[node.Alias]
		}
		if node.Anchor != "" {
			sizes[node] = maxAliased + 1 // An alias inside its own anchor never ends.
		}
		total := valueSize + len(node.Value)
		for _, child := range node.Content {
			total = min(total+size(child), maxAliased+1)
		}
		if node.Anchor != "" {
			sizes[node] = total
		}
		return total
	}
	if size(root); b.aliased > maxAliased {
		return fmt.Errorf("%w: the input's aliases may stand for %d MiB in all; write the values out", errLimit, maxAliased>>20)
	}
	return nil
}
