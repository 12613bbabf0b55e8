package hooks_test

import (
	"bytes"
	"encoding/base64"
	"flag"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

var update = flag.Bool("update", false, "rewrite examples/hooks/answers")

// unfolded shows a string that holds a JSON object, as text or in base64, as that object under a key which says so.
func unfolded(value jsontext.Value) jsontext.Value {
	var text string
	if value.Kind() != '"' || json.Unmarshal(value, &text) != nil {
		return value
	}
	form := "(text)"
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		form, text = "(base64)", string(decoded)
	}
	if inner := jsontext.Value(text); inner.Kind() != '{' || !inner.IsValid() {
		return value
	}
	return jsontext.Value(`{"` + form + `":` + text + `}`)
}

// layOut prints valid JSON after a prefix, with each object or array on one line if it fits.
func layOut(indent, prefix string, value jsontext.Value) string {
	const width = 140
	value = unfolded(value)
	opener := value.Kind()
	closer, compound := map[jsontext.Kind]jsontext.Kind{'{': '}', '[': ']'}[opener]
	if !compound {
		return prefix + string(value)
	}
	var members []string
	decoder, inner := jsontext.NewDecoder(bytes.NewReader(value)), indent+"  "
	for _, _ = decoder.ReadToken(); decoder.PeekKind() != closer; {
		key := ""
		if opener == '{' {
			name, _ := decoder.ReadValue()
			key = string(name) + ": "
		}
		member, _ := decoder.ReadValue()
		members = append(members, layOut(inner, key, member))
	}
	prefix += opener.String()
	if line := prefix + strings.Join(members, ", ") + closer.String(); !strings.Contains(line, "\n") && len(indent+line) < width {
		return line
	}
	return prefix + "\n" + inner + strings.Join(members, ",\n"+inner) + "\n" + indent + closer.String()
}

// expectGolden posts an example to the hook that it is named after, and compares the answer with its golden file, which it returns.
func expectGolden(t *testing.T, api *embedded.Tailnet, example string) string {
	t.Helper()
	words := strings.Split(path.Base(example), "-")
	answer, err := callFresh(t, api, strings.Join(words[len(words)-2:], "-"), readExample(t, example))
	if err != nil {
		t.Fatalf("%s: %v", example, err)
	}
	got, file := layOut("", "", answer)+"\n", examples+"answers/"+example+".json"
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(file) // A missing file differs.
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s has another answer; if that is meant, run make answers (-want +got):\n%s", example, diff)
	}
	return got
}

// expectOnly checks that a folder has no request and no answer that goes untested.
func expectOnly(t *testing.T, folder string, tested []string) {
	t.Helper()
	for _, folder := range []string{folder, "answers/" + folder} {
		files, _ := fs.Glob(os.DirFS(examples+folder), "*")
		if diff := cmp.Diff(tested, files); diff != "" {
			t.Errorf("examples/hooks/%s (-want +got):\n%s", folder, diff)
		}
	}
}

func TestEveryHookGivesItsGoldenAnswer(t *testing.T) {
	var tested []string
	for _, name := range shippedHooks(t) {
		expectGolden(t, newTailnet(), "minimal/"+name)
		tested = append(tested, name+".json")
	}
	expectOnly(t, "minimal", tested)
}

// What each step is there to show is spelled out too, so that rewriting the golden files cannot lose it.
func TestTheDrainGivesItsGoldenAnswers(t *testing.T) {
	api := newTailnet()
	expectGolden(t, api, "minimal/vipservice-sync")
	var tested []string
	for _, step := range []struct {
		name       string
		has, lacks []string
		released   bool
	}{
		{"1-ingress-finalize", nil, []string{`"Exposure"`, `"finalized"`}, false},
		{"2-shard-sync", []string{`"phase": "Draining"`, `"registered": true`, `"reserve"`}, []string{`"advertise"`}, false},
		{"3-proxygroup-sync", []string{`"svc:web"`, `"Hostname": "edge-0"`, `"advertised": true`}, []string{"AdvertiseServices"}, false},
		{"4-shard-sync", []string{`"phase": "Draining"`}, nil, false},
		{"5-shard-sync", []string{`"NameList"`}, []string{`"VIPService"`, `"hostname"`}, false},
		{"6-vipservice-finalize", []string{`"finalized": true`}, nil, true},
		{"6b-shard-sync", []string{`"Answer"`}, []string{`"held"`}, true},
		{"7-ingress-finalize", []string{`"finalized": true`}, nil, true},
	} {
		answer := expectGolden(t, api, "drain/"+step.name)
		for _, text := range step.has {
			if !strings.Contains(answer, text) {
				t.Errorf("the answer to %s lacks %s", step.name, text)
			}
		}
		for _, text := range step.lacks {
			if strings.Contains(answer, text) {
				t.Errorf("the answer to %s has %s", step.name, text)
			}
		}
		if _, found := api.Service("svc:web"); found == step.released {
			t.Errorf("after %s, the Tailscale Service exists: %t", step.name, found)
		}
		tested = append(tested, step.name+".json")
	}
	expectOnly(t, "drain", tested)
}
