package input_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
)

const (
	first      = "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n"
	second     = "apiVersion: v1\nkind: Service\nmetadata:\n  name: b\n"
	firstJSON  = `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}}`
	secondJSON = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"Service\",\n\t\"metadata\": {\"name\": \"b\"}\n}"
	both       = first + "---\n" + second
	marker     = "MARKER"
)

func utf16(order unicode.Endianness) string {
	text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(both)
	return text
}

var spellings = map[string]string{
	"documents":         both,
	"CRLF":              strings.ReplaceAll(both, "\n", "\r\n"),
	"CR":                strings.ReplaceAll(both, "\n", "\r"),
	"byte order marks":  "\ufeff" + first + "\ufeff---\n" + second,
	"UTF-16LE":          utf16(unicode.LittleEndian),
	"UTF-16BE":          utf16(unicode.BigEndian),
	"no final newline":  strings.TrimSpace(both),
	"empty documents":   "---\n# nothing\n---\n\n" + first + "--- # next\n---\nnull\n---  \n" + second + "...\n---",
	"directive":         "%YAML 1.1\n---\n" + both,
	"values of a chart": "replicas: 2\n---\napiVersion: v2\nname: chart\n---\n- op: remove\n---\n" + both,
	"separator in text": first + "data:\n  text: |\n    ---\n    more\n---\n" + second,
	"anchors": "kind: List\nitems:\n- &a {apiVersion: v1, kind: Service, metadata: {name: a}}\n" +
		"- {<<: *a, metadata: {name: b}}",
	"List":        `{"apiVersion": "v1", "kind": "List", "items": [` + firstJSON + "," + secondJSON + "]}",
	"nested List": `{"kind": "List", "items": [` + firstJSON + `, {"kind": "List", "items": [` + secondJSON + "]}]}",
	"typed List": `{"apiVersion": "v1", "kind": "ServiceList", ` +
		`"items": [{"metadata": {"name": "a"}}, {"metadata": {"name": "b"}}]}`,
	"array":                         "[" + firstJSON + "," + secondJSON + "]",
	"JSON stream":                   firstJSON + "\n" + secondJSON + "\n",
	"arrays in a row":               "[" + firstJSON + "]\n[" + secondJSON + "]",
	"key with the same value twice": first + "  name: a\n---\n" + second,
	"JSON with comments":            "# one\n" + firstJSON + " # two\n---\n" + secondJSON,
}

func describe(read input.Input) (described string) {
	for _, object := range read.Objects {
		described += fmt.Sprintf("%s %s %s;", object.GetAPIVersion(), object.GetKind(), object.GetName())
	}
	return described
}

func TestSpellingsGiveTheSameObjects(t *testing.T) {
	for name, text := range spellings {
		if objects, err := input.Parse("f", []byte(text)); err != nil || describe(objects) != "v1 Service a;v1 Service b;" {
			t.Errorf("%s: got %q, %v", name, describe(objects), err)
		}
	}
}

var mistakes = map[string]string{
	first + "---\n# note\nkind: Secret\n  data: " + marker + "\n": "f: document 2, line 8: mapping values are not allowed",
	"data:\n\tkey: " + marker:                                     "f: document 1, line 2: found character that cannot start any token",
	"data: {{ " + marker + " }}":                                  "pass the output of helm template",
	"a:\u00a0b\nc: d":                                             "has a no-break space",
	"data: *" + marker:                                            "line 1: an alias has no anchor",
	"data: !!int " + marker:                                       "line 1: this is not YAML",
	"~: " + marker:                                                "line 1: this is not YAML",
	marker:                                                        "line 1: want a Kubernetes object",
	"kind: Secret\nmetadata: {name: " + marker + "}":              "line 1: the object has no apiVersion",
	"kind: List\nitems: [{}, {metadata: {}}]":                     "line 1: item 2: the object has no kind",
	firstJSON + "\n{\"" + marker + "\": }":                        "line 1: more follows the value that starts here",
	"{kind: Secret}\n{kind: " + marker + "}":                      "line 1: more follows the value that starts here",
	first + "...\n" + second:                                      "line 1: more follows the value that starts here",
	first + "--- " + marker + "\n" + second:                       "line 5: only a comment may follow --- on its line",
	"---\n\n--- # none\n---\n# note\n" + first + "---\n---\n\n" + marker: "f: document 2, line 13: want a Kubernetes object",
	"a: [\n---\n" + first + "---\nb: [":                                  "f: document 3",
	first + second: `line 7: the key "metadata" is repeated from line 3; ` +
		`if another object starts here, put a line with --- before it`,
	"# note\n" + first + "  annotations: {a: " + marker + "}\n  'annotations': {b: c}": `line 7: the key "annotations" ` +
		`is repeated from line 6; merge the two`,
	"kind: Deployment\napiVersion: apps/v1\nkind: Job":                               `line 3: the key "kind" is repeated`,
	`{"kind": "Service", "metadata": {"name": "` + marker + "\",\n\"name\": \"b\"}}": `line 2: the key "name" is repeated`,
	strings.Repeat("[", 20000):                                                       "exceeded max depth",
}

func TestErrorsSayWhereAndQuoteNothing(t *testing.T) {
	for text, want := range mistakes {
		if _, err := input.Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), marker) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

// Charts repeat labels, and kubectl takes the last.
func TestAKeyMayBeRepeatedInsideAnotherKind(t *testing.T) {
	read, err := input.Parse("f", []byte("{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {app: x, app: z}}}"))
	if err != nil || describe(read) != "apps/v1 Deployment a;" {
		t.Errorf("got %q, %v", describe(read), err)
	}
}

func TestReadWalksDirectories(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{"a.YML": first, "sub/b.json": secondJSON, "notes.txt": "[", ".github/ci.yaml": "[",
		"empty/.keep": ""} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	objects, err := input.Read([]string{root, root + "/./a.YML", "-"}, strings.NewReader("\n"+first))
	if err != nil || describe(objects) != "v1 Service a;v1 Service b;v1 Service a;" || objects.Objects[2].Source.String() != "stdin:2" {
		t.Errorf("got %q, %v", describe(objects), err)
	}
	for path, want := range map[string]string{"empty": "there is no Kubernetes object in", "missing": "missing: no such file"} {
		if _, err := input.Read([]string{filepath.Join(root, path)}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

var repeatedKey = regexp.MustCompile(`the key ".*" is repeated`)

func FuzzParse(f *testing.F) {
	for _, text := range spellings {
		f.Add([]byte(text))
	}
	for text := range mistakes {
		f.Add([]byte(text[:min(len(text), 200)]))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		objects, err := input.Parse("f", content)
		if err != nil && (!strings.HasPrefix(err.Error(), "f: document ") ||
			strings.Contains(repeatedKey.ReplaceAllString(err.Error(), ""), marker)) {
			t.Errorf("the error does not say where, or quotes the file: %v", err)
		}
		for _, object := range objects.Objects {
			// Copying panics on a value that JSON does not have.
			if copied := object.DeepCopy(); copied.GetKind() == "" || copied.GetAPIVersion() == "" || object.Source.Line < 1 {
				t.Errorf("incomplete object %v from %v", copied, object.Source)
			}
		}
	})
}
