package hooks_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
)

// repeated joins some items, each made from a format and its number.
func repeated(format string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(items, ", ")
}

func ingressWith(annotations, hosts, paths string) string {
	return `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: default, name: big,
  annotations: {tailscale.com/proxy-group: edge, tailsyncer.dev/http-only: "true", ` + annotations + `}},
  spec: {ingressClassName: tailscale, tls: [{hosts: [` + hosts + `]}], rules: [{http: {paths: [` + paths + `]}}]}}`
}

func exactPath(path string) string {
	return `{path: ` + path + `, pathType: Exact, backend: {service: {name: backend, port: {number: 80}}}}`
}

func serviceWith(annotations, spec string) string {
	return `{apiVersion: v1, kind: Service, metadata: {namespace: default, name: big, annotations: ` +
		`{` + annotations + `}}, spec: {` + spec + `}}`
}

// Each field that a tenant writes is tried well above its usual size, and on both sides of its limit.
func TestALargeFieldIsServedOrRefusedAndHarmsNoNeighbour(t *testing.T) {
	t.Parallel()
	const exposed = `tailscale.com/proxy-group: edge, tailscale.com/expose: "true", tailsyncer.dev/tcp-forward: "true", `
	root, ports := exactPath("/"), func(count int) string { return "ports: [" + repeated("{name: p%[1]d, port: %[1]d}", count) + "]" }
	for name, test := range map[string]struct{ manifest, refusal string }{
		"the longest path":   {ingressWith("", "big", exactPath(strings.Repeat("/a", 512))), ""},
		"a longer path":      {ingressWith("", "big", exactPath(strings.Repeat("/a", 512)+"a")), "a path may have 1024"},
		"a path of 16 kB":    {ingressWith("", "big", exactPath(strings.Repeat("/a", 8192))), "a path may have 1024"},
		"200 paths":          {ingressWith("", "big", repeated(exactPath("/p%d"), 200)), ""},
		"the most paths":     {ingressWith("", "big", repeated(exactPath("/p%d"), 1000)), reasons.ClaimTooLarge},
		"more paths":         {ingressWith("", "big", repeated(exactPath("/p%d"), 1001)), "an Ingress may have 1000"},
		"the most hosts":     {ingressWith("", repeated("h%d", 100), root), ""},
		"more hosts":         {ingressWith("", repeated("h%d", 101), root), "may have 100 hosts"},
		"50 tags":            {ingressWith(`tailscale.com/tags: "`+repeated("tag:t%d", 50)+`"`, "big", root), ""},
		"10,000 tags":        {ingressWith(`tailscale.com/tags: "`+repeated("tag:t%d", 10000)+`"`, "big", root), reasons.ClaimTooLarge},
		"2,000 annotations":  {ingressWith(repeated("tailsyncer.dev/unknown-%d: a", 2000), "big", root), ""},
		"2,000 protections":  {ingressWith(repeated("konghq.com/plugins-%d: a", 2000), "big", root), reasons.UnsupportedProtection},
		"200 ports":          {serviceWith(exposed, ports(200)), ""},
		"5,000 ports":        {serviceWith(exposed, ports(5000)), reasons.ClaimTooLarge},
		"a hostname of 1 kB": {serviceWith(exposed+"tailscale.com/hostname: "+strings.Repeat("a", 1000), ports(1)), reasons.InvalidService},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := namingCluster(t)
			c.apply(stockKind+`ProxyGroup, spec: {type: ingress, replicas: 1}}`, "edge")
			big := c.apply("%s", test.manifest)
			neighbour := c.apply("%s", strings.ReplaceAll(ingressWith("", "big", root), "big", "small"))
			c.pass(time.Second)

			bound := strings.Contains(c.holders(), "name:big")
			if report := c.report(big); bound != (test.refusal == "") || !strings.Contains(report, test.refusal) {
				t.Errorf("bound: %t; it reports %.500s", bound, report)
			}
			if report := c.report(neighbour); !strings.Contains(report, "small.example.ts.net") || len(c.Failures()) > 0 {
				t.Errorf("its neighbour reports %s; failures: %v", report, c.Failures())
			}
		})
	}
}

// holders prints the holders of the names that a group serves.
func (c cluster) holders() (text string) {
	for _, name := range c.Server().Find(c.Server().ResourceOf("tailsyncer.dev/v1alpha1", "VIPService").Any()) {
		if name.Field("spec", "fqdn") != nil {
			text += fmt.Sprint(name.Field("spec", "holder"))
		}
	}
	return text
}
