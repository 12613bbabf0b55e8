package router

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

func TestTheFirstRuleThatMatchesServes(t *testing.T) {
	f := start(t)
	rule := func(name, hostname string, match routing.Match) routing.Rule {
		return routing.Rule{Hostname: hostname, Match: match, Backends: []routing.Backend{f.echo(name)}}
	}
	c := f.client(f.serve(
		rule("host", "one.example.com", routing.Match{Path: "/"}),
		rule("wildcard", "*.example.com", routing.Match{Path: "/w"}),
		rule("exact", "", routing.Match{Path: "/a", Exact: true}),
		rule("exact slash", "", routing.Match{Path: "/b/", Exact: true}),
		rule("root", "", routing.Match{Path: "/", Exact: true}),
		rule("headers", "", routing.Match{Path: "/a", Headers: []routing.Pair{{Name: "version", Value: "2"}, {Name: "Color", Value: "r,g"}}}),
		rule("query", "", routing.Match{Path: "/a", Query: []routing.Pair{{Name: "q", Value: "x y"}}}),
		rule("delete", "", routing.Match{Path: "/a", Method: http.MethodDelete}),
		rule("prefix", "", routing.Match{Path: "/a/"}),
		rule("shadowed", "", routing.Match{Path: "/a/longer"}),
		rule("escaped", "", routing.Match{Path: "/caf%C3%A9"}),
		rule("suffix", "", routing.Match{PathSuffix: "/Method"}),
	), alice)
	for target, want := range map[string]string{
		"one.example.com/w": "host", "ONE.example.com.:1234/x": "host",
		"two.example.com/w": "wildcard", "x.y.example.com/w": "wildcard", "example.com/w": "404", "badexample.com/w": "404",
		"two.example.com/a": "exact", "[fd7a::1]:80/a": "exact", "h/a/": "prefix", "h/A": "404", "h/ab": "404",
		"h/b/": "exact slash", "h/b": "404", "h/b/c": "404", "h/": "root",
		"h/a/x?q=x+y&q=z": "query", "h/a/x?q=z&q=x+y": "prefix", "h/a/x?Q=x+y": "prefix", "h/a/longer": "prefix",
		"h//a//x": "prefix", "h/%61/x": "prefix", "h/a%2Fx": "prefix", "h/café/x": "escaped",
		"h/any.Service/Method": "suffix", "h/any.Service/NoMethod": "404", "h/a/..x/.y": "prefix",
		"h/a/../b/": "400", "h/a/./x": "400", "h/a/%2e%2E/x": "400", "h/a%2F..%2Fx": "400", "h/a/..;/x": "400", "h/a/..%5Cx": "400",
	} {
		c.expect(want, target)
	}
	c.expect("headers", "h/a/x", "Version", "2", "Color", "r", "Color", "g")
	c.expect("prefix", "h/a/x", "Version", "2", "Color", "r")
	if got := c.do(c.request(http.MethodDelete, "h/a/x", nil)); got.String() != "delete" {
		t.Errorf("DELETE got %s", got)
	}
}

func TestAListenerKeepsItsRequests(t *testing.T) {
	f := start(t)
	p := f.port("svc:a",
		routing.Listener{Hostname: "abc.foo.example.com", Rules: []routing.Rule{to("/abc", f.echo("abc"))}},
		routing.Listener{Hostname: "*.foo.example.com", Rules: []routing.Rule{to("/foo", f.echo("foo"))}},
		routing.Listener{Rules: []routing.Rule{to("/", f.echo("any"))}})
	f.load(nil, p)
	c := f.client(p, alice)
	for target, want := range map[string]string{
		"abc.foo.example.com/abc": "abc", "abc.foo.example.com/foo": "404", "x.foo.example.com/foo": "foo", "x.foo.example.com/": "404",
		"foo.example.com/foo": "any",
	} {
		c.expect(want, target)
	}
}

// A search costs a lookup for each branch on its way, so no node may get a branch for each rule.
func TestAThousandRulesAddNoBranches(t *testing.T) {
	var x index
	for i := range 1000 {
		text := fmt.Sprint(i)
		pairs := []routing.Pair{{Name: "Env", Value: "test"}, {Name: "Tenant", Value: text}}
		x.add(ruleConditions(&[]routing.Rule{
			{Hostname: text + ".example.com"},
			{Hostname: "*." + text + ".example.com"},
			{Match: routing.Match{Path: "/api/" + text}},
			{Match: routing.Match{Headers: pairs}},
			{Match: routing.Match{Query: pairs}},
		}[i%5]), i)
	}
	var widest func(*index) int
	widest = func(x *index) int {
		most := len(x.branches)
		for _, b := range x.branches {
			for _, next := range b.byValue {
				most = max(most, widest(next))
			}
		}
		return most
	}
	if got := widest(&x); got != 5 {
		t.Errorf("a node has %d branches, want one for each of the 5 kinds of rule", got)
	}
	request := httptest.NewRequest(http.MethodGet, "/api/997?Env=test&Tenant=504", nil)
	if got, _ := x.first(&subject{hostname: "x.996.example.com", segments: splitPath(request.URL.Path), request: request}); got != 504 {
		t.Errorf("found rule %d, want 504", got)
	}
}
