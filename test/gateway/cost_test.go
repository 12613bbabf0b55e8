package gateway

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
)

const routeTemplate = `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: r%04d},
  spec: {parentRefs: [{name: wiki}], hostnames: [%s], rules: [{matches: [%s], backendRefs: [{name: wiki, port: 80}]}]}}`

func (c cluster) served() string {
	return string(c.Server().Get(c.key(kinds.VIPService, "wiki")).JSON())
}

func TestOneMoreOfAThousandRoutesWakesNoOther(t *testing.T) {
	c := newCluster(t)
	c.apply(strings.Replace(example(t), "protocol: HTTPS}", "protocol: HTTPS}\n    - {name: http, port: 80, protocol: HTTP}", 1))
	routes := make([]string, 1001)
	for i := range routes {
		routes[i] = fmt.Sprintf(routeTemplate, i, fmt.Sprintf("app-%d.corp.example.com", i), "{path: {value: /}}")
	}
	c.apply(strings.Join(routes[:1000], "\n---\n"))

	clear(c.syncs)
	c.apply(routes[1000])
	if rules := strings.Count(c.served(), ".corp.example.com"); rules != 2*len(routes) {
		t.Errorf("%d rules are served, want %d", rules, 2*len(routes))
	}
	if t.Log(c.syncs); c.syncs["httproute"] > 3 || c.syncs["gateway"] > 4 {
		t.Errorf("one new route took these syncs: %v", c.syncs)
	}
}

func TestARouteThatDoesNotFitHarmsOnlyItself(t *testing.T) {
	c := newCluster(t)
	route := func(i, hostnames int) string {
		var names, matches []string
		for j := range hostnames {
			names = append(names, fmt.Sprintf("h%d.r%d.example.com", j, i))
		}
		for j := range 64 {
			matches = append(matches, fmt.Sprintf("{path: {value: /%d}}", j))
		}
		return fmt.Sprintf(routeTemplate, i, strings.Join(names, ","), strings.Join(matches, ","))
	}
	statusOf := func(name string) string {
		return fmt.Sprint(c.Server().Get(c.key(kinds.HTTPRoute, name)).Field("status"))
	}
	c.apply(route(0, 16))
	expectText(t, statusOf("r0000"), "ClaimTooLarge", "that a route may have")
	for i := 1; i <= 7; i++ {
		c.apply(route(i, 8))
	}
	expectText(t, statusOf("r0007"), "ClaimTooLarge", "older routes have used up")
	served := c.served()
	if !strings.Contains(served, "h7.r4.example.com") || strings.Contains(served, ".r0.") || strings.Contains(served, ".r7.") {
		t.Error("the routes that fit are not the ones that are served")
	}
}
