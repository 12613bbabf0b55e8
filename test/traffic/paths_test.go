//go:build traffic && linux

package traffic

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// These are the path examples of the Kubernetes documentation on Ingress, with
// each set of rules under a host of its own. An empty server stands for an error.
var pathExamples = []struct {
	rules    []string
	requests map[string]string
}{
	{[]string{"Prefix / app"}, map[string]string{"/": "app", "/any/thing": "app"}},
	{[]string{"Exact /foo app"}, map[string]string{"/foo": "app", "/bar": "", "/foo/": ""}},
	{[]string{"Exact /foo/ app", "Prefix /up app"}, map[string]string{"/foo": "", "/up": "app"}},
	{[]string{"Prefix /foo app", "Prefix /aaa/bb app"}, map[string]string{"/foo": "app", "/foo/": "app", "/aaa/bbb": ""}},
	{[]string{"Prefix /foo/ app", "Prefix /aaa/bbb/ app"}, map[string]string{"/foo": "app", "/foo/": "app", "/aaa/bbb": "app"}},
	{[]string{"Prefix /aaa/bbb app"}, map[string]string{"/aaa/bbb": "app", "/aaa/bbb/": "app", "/aaa/bbb/ccc": "app", "/aaa/bbbxyz": ""}},
	{[]string{"Prefix / app", "Prefix /aaa second"}, map[string]string{"/aaa/ccc": "second"}},
	{[]string{"Prefix / app", "Prefix /aaa second", "Prefix /aaa/bbb third"}, map[string]string{"/aaa/bbb": "third", "/ccc": "app"}},
	{[]string{"default - second", "Prefix /aaa app"}, map[string]string{"/ccc": "second"}},
	{[]string{"Prefix /foo app", "Exact /foo second"}, map[string]string{"/foo": "second", "/foo/": "app", "/foo/x": "app"}},

	// And ours.
	{[]string{"Prefix / app", "Exact / second", "Prefix /admin missing"},
		map[string]string{"/": "second", "/cart": "app", "/admin/users": ""}},
	{[]string{"ImplementationSpecific /* app"}, map[string]string{"/": "app", "/login": "app"}},
}

func TestIngressFollowsTheSpecificationsPathExamples(t *testing.T) {
	useSharedIngress(t, "examples")
	w.Backend(t, "examples", "second")
	w.Backend(t, "examples", "third")
	for i, example := range pathExamples {
		exampleIngress(t, fmt.Sprint("example-", i), example.rules)
	}

	for i, example := range pathExamples {
		hostname := fmt.Sprint("example-", i)
		url := "http://" + w.FQDN(hostname)
		// The requests that succeed come first, and show that the config is in place.
		for uri, server := range example.requests {
			if server != "" {
				world.Must(t, world.Equal(w.AwaitEcho(t, w.FromTailnet, url+uri, server).URI, uri))
			}
		}
		for uri, server := range example.requests {
			if server == "" {
				world.Eventually(t, url+uri+" gets an error status", func() error {
					account, err := w.Echo(t.Context(), w.FromTailnet, url+uri)
					if err == nil {
						t.Fatalf("%q: %s reached %s", example.rules, uri, account.Server)
					}
					if _, answered := errors.AsType[world.StatusError](err); answered {
						return nil
					}
					return err
				})
			}
		}
	}
}

// exampleIngress takes rules of the form "TYPE PATH SERVICE".
func exampleIngress(t *testing.T, hostname string, rules []string) {
	t.Helper()
	defaultBackend, paths := "null", []string{}
	for _, rule := range rules {
		fields := strings.Fields(rule)
		target := fmt.Sprintf("{service: {name: %s, port: {number: 80}}}", fields[2])
		if fields[0] == "default" {
			defaultBackend = target
		} else {
			paths = append(paths, fmt.Sprintf("{pathType: %s, path: %q, backend: %s}", fields[0], fields[1], target))
		}
	}
	w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: examples, name: %[1]s, annotations: {tailscale.com/proxy-group: ingress, tailsyncer.dev/http-only: "true"}}
spec:
  ingressClassName: tailscale
  defaultBackend: %s
  rules: [{host: %[1]s, http: {paths: [%[3]s]}}]
`, hostname, defaultBackend, strings.Join(paths, ", "))
}
