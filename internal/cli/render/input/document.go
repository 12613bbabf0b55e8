package input

import (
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
	"sigs.k8s.io/yaml"
)

// A byte order mark also turns up after a line break, where files were joined.
var lineBreaks = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// toText also takes UTF-16, which is what a redirection writes in Windows PowerShell.
func toText(content []byte) string {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil {
		decoded = content
	}
	return lineBreaks.Replace(string(decoded))
}

// document is the text between two separators, from its first line of content.
type document struct {
	line int
	text string
}

// split cuts a file up before parsing, so that one bad document hides no other.
func split(text string) iter.Seq[document] {
	return func(yield func(document) bool) {
		// The document so far is text[start:end], unless start is negative.
		start, end, number, first := -1, 0, 0, 0
		for line := range strings.Lines(text) {
			number++
			if isSeparator(line) {
				if start >= 0 && !yield(document{first, text[start:end]}) {
					return
				}
				start, end, line = -1, end+len("---"), line[len("---"):]
			}
			if start < 0 && hasContent(line) {
				start, first = end, number
			}
			end += len(line)
		}
		if start >= 0 {
			yield(document{first, text[start:end]})
		}
	}
}

func hasContent(line string) bool {
	trimmed := strings.TrimSpace(line)
	return trimmed != "" && trimmed[0] != '#' && !strings.HasPrefix(line, "%YAML")
}

func isSeparator(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) &&
		(len(line) == 3 || strings.ContainsAny(line[3:4], " \t\n"))
}

// decode reads YAML as kubectl does, so that an unquoted yes is a boolean here too.
// Unlike kubectl, it refuses a repeated key if that may hide something of ours.
func (d document) decode(limits *budget) (value any, err error) {
	if err := limits.spendMarks(d.text); err != nil {
		return nil, fmt.Errorf("line %d: %w", d.line, err)
	}
	strict := hasOurKind(d.text)
	if values, isJSON, err := d.decodeJSON(strict); isJSON {
		return values, err
	}

	// The syntax tree has the aliases and repeated keys that decoding does away with.
	var tree yamlv3.Node
	if err := yamlv3.Unmarshal([]byte(d.text), &tree); err != nil {
		return nil, d.explain(err)
	}
	if err := limits.spendAliases(&tree); err != nil {
		return nil, fmt.Errorf("line %d: %w", d.line, err)
	}
	if err := d.repeatedKey(&tree, strict); err != nil {
		return nil, err
	}

	encoded, err := yaml.YAMLToJSON([]byte(d.text))
	if err == nil {
		err = utiljson.Unmarshal(encoded, &value)
	}
	if err != nil {
		return nil, d.explain(err)
	}
	return value, nil
}

// decodeJSON takes any number of values in a row, as jq and kubectl print them.
// Text that fails in its first value may yet be YAML.
func (d document) decodeJSON(strict bool) (values any, isJSON bool, err error) {
	var all []any
	decoder := jsontext.NewDecoder(strings.NewReader(d.text), jsontext.AllowDuplicateNames(!strict), jsontext.AllowInvalidUTF8(true))
	for {
		var value any
		read := int(decoder.InputOffset())
		raw, err := decoder.ReadValue()
		switch syntax, _ := errors.AsType[*jsontext.SyntacticError](err); {
		case errors.Is(err, io.EOF) && len(all) == 1:
			return all[0], true, nil
		case errors.Is(err, io.EOF):
			return all, true, nil
		case syntax != nil && errors.Is(err, jsontext.ErrDuplicateName):
			return nil, true, repetition(syntax.JSONPointer.LastToken(), d.lineAt(int(syntax.ByteOffset)), "")
		case err == nil && (raw[0] == '{' || raw[0] == '[') && utiljson.Unmarshal(raw, &value) == nil:
			all = append(all, value)
			continue
		}
		// A comment after the last value makes it YAML again.
		rest := strings.TrimLeft(d.text[read:], " \t\n")
		if len(all) > 0 && strings.TrimSpace(withoutComments(rest)) == "" {
			return all, true, nil
		}
		return nil, len(all) > 0, fmt.Errorf("line %d: what follows the JSON value above is not JSON", d.lineAt(len(d.text)-len(rest)))
	}
}

func (d document) lineAt(offset int) int { return d.line + strings.Count(d.text[:offset], "\n") }

// syntaxError matches the errors of the YAML scanner and parser, whose text is
// fixed. The library's other errors quote the input.
var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?((?:did not find|could not find|found|mapping|block|control characters|exceeded) .*)$`)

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
