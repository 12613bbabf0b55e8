package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// lineBreaks turns each line break of YAML into "\n". Where files were joined, a byte order mark may follow one.
var lineBreaks = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// document is the text between two separators, from its first line of content.
type document struct {
	Source
	text string
	// badEnd says that the last line starts with --- and has more than a comment after it.
	badEnd bool
}

// preamble matches the lines before a document's content.
var preamble = regexp.MustCompile(`^(?:(?:%YAML.*|(?:---|\.\.\.)?[ \t]*(?:#.*)?)(?:\n|$))*`)

// split cuts a file up as kubectl does. That comes before parsing, so that one bad document hides no other.
func split(file, text string) iter.Seq[document] {
	text = lineBreaks.Replace(text)
	return func(yield func(document) bool) {
		unread := strings.NewReader(text)
		buffer := bufio.NewReader(unread)
		documents := utilyaml.NewYAMLReader(buffer)
		for start, line, number := 0, 1, 1; start < len(text); {
			content, err := documents.Read()
			end := len(text) - unread.Len() - buffer.Buffered()
			d := document{text: string(content), badEnd: err != nil}
			if d.badEnd {
				d.text = text[start:end]
			}
			skipped := preamble.FindString(d.text)
			d.Source, d.text = Source{file, number, line + strings.Count(skipped, "\n")}, d.text[len(skipped):]
			if d.text != "" {
				if number++; !yield(d) {
					return
				}
			}
			start, line = end, line+strings.Count(text[start:end], "\n")
		}
	}
}

// decode reads YAML as kubectl does, so that an unquoted yes is a boolean here too.
// Unlike kubectl, it refuses a repeated key if that may hide something of ours.
//
// kubectl's decoder of YAML or JSON would not do here. It silently drops the second of two JSON arrays in a row
// and the first of two repeated keys, tells no object's line, and expands aliases before they can be counted.
func (d document) decode(limits *budget) (value any, err error) {
	if d.badEnd {
		return nil, fmt.Errorf("line %d: only a comment may follow --- on its line", d.lineAt(len(d.text)-1))
	}
	if err := limits.spendMarks(d.text); err != nil {
		return nil, fmt.Errorf("line %d: %w", d.Line, err)
	}
	strict := hasOurKind(d.text)
	if values, isJSON, err := d.decodeJSON(strict); isJSON {
		return values, err
	}

	// The syntax tree has the aliases and repeated keys that decoding does away with.
	var tree yamlv3.Node
	parser := yamlv3.NewDecoder(strings.NewReader(d.text))
	if err := parser.Decode(&tree); err != nil {
		return nil, d.explain(err)
	}
	if err := parser.Decode(&yamlv3.Node{}); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("line %d: more follows the value that starts here; put a line with --- between values that are not JSON",
			d.Line)
	}
	if err := limits.spendAliases(&tree); err != nil {
		return nil, fmt.Errorf("line %d: %w", d.Line, err)
	}
	if err := d.repeatedKey(&tree, strict); err != nil {
		return nil, err
	}
	if err := utilyaml.Unmarshal([]byte(d.text), &value); err != nil {
		return nil, d.explain(err)
	}
	return value, nil
}

// decodeJSON takes a document that is all JSON objects and arrays. There may be several in a row, as jq prints them.
func (d document) decodeJSON(strict bool) (values any, isJSON bool, err error) {
	var all []any
	decoder := jsontext.NewDecoder(strings.NewReader(d.text), jsontext.AllowDuplicateNames(!strict), jsontext.AllowInvalidUTF8(true))
	for {
		var value any
		raw, err := decoder.ReadValue()
		switch syntax, _ := errors.AsType[*jsontext.SyntacticError](err); {
		case errors.Is(err, io.EOF) && len(all) == 1:
			return all[0], true, nil
		case errors.Is(err, io.EOF):
			return all, true, nil
		case syntax != nil && errors.Is(err, jsontext.ErrDuplicateName):
			return nil, true, repetition(syntax.JSONPointer.LastToken(), d.lineAt(int(syntax.ByteOffset)), "")
		case err != nil, raw[0] != '{' && raw[0] != '[', utiljson.Unmarshal(raw, &value) != nil:
			return nil, false, nil
		}
		all = append(all, value)
	}
}

func (d document) lineAt(offset int) int { return d.Line + strings.Count(d.text[:offset], "\n") }

// syntaxError matches the errors of the YAML scanner and parser, whose text is
// fixed. The library's other errors quote the input.
var syntaxError = regexp.MustCompile(`^(?:error converting YAML to JSON: )?yaml: (?:line (\d+): )?` +
	`((?:did not find|could not find|found|mapping|block|control characters|exceeded) .*)$`)

func (d document) explain(err error) error {
	line, cause := d.Line, "this is not YAML that can be turned into JSON"
	if match := syntaxError.FindStringSubmatch(err.Error()); match != nil {
		offset, _ := strconv.Atoi(match[1])
		line, cause = line+max(offset-1, 0), match[2]
	} else if strings.Contains(err.Error(), "unknown anchor") {
		cause = "an alias has no anchor; quote a value that starts with *"
	} else if strings.Contains(err.Error(), "excessive aliasing") {
		cause = "nearly all of the document comes from aliases, which kubectl refuses too"
	}
	if strings.Contains(d.text, "{{") {
		cause += "; if this is a template, pass the output of helm template"
	}
	if strings.ContainsRune(d.text, '\u00a0') {
		cause += "; the document has a no-break space, which YAML does not take for a space"
	}
	return fmt.Errorf("line %d: %s", line, cause)
}

// repeatedKey finds a key that a mapping has twice, so that its first value would
// be lost. It looks into the mapping's values only if deep is set.
func (d document) repeatedKey(node *yamlv3.Node, deep bool) error {
	if node.Kind == yamlv3.MappingNode {
		earlier := map[string]int{}
		for i := 0; i+1 < len(node.Content); i += 2 {
			key := node.Content[i]
			first, repeated := earlier[key.Value]
			if repeated && key.Kind == yamlv3.ScalarNode && key.Tag != "!!merge" && !sameScalar(node.Content[first+1], node.Content[i+1]) {
				return repetition(key.Value, d.Line+key.Line-1, fmt.Sprintf(" from line %d", d.Line+node.Content[first].Line-1))
			}
			earlier[key.Value] = i
		}
	}
	if deep || node.Kind == yamlv3.DocumentNode {
		for _, child := range node.Content {
			if err := d.repeatedKey(child, deep); err != nil {
				return err
			}
		}
	}
	return nil
}

func sameScalar(a, b *yamlv3.Node) bool {
	return a.Kind == yamlv3.ScalarNode && b.Kind == yamlv3.ScalarNode && a.Tag == b.Tag && a.Value == b.Value
}

func repetition(key string, line int, from string) error {
	advice := "merge the two, or remove one"
	if key == "apiVersion" || key == "kind" || key == "metadata" {
		advice = "if another object starts here, put a line with --- before it"
	}
	return fmt.Errorf("line %d: the key %.100q is repeated%s; %s", line, key, from, advice)
}

// objects returns the objects in the document's value.
func (d document) objects(value any) (objects []Object, _ error) {
	found, err := flatten(value)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", d.Line, err)
	}
	for _, fields := range found {
		objects = append(objects, Object{Unstructured: unstructured.Unstructured{Object: fields}, Source: d.Source})
	}
	return objects, nil
}

// flatten returns the objects in a value, which may be one, a List or an array.
func flatten(value any) ([]map[string]any, error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case []any:
		return flattenItems(value)
	case map[string]any:
		return flattenObject(value)
	default:
		return nil, errors.New("want a Kubernetes object, found plain text")
	}
}

func flattenItems(items []any) (objects []map[string]any, _ error) {
	for i, item := range items {
		switch item.(type) {
		case []any, map[string]any:
			found, err := flatten(item)
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
			objects = append(objects, found...)
		}
	}
	return objects, nil
}

func flattenObject(fields map[string]any) ([]map[string]any, error) {
	apiVersion, _ := fields["apiVersion"].(string)
	kind, _ := fields["kind"].(string)
	items, hasItems := fields["items"].([]any)
	switch {
	case strings.HasSuffix(kind, "List") && hasItems:
		inherit(items, apiVersion, strings.TrimSuffix(kind, "List"))
		return flattenItems(items)
	case apiVersion != "" && kind != "":
		return []map[string]any{fields}, nil
	case fields["metadata"] == nil:
		return nil, nil
	case kind == "":
		return nil, errors.New("the object has no kind")
	default:
		return nil, errors.New("the object has no apiVersion")
	}
}

// inherit completes the items of a typed list, which the API server sends without a kind.
func inherit(items []any, apiVersion, kind string) {
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok && fields["kind"] == nil && kind != "" {
			fields["apiVersion"], fields["kind"] = apiVersion, kind
		}
	}
}
