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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// A byte order mark also turns up after a line break, where files were joined.
var lineBreaks = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// toText also takes UTF-16, which is what a redirection writes in Windows PowerShell.
func toText(content []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return lineBreaks.Replace(string(decoded)), err
}

// document is the text between two separators, from its first line of content.
type document struct {
	line int
	text string
	// badEnd says that the text's last line starts as a separator, and goes on.
	badEnd bool
}

// preamble matches the lines before a document's content.
var preamble = regexp.MustCompile(`^(?:(?:%YAML.*|(?:---|\.\.\.)?[ \t]*(?:#.*)?)(?:\n|$))*`)

// split cuts a file up as kubectl does. That comes before parsing, so that one bad document hides no other.
func split(text string) iter.Seq[document] {
	return func(yield func(document) bool) {
		unread := strings.NewReader(text)
		buffer := bufio.NewReader(unread)
		documents := utilyaml.NewYAMLReader(buffer)
		for start, line := 0, 1; start < len(text); {
			content, err := documents.Read()
			end := len(text) - unread.Len() - buffer.Buffered()
			d := document{text: string(content), badEnd: err != nil}
			if d.badEnd {
				d.text = text[start:end]
			}
			skipped := preamble.FindString(d.text)
			d.line, d.text = line+strings.Count(skipped, "\n"), d.text[len(skipped):]
			if d.text != "" && !yield(d) {
				return
			}
			start, line = end, line+strings.Count(text[start:end], "\n")
		}
	}
}

// decode reads YAML as kubectl does, so that an unquoted yes is a boolean here too.
// Unlike kubectl, it refuses a repeated key if that may hide something of ours.
//
// kubectl's decoder of YAML or JSON would not do here: it drops what follows a
// document's first value, and turns to YAML midway, where no limit on aliases can be kept.
func (d document) decode(limits *budget) (value any, err error) {
	if d.badEnd {
		return nil, fmt.Errorf("line %d: only a comment may follow --- on its line", d.lineAt(len(d.text)-1))
	}
	if err := limits.spendMarks(d.text); err != nil {
		return nil, fmt.Errorf("line %d: %w", d.line, err)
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
		return nil, fmt.Errorf("line %d: more follows the value that starts here; put a line with --- between values that are not JSON", d.line)
	}
	if err := limits.spendAliases(&tree); err != nil {
		return nil, fmt.Errorf("line %d: %w", d.line, err)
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

func (d document) lineAt(offset int) int { return d.line + strings.Count(d.text[:offset], "\n") }

// syntaxError matches the errors of the YAML scanner and parser, whose text is
// fixed. The library's other errors quote the input.
var syntaxError = regexp.MustCompile(`^(?:error converting YAML to JSON: )?yaml: (?:line (\d+): )?` +
	`((?:did not find|could not find|found|mapping|block|control characters|exceeded) .*)$`)

func (d document) explain(err error) error {
	line, cause := d.line, "this is not YAML that can be turned into JSON"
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
