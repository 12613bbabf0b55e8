package input

import (
	"fmt"

	yaml "go.yaml.in/yaml/v3"
)

// repeatedKey finds a key that a mapping has twice, so that its first value would
// be lost. It looks into the mapping's values only if deep is set.
func (d document) repeatedKey(node *yaml.Node, deep bool) error {
	if node.Kind == yaml.MappingNode {
		earlier := map[string]int{}
		for i := 0; i+1 < len(node.Content); i += 2 {
			key := node.Content[i]
			first, repeated := earlier[key.Value]
			if repeated && key.Kind == yaml.ScalarNode && key.Tag != "!!merge" && !sameScalar(node.Content[first+1], node.Content[i+1]) {
				return repetition(key.Value, d.line+key.Line-1, fmt.Sprintf(" from line %d", d.line+node.Content[first].Line-1))
			}
			earlier[key.Value] = i
		}
	}
	if deep || node.Kind == yaml.DocumentNode {
		for _, child := range node.Content {
			if err := d.repeatedKey(child, deep); err != nil {
				return err
			}
		}
	}
	return nil
}

func sameScalar(a, b *yaml.Node) bool {
	return a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode && a.Tag == b.Tag && a.Value == b.Value
}

func repetition(key string, line int, from string) error {
	advice := "merge the two, or remove one"
	if key == "apiVersion" || key == "kind" || key == "metadata" {
		advice = "if another object starts here, put a line with --- before it"
	}
	return fmt.Errorf("line %d: the key %.100q is repeated%s; %s", line, key, from, advice)
}
