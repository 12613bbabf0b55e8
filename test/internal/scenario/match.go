package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// match returns nil if a value fits a pattern. The path names the value in errors.
func (v variables) match(pattern *yaml.Node, value any, path string) error {
	if pattern.Kind == yaml.AliasNode {
		return v.match(pattern.Alias, value, path)
	}
	if !strings.HasPrefix(pattern.Tag, "!!") {
		return v.matchTagged(pattern, value, path)
	}
	switch pattern.Kind {
	case yaml.MappingNode:
		return v.matchFields(pattern, value, path)
	case yaml.SequenceNode:
		return v.matchItems(pattern, value, path)
	default:
		return v.matchScalar(pattern, value, path)
	}
}

func (v variables) matchScalar(pattern *yaml.Node, value any, path string) error {
	want, err := v.scalar(pattern)
	switch {
	case err != nil:
		return err
	case want == nil && isEmpty(value):
		return nil
	case want == nil:
		return mismatch(path, value, "nothing")
	case value != nil && (show(value) == show(want) || value == any(pattern.Value)):
		return nil
	default:
		return mismatch(path, value, show(want))
	}
}

func (v variables) matchFields(pattern *yaml.Node, value any, path string) error {
	fields, isObject := asFields(value)
	// Fields that must be absent are, if what would hold them is.
	if !isObject && (value != nil || len(pattern.Content) == 0) {
		return mismatch(path, value, "a mapping")
	}
	for i := 0; i < len(pattern.Content); i += 2 {
		key, err := v.expand(pattern.Content[i].Value)
		if err == nil {
			err = v.match(pattern.Content[i+1], fields[key], path+"."+key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v variables) matchItems(pattern *yaml.Node, value any, path string) error {
	items, isList := asItems(value)
	if !isList || len(items) != len(pattern.Content) {
		return mismatch(path, value, fmt.Sprintf("a list of %d", len(pattern.Content)))
	}
	for i, item := range items {
		if err := v.match(pattern.Content[i], item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

func (v variables) matchTagged(pattern *yaml.Node, value any, path string) error {
	inner := *pattern
	inner.Tag, inner.Style = "", inner.Style&^yaml.TaggedStyle
	inner.Tag = inner.ShortTag()

	var holds bool
	var err error
	switch pattern.Tag {
	case "!capture":
		if holds = value != nil; holds {
			v[inner.Value] = value
		}
	case "!not":
		holds, err = v.fits(&inner, value)
		holds = !holds
	case "!contains":
		holds, err = v.contains(&inner, value, slices.Min)
	case "!lacks":
		holds, err = v.contains(&inner, value, slices.Max)
		holds = !holds
	case "!only":
		if err := v.match(&inner, value, path); err != nil {
			return err
		}
		holds = length(value) == len(inner.Content)/2
	case "!regexp":
		holds, err = v.matchesRegexp(inner.Value, value)
	case "!len", "!min", "!max":
		holds, err = v.compare(pattern.Tag, &inner, value)
	default:
		err = mistakef("unknown tag %s", pattern.Tag)
	}
	if err == nil && !holds {
		text, _ := yaml.Marshal(pattern) // It was parsed from YAML.
		return mismatch(path, value, strings.TrimSpace(string(text)))
	}
	return err
}

// fits is match for callers that need no explanation.
func (v variables) fits(pattern *yaml.Node, value any) (bool, error) {
	err := v.match(pattern, value, "")
	if isMistake(err) {
		return false, err
	}
	return err == nil, nil
}

// contains counts how often each wanted part occurs, and asks whether the
// least or the most frequent one does at all.
func (v variables) contains(pattern *yaml.Node, value any, pick func([]int) int) (bool, error) {
	parts := []*yaml.Node{pattern}
	if pattern.Kind == yaml.SequenceNode && len(pattern.Content) > 0 {
		parts = pattern.Content
	}
	counts := make([]int, len(parts))
	for i, part := range parts {
		var err error
		if counts[i], err = v.count(part, value); err != nil {
			return false, err
		}
	}
	return pick(counts) > 0, nil
}

// count counts a part among the items of a list, the keys of a mapping, or in text.
func (v variables) count(part *yaml.Node, value any) (count int, err error) {
	if text, isText := value.(string); isText && part.Kind == yaml.ScalarNode {
		want, err := v.expand(part.Value)
		return strings.Count(text, want), err
	}
	items, _ := asItems(value)
	if fields, isObject := value.(object); isObject {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			items = append(items, key)
		}
	}
	for _, item := range items {
		fits, err := v.fits(part, item)
		if err != nil {
			return 0, err
		}
		if fits {
			count++
		}
	}
	return count, nil
}

func (v variables) matchesRegexp(source string, value any) (bool, error) {
	source, err := v.expand(source)
	if err != nil {
		return false, err
	}
	expression, err := regexp.Compile(source)
	if err != nil {
		return false, mistake{err}
	}
	return value != nil && expression.MatchString(show(value)), nil
}

func (v variables) compare(tag string, pattern *yaml.Node, value any) (bool, error) {
	text, err := v.expand(pattern.Value)
	if err != nil {
		return false, err
	}
	want, err := strconv.Atoi(text)
	if err != nil {
		return false, mistakef("%s takes a whole number, not %q", tag, text)
	}
	if tag == "!len" {
		return length(value) == want, nil
	}
	got, err := strconv.Atoi(show(value))
	return err == nil && (tag == "!min" && got >= want || tag == "!max" && got <= want), nil
}

func length(value any) int {
	if items, isList := asItems(value); isList {
		return len(items)
	}
	if fields, isObject := asFields(value); isObject {
		return len(fields)
	}
	return len(show(value))
}

func isEmpty(value any) bool {
	switch value.(type) {
	case nil, []any, object:
		return length(value) == 0
	default:
		return false
	}
}

// asItems also takes text that holds a JSON list, and nothing for an empty list.
func asItems(value any) ([]any, bool) {
	items, isList := parsed(value).([]any)
	return items, isList || value == nil
}

// asFields also takes text that holds a JSON object, and a list of named items.
func asFields(value any) (object, bool) {
	value = parsed(value)
	items, isList := value.([]any)
	if !isList {
		fields, isObject := value.(object)
		return fields, isObject
	}
	fields := object{}
	for _, item := range items {
		name, isText := cmp.Or(field(item, "metadata", "name"), field(item, "name"), field(item, "type")).(string)
		if !isText {
			return nil, false
		}
		fields[name] = item
	}
	return fields, true
}

func parsed(value any) any {
	var inside any
	if text, isText := value.(string); isText && utiljson.Unmarshal([]byte(text), &inside) == nil {
		return inside
	}
	return value
}

func mismatch(path string, value any, want string) error {
	got := "absent"
	if value != nil {
		got = fmt.Sprintf("%.1500s", marshal(value))
	}
	return fmt.Errorf("%s is %s, want %s", path, got, want)
}
