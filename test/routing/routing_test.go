//go:build linux

package routing

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	"pgregory.net/rapid"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
)

const (
	exact    = networkingv1.PathTypeExact
	prefix   = networkingv1.PathTypePrefix
	specific = networkingv1.PathTypeImplementationSpecific
)

type rule struct {
	Host    string
	Type    networkingv1.PathType
	Path    string
	Backend string
}

// specOf makes a backend called "missing" a Service that does not exist.
func specOf(defaultBackend string, rules ...rule) (spec networkingv1.IngressSpec) {
	backend := func(name string) networkingv1.IngressBackend {
		return networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: name,
			Port: networkingv1.ServiceBackendPort{Name: "http"}}}
	}
	if defaultBackend != "" {
		spec.DefaultBackend = new(backend(defaultBackend))
	}
	for _, r := range rules {
		paths := []networkingv1.HTTPIngressPath{{Path: r.Path, PathType: &r.Type, Backend: backend(r.Backend)}}
		spec.Rules = append(spec.Rules, networkingv1.IngressRule{
			Host: r.Host, IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{Paths: paths}},
		})
	}
	return spec
}

func elements(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
}

// specified returns the backends that the specification allows for a request. A
// Prefix matches element by element, an Exact the very same text. The longest
// match wins, then Exact. It does not decide between equals.
func specified(defaultBackend string, rules []rule, request string) []string {
	best, backends := -1, []string{defaultBackend}
	for _, r := range rules {
		wanted, got := elements(r.Path), elements(request)
		score := 2 * len(wanted)
		switch {
		case r.Host == "other":
			continue
		case r.Type == exact && r.Path == request:
			score++
		case r.Type == exact || len(wanted) > len(got) || !slices.Equal(wanted, got[:len(wanted)]):
			continue
		}
		if score > best {
			best, backends = score, nil
		}
		if score == best {
			backends = append(backends, r.Backend)
		}
	}
	return backends
}

func anyPath(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a", "b", "ab", "A", "é x"}), 0, depth).Draw(t, "elements")
		if len(parts) > 0 && rapid.IntRange(0, 3).Draw(t, "slash") == 0 {
			parts = append(parts, "")
		}
		return "/" + strings.Join(parts, "/")
	})
}

var anyRule = rapid.Custom(func(t *rapid.T) rule {
	return rule{
		Host:    rapid.SampledFrom([]string{"", "", hostname, fqdn, "*.example.ts.net", "other"}).Draw(t, "host"),
		Type:    rapid.SampledFrom([]networkingv1.PathType{exact, prefix}).Draw(t, "type"),
		Path:    anyPath(2).Draw(t, "path"),
		Backend: rapid.SampledFrom([]string{"one", "two", "three", "missing"}).Draw(t, "backend"),
	}
})

// inexpressible reports whether a request is at or under an Exact path that ends in a slash.
func inexpressible(rules []rule, request string) bool {
	return slices.ContainsFunc(rules, func(r rule) bool {
		return r.Type == exact && r.Path != "/" && strings.HasSuffix(r.Path, "/") && strings.HasPrefix(request, r.Path)
	})
}

func TestARequestReachesTheSpecifiedBackendOrGetsAnError(t *testing.T) {
	w := newWorld(t)
	webhooktest.Check(t, func(t *rapid.T) {
		defaultBackend := rapid.SampledFrom([]string{"", "one", "missing"}).Draw(t, "default")
		rules := rapid.SliceOfN(anyRule, 1, 6).Draw(t, "rules")
		problems := w.serve(specOf(defaultBackend, rules...))

		requests := rapid.SliceOfN(anyPath(3), 4, 4).Draw(t, "requests")
		for _, r := range rules {
			bare := strings.TrimSuffix(r.Path, "/")
			requests = append(requests, r.Path, bare+"/", bare+"/b", "/"+strings.TrimPrefix(bare, "/"), r.Path+"b")
		}
		for _, request := range requests {
			uri := (&url.URL{Path: request, RawQuery: "q=1"}).RequestURI()
			allowed := specified(defaultBackend, rules, request)
			switch backend, arrived, _ := strings.Cut(w.get(uri), " "); {
			case backend != "" && (!slices.Contains(allowed, backend) || arrived != uri):
				t.Fatalf("%s reached %s as %s, want one of %q", uri, backend, arrived, allowed)
			case backend != "" || slices.Contains(allowed, ""):
			case slices.Contains(allowed, "missing") && strings.Contains(problems, reasons.InvalidBackend):
			case inexpressible(rules, request) && strings.Contains(problems, reasons.PathTypeExact):
			default:
				t.Fatalf("%s got an error, want one of %q; the problems are %q", uri, allowed, problems)
			}
		}
	})
}

// The specification leaves these to each controller.
func TestOurChoices(t *testing.T) {
	w := newWorld(t)
	for name, test := range map[string]struct {
		rules  []rule
		reason string
		want   map[string]string
	}{
		"a star is a prefix": {
			rules: []rule{{"", specific, "/*", "two"}, {"", specific, "/api/*", "three"}},
			want:  map[string]string{"/": "two", "/login": "two", "/api": "three", "/api/v1": "three", "/apiary": "two"},
		},
		"a pattern is closed": {
			rules: []rule{{"", specific, "/store(/|$)(.*)", "two"}}, reason: reasons.PathPattern,
			want: map[string]string{"/store": "", "/store/x": "", "/other": "one"},
		},
		"a pattern gives way to a plain path": {
			rules: []rule{{"", prefix, "/api", "three"}, {hostname, specific, "/api/.*", "two"}}, reason: reasons.PathPattern,
			want: map[string]string{"/api/x": "three"},
		},
		"a Prefix is never a pattern": {
			rules: []rule{{"", prefix, "/*", "two"}}, reason: reasons.PathLiteral,
			want: map[string]string{"/*": "two", "/x": "one"},
		},
		"an escaped path": {
			rules: []rule{{"", prefix, "/a%20b", "two"}, {"", prefix, "/100%", "three"}},
			want:  map[string]string{"/a%20b/c": "two", "/100%25": "three"},
		},
		"the named host, then a wildcard, then any": {
			rules: []rule{{hostname, prefix, "/a", "three"}, {"*.example.ts.net", prefix, "/a", "two"}, {"*.example.ts.net", prefix, "/b", "two"},
				{"", prefix, "/b", "three"}},
			want: map[string]string{"/a": "three", "/b": "two"},
		},
		"the later of two": {
			rules: []rule{{"", prefix, "/a", "two"}, {"", prefix, "/a/", "three"}}, reason: reasons.DuplicatePath,
			want: map[string]string{"/a": "three", "/a/b": "three"},
		},
		"an Exact slash that changes nothing": {
			rules: []rule{{"", exact, "/a/", "one"}},
			want:  map[string]string{"/a/": "one", "/a/b": "one"},
		},
		"no spelling goes around a missing gate": {
			rules: []rule{{"", prefix, "/admin", "missing"}}, reason: reasons.InvalidBackend,
			want: map[string]string{"/admin/users": "", "//admin": "", "/x/../admin": "", "/%61dmin": "", "/admin/.": ""},
		},
	} {
		if reason, _, _ := strings.Cut(w.serve(specOf("one", test.rules...)), ":"); reason != test.reason {
			t.Errorf("%s: the reason is %q, want %q", name, reason, test.reason)
		}
		for uri, want := range test.want {
			if got, _, _ := strings.Cut(w.get(uri), " "); got != want {
				t.Errorf("%s: %s reached %q, want %q", name, uri, got, want)
			}
		}
	}
}
