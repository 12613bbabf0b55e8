package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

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
func split(text string) (documents []document) {
	var body strings.Builder
	number, first := 0, 0
	flush := func() {
		if body.Len() > 0 {
			documents = append(documents, document{first, body.String()})
			body.Reset()
		}
	}
	for line := range strings.Lines(text) {
		number++
		if isSeparator(line) {
			flush()
			line = line[len("---"):]
		}
		if body.Len() == 0 {
			if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' || strings.HasPrefix(line, "%YAML") {
				continue
			}
			first = number
		}
		body.WriteString(line)
	}
	flush()
	return documents
}

func isSeparator(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) &&
		(len(line) == 3 || strings.ContainsAny(line[3:4], " \t\n"))
}

// decode reads YAML as kubectl does, so that an unquoted yes is a boolean here too.
func (d document) decode() (value any, err error) {
	if values, isJSON, err := d.decodeJSON(); isJSON {
		return values, err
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
func (d document) decodeJSON() (values any, isJSON bool, err error) {
	var all []any
	for decoder := json.NewDecoder(strings.NewReader(d.text)); ; {
		var (
			raw   json.RawMessage
			value any
		)
		switch err := decoder.Decode(&raw); {
		case errors.Is(err, io.EOF) && len(all) == 1:
			return all[0], true, nil
		case errors.Is(err, io.EOF):
			return all, true, nil
		case err == nil && (raw[0] == '{' || raw[0] == '[') && utiljson.Unmarshal(raw, &value) == nil:
			all = append(all, value)
			continue
		}
		// A comment after the last value makes it YAML again.
		read := int(decoder.InputOffset())
		rest := strings.TrimLeft(d.text[read:], " \t\n")
		if len(all) > 0 && len(split(rest)) == 0 {
			return all, true, nil
		}
		line := d.line + strings.Count(d.text[:len(d.text)-len(rest)], "\n")
		return nil, len(all) > 0, fmt.Errorf("line %d: what follows the JSON value above is not JSON", line)
	}
}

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
	}
	if strings.Contains(d.text, "{{") {
		cause += "; if this is a template, pass the output of helm template"
	}
	if strings.ContainsRune(d.text, '\u00a0') {
		cause += "; the document has a no-break space, which YAML does not take for a space"
	}
	return fmt.Errorf("line %d: %s", line, cause)
}
