package render_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// ingressIn returns an Ingress with some paths of 1,000 bytes. Its hostname is its namespace and its name.
func ingressIn(namespace, name string, paths int) string {
	rules := ""
	for i := range paths {
		rules += fmt.Sprintf("{path: /%03d%s, pathType: Prefix, backend: {service: {name: app, port: {number: 80}}}},",
			i, strings.Repeat("x", 996))
	}
	if paths > 0 {
		rules = "rules: [{http: {paths: [" + rules + "]}}], "
	}
	return edit(ingress, "{name: app, a", "{namespace: "+namespace+", name: "+name+", a", "[app]", "["+namespace+"-"+name+"]",
		"tls:", rules+"tls:")
}

func TestPastALimitExactlyTheLastAreRefused(t *testing.T) {
	series := func(namespace string, count, paths int) (documents []string) {
		for i := range count {
			documents = append(documents, ingressIn(namespace, fmt.Sprintf("n%02d", i), paths))
		}
		return append(documents, edit(backend, "name: app", "name: app, namespace: "+namespace))
	}
	refused := func(namespace string, from, to int, reason string) (lines []string) {
		for i := from; i < to; i++ {
			lines = append(lines, fmt.Sprintf("Ingress %s/n%02d %s", namespace, i, reason))
		}
		return lines
	}
	for name, test := range map[string]struct {
		maxClaims int
		documents []string
		names     int
		want      []string
	}{
		"claims, of which a route is one": {
			4, append(series("a", 12, 0), egressGroup, edit(egress, "name: nas", "name: first, namespace: a")),
			3, refused("a", 3, 12, "TooManyClaims"),
		},
		"a namespace's config, in which a small one still fits": {
			20, append(series("a", 9, 10), ingressIn("a", "small", 0)), 4, refused("a", 3, 9, "ClaimTooLarge"),
		},
		"a group's config": {
			2000, slices.Concat(series("a", 8, 25), series("b", 8, 25), series("c", 8, 25)),
			19, refused("c", 3, 8, "ProxyGroupFull"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			chosen := settings.Default()
			chosen.MaxClaimsPerNamespace = test.maxClaims
			result := renderObjects(t, parse(t, append(test.documents, group)...), chosen)
			var got []string
			for _, problem := range result.Problems {
				if problem.Severity == render.Error {
					got = append(got, problem.Object+" "+problem.Reason)
				}
			}
			if diff := cmp.Diff(test.want, got); diff != "" || len(result.Tailnet.Services) != test.names {
				t.Errorf("%d names are served, and %d should be:\n%s", len(result.Tailnet.Services), test.names, diff)
			}
		})
	}
}
