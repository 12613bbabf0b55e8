package scenario

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// A pattern that fitted everything would let every scenario pass.
func TestPatterns(t *testing.T) {
	for _, test := range []struct{ pattern, fits, differs string }{
		{`{a: 1}`, `{"a":1,"b":2}`, `{"a":2}`},
		{`{a: {}}`, `{"a":{"b":1}}`, `{}`},
		{`{a: {b: null}}`, `{}`, `{"a":{"b":false}}`},
		{`{a: null}`, `{"a":[]}`, `{"a":""}`},
		{`{a: ""}`, `{"a":""}`, `{}`},
		{`{a: {b: 1}}`, `{"a":"{\"b\":1}"}`, `{"a":"b: 1"}`},
		{`{Ready: {status: True}}`, `[{"type":"Ready","status":"True"}]`, `[{"type":"Ready","status":"False"}]`},
		{`[tcp:443, b]`, `["tcp:443","b"]`, `["b","tcp:443"]`},
		{`[a]`, `["a"]`, `["a","b"]`},
		{`[]`, `null`, `[1]`},
		{`!not null`, `0`, `null`},
		{`!not $known`, `[2]`, `[1]`},
		{`!only {a: 1}`, `{"a":1}`, `{"a":1,"b":1}`},
		{`!contains [a, b]`, `["b","c","a"]`, `["a"]`},
		{`!contains {a: 1}`, `[{"a":2},{"a":1}]`, `[{"a":2}]`},
		{`!contains ell`, `"hello"`, `"help"`},
		{`!contains a`, `{"a":1}`, `{"b":"a"}`},
		{`!lacks [a, b]`, `["c"]`, `["b"]`},
		{`!regexp ^a+$`, `"aa"`, `"ab"`},
		{`!len 2`, `{"a":1,"b":2}`, `[1]`},
		{`!min 2`, `2`, `1`},
		{`!max 2`, `2`, `null`},
		{`!capture x`, `1`, `null`},
		{`"$$known"`, `"$known"`, `[1]`},
	} {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(test.pattern), &document); err != nil {
			t.Fatal(err)
		}
		values := variables{"known": []any{int64(1)}}
		if err := values.match(document.Content[0], parsed(test.fits), "it"); err != nil {
			t.Errorf("%s does not fit %s: %v", test.pattern, test.fits, err)
		}
		if err := values.match(document.Content[0], parsed(test.differs), "it"); err == nil || isMistake(err) {
			t.Errorf("%s against %s: got %v, want a mismatch", test.pattern, test.differs, err)
		}
	}
}

func TestBadScenariosFail(t *testing.T) {
	for text, want := range map[string]string{
		"- frobnicate":                                          `:1: unknown command "frobnicate"`,
		"- group a":                                             "expects nothing",
		"- group a --size=3":                                    "unknown option --size=3",
		"- stays\n- core":                                       ":2: unknown command",
		"- expect tailnet":                                      "a body is needed",
		"- expect tailnet:\n  services: null":                   "indented by four spaces",
		"- expect ingress/a:":                                   "unexpected colon",
		"- expect gone ingres/a":                                `unknown kind "ingres"`,
		"- expect service/a":                                    "there is no service/default/a",
		"- expect tailnet: {calls: !not $a}":                    "$a was never captured",
		"- expect tailnet: {calls: !lessThan 1}":                "unknown tag",
		"- expect tailnet: {service: null}":                     `no field "service"`,
		"- backend a\n- expect gone services":                   "service/default/a is still there",
		"- snapshot\n- backend a\n- expect unchanged":           "has changed",
		"- tailnet join a $us\n- expect nothing left":           "svc:a is left",
		"- expect refused x: {kind: Node, metadata: {name: a}}": "accepted it",
	} {
		scenario, err := Parse("bad", []byte(text))
		if err == nil {
			err = RunOffline(t.Context(), scenario)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
