package hooks_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

const (
	// seed is a parent's name that no derived name contains by chance.
	seed = "zqz"

	stockKind = `{apiVersion: tailscale.com/v1alpha1, metadata: {name: "%s"}, kind: `
	source    = `metadata: {namespace: default, name: "%s", annotations: `
)

// parents has a manifest for each sort of object that names are derived from, asking for all that it can have.
var parents = map[string]string{
	"ingress group":    stockKind + `ProxyGroup, spec: {type: ingress, replicas: 1, proxyClass: all}}`,
	"egress group":     stockKind + `ProxyGroup, spec: {type: egress, replicas: 1}}`,
	"relay group":      stockKind + `ProxyGroup, spec: {type: peer-relay, replicas: 1}}`,
	"API server group": stockKind + `ProxyGroup, spec: {type: kube-apiserver, replicas: 1, kubeAPIServer: {mode: noauth}}}`,
	"Recorder":         stockKind + `Recorder, spec: {enableUI: true}}`,
	"PeerRelay":        stockKind + `PeerRelay, spec: {proxyClass: all}}`,
	"Connector":        stockKind + `Connector, spec: {exitNode: true, hostname: exit, proxyClass: all}}`,
	"DNSConfig":        stockKind + `DNSConfig, spec: {nameserver: {}}}`,
	"Tailnet":          stockKind + `Tailnet, spec: {credentials: {secretName: oauth}}}`,
	"dedicated Ingress": `{apiVersion: networking.k8s.io/v1, kind: Ingress, ` + source + `{tailscale.com/proxy-class: all}},
  spec: {ingressClassName: tailscale, tls: [{hosts: [web]}], defaultBackend: {service: {name: backend, port: {number: 80}}}}}`,
	"dedicated Service": `{apiVersion: v1, kind: Service, ` + source + `{tailscale.com/expose: "true", tailscale.com/hostname: db}},
  spec: {ports: [{port: 80}]}}`,
	"egress Service": `{apiVersion: v1, kind: Service, ` + source + `{tailscale.com/proxy-group: out, tailscale.com/tailnet-ip: 100.64.0.9}},
  spec: {type: ExternalName, externalName: placeholder, ports: [{port: 80}]}}`,
}

// namingCluster has what the parents refer to.
func namingCluster(t *testing.T, sorts ...string) cluster {
	t.Helper()
	c := newCluster(t)
	c.apply(stockKind+`ProxyClass, spec: {metrics: {enable: true},
  staticEndpoints: {nodePort: {ports: [{port: 30000, endPort: 30100}]}}}}`, "all")
	c.apply(`{apiVersion: v1, kind: Node, metadata: {name: edge}}`)
	node := c.Server().Get(c.Server().ResourceOf("v1", "Node").Key("", "edge")).Draft()
	node.Body["status"] = apiserver.Fields{"addresses": []any{apiserver.Fields{"type": "ExternalIP", "address": "192.0.2.1"}}}
	if _, err := c.Server().UpdateStatus(node); err != nil {
		t.Fatal(err)
	}
	c.apply(`{apiVersion: v1, kind: Service, metadata: {namespace: default, name: backend}, spec: {ports: [{port: 80}]}}`)
	c.apply(`{apiVersion: v1, kind: Secret, metadata: {namespace: kube-system, name: oauth}, stringData: {client_id: a, client_secret: b}}`)
	if slices.Contains(sorts, "egress Service") {
		c.apply(parents["egress group"], "out")
	}
	c.pass(time.Second)
	return c
}

// add applies a parent, and returns it with the lasting objects that came of it.
func (c cluster) add(sort, name string) (parent apiserver.Key, derived []*apiserver.Object, err error) {
	c.t.Helper()
	known := map[types.UID]bool{}
	for _, object := range c.all() {
		known[object.UID] = true
	}
	if parent, err = c.tryApply(parents[sort], name); err != nil {
		return parent, nil, err
	}
	c.pass(5 * time.Second)
	return parent, slices.DeleteFunc(c.all(), func(object *apiserver.Object) bool {
		// Nothing looks these up by a name that it derives from a parent's alone.
		passing := slices.Contains([]string{"Event", "Exposure", "ConfigWatch", "Answer", "Mark", "NameWatch"}, object.Resource.Kind) ||
			strings.HasPrefix(object.Name, "nameserver-") && object.Resource == apiserver.Pods ||
			names.IsBinderRecord(object) || object.Name == names.DefaultTailnetRecord
		return known[object.UID] || object.Key() == parent || passing
	}), nil
}

// seededNames returns the kinds and names that each sort of parent derives from the seed.
func seededNames(t *testing.T) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	for sort := range parents {
		_, derived, err := namingCluster(t, sort).add(sort, seed)
		if err != nil {
			t.Fatalf("%s: %v", sort, err)
		}
		for _, object := range derived {
			all[sort] = append(all[sort], object.Resource.Kind+"/"+object.Name)
		}
		slices.Sort(all[sort])
	}
	return all
}

// A running object is found by its name, so a change here costs users their devices.
func TestDerivedNamesStayAsTheyAre(t *testing.T) {
	t.Parallel()
	set := func(stem string, more ...string) []string {
		more = append(more, "StatefulSet/*", "ServiceAccount/*", "Role/*", "RoleBinding/*", "Pod/*-0", "Secret/*-0")
		return slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(strings.Join(more, " "), "*", stem)))
	}
	const config, budget, metrics = "Secret/*-0-config", "PodDisruptionBudget/*", "Service/*-metrics"
	const report = "NameList/binder.from.*"
	want := map[string][]string{
		"ingress group":     set("zqz", config, budget, report, metrics, "ConfigMap/*-ingress-config", "Service/*-0-nodeport"),
		"egress group":      set("zqz", config, budget, report, "ConfigMap/*-egress-config"),
		"relay group":       set("zqz", config, budget, report),
		"API server group":  set("zqz", config, budget, report, "Secret/*.example.ts.net", "VIPService/*", "NameList/01.from.* NameList/01.to.*"),
		"Recorder":          set("zqz", "Secret/*-auth-0"),
		"PeerRelay":         set("peerrelay-zqz", config, budget, metrics, "Service/*-0"),
		"Connector":         set("ts-zqz-e3ea2e39c6", config, budget, metrics, "Service/*", "Service/zqz-0-nodeport"),
		"dedicated Ingress": set("ts-zqz-4a57bf95e2", config, metrics, "Service/*", "DedicatedProxy/*"),
		"dedicated Service": set("ts-zqz-e78467b359", config, "Service/*", "DedicatedProxy/*"),
		"egress Service": {
			"EgressRoute/ts-zqz-c8bbfb46c4", "EndpointSlice/ts-zqz-c8bbfb46c4-ipv4", "EndpointSlice/ts-zqz-c8bbfb46c4-ipv6",
			"Service/ts-zqz-c8bbfb46c4",
		},
		"DNSConfig": {"ConfigMap/dnsrecords", "Deployment/nameserver", "Service/nameserver", "ServiceAccount/nameserver"},
		"Tailnet":   {"Secret/tailsyncer-tailnet-zqz"},
	}
	if diff := cmp.Diff(want, seededNames(t)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryDerivedNameIsValid(t *testing.T) {
	t.Parallel()
	// Between them, the shapes put a dash and a dot wherever a name may be cut.
	var awkward []string
	for _, length := range []int{42, 52, 63, 64, 253} {
		for _, start := range []string{"a-", "1a-", "a.", "aa."} {
			awkward = append(awkward, (start + strings.Repeat("a"+start[len(start)-1:], length))[:length-1]+"z")
		}
	}
	for sort := range parents {
		t.Run(sort, func(t *testing.T) {
			t.Parallel()
			c := namingCluster(t, sort)
			for _, name := range awkward {
				parent, _, err := c.add(sort, name)
				if err != nil {
					continue // The name is not one for this kind.
				}
				for _, failure := range c.Failures() {
					t.Fatalf("%s: %v", name, failure)
				}
				if c.Server().Get(parent).Field("status") == nil || strings.Contains(c.report(parent), "ChildRefused") {
					t.Errorf("%s reports %s", name, c.report(parent))
				}
				for _, set := range c.Server().Find(apiserver.StatefulSets.Any()) {
					if set.Field("status", "replicas") != set.Field("spec", "replicas") {
						t.Errorf("%s: the Pods of StatefulSet %s cannot be made", name, set.Name)
					}
				}
				c.remove(parent)
			}
		})
	}
}

// rival is a parent that is added while another runs.
type rival struct{ firstSort, firstName, sort, name string }

// rivals solves, for every two derived names of one kind, for the parents' names that make them equal.
func rivals(seeded map[string][]string) map[rival]bool {
	found := map[rival]bool{}
	for firstSort, firstNames := range seeded {
		for sort, laterNames := range seeded {
			for _, a := range firstNames {
				for _, b := range laterNames {
					firstName, name, solved := solve(a, b)
					sameObject := firstName == name && kindOf(firstSort) == kindOf(sort)
					if solved && !sameObject {
						found[rival{firstSort, firstName, sort, name}] = true
					}
				}
			}
		}
	}
	return found
}

func kindOf(sort string) string { return sort[strings.LastIndex(sort, " ")+1:] }

// solve returns what to put for the seed in two derived names to make them equal.
func solve(a, b string) (forA, forB string, solved bool) {
	longer := func(x, y string) string {
		return slices.MaxFunc([]string{x, y}, func(x, y string) int { return len(x) - len(y) })
	}
	beforeA, afterA, _ := strings.Cut(a, seed)
	beforeB, afterB, _ := strings.Cut(b, seed)
	whole := longer(beforeA, beforeB) + seed + longer(afterA, afterB)
	if fixed := slices.IndexFunc([]string{a, b}, func(name string) bool { return !strings.Contains(name, seed) }); fixed >= 0 {
		whole = []string{a, b}[fixed]
	}
	stem := func(pattern, before, after string) (string, bool) {
		if pattern == whole {
			return seed, true
		}
		rest, starts := strings.CutPrefix(whole, before)
		rest, ends := strings.CutSuffix(rest, after)
		return rest, starts && ends && rest != "" && strings.Contains(pattern, seed)
	}
	forA, fitsA := stem(a, beforeA, afterA)
	forB, fitsB := stem(b, beforeB, afterB)
	return forA, forB, fitsA && fitsB
}

// The stock operator's names leave room for collisions, so the later parent is refused.
func TestNoParentTakesAnothersObjects(t *testing.T) {
	t.Parallel()
	seeded := seededNames(t)
	// Their names are the ingress group's, less some.
	maps.DeleteFunc(seeded, func(sort string, _ []string) bool { return sort == "egress group" || sort == "relay group" })
	pairs := rivals(seeded)
	if !pairs[rival{"ingress group", seed + "-auth", "Recorder", seed}] {
		t.Fatalf("a known collision is not among %v", pairs)
	}
	for pair := range pairs {
		t.Run(strings.Join([]string{pair.firstSort, pair.firstName, pair.sort, pair.name}, ","), func(t *testing.T) {
			t.Parallel()
			c := namingCluster(t, pair.firstSort, pair.sort)
			first, derived, err := c.add(pair.firstSort, pair.firstName)
			if err != nil {
				t.Fatal(err)
			}
			before := c.report(first)
			second, _, err := c.add(pair.sort, pair.name)
			if err != nil {
				t.Fatal(err)
			}
			for _, object := range derived {
				if now := c.Server().Get(object.Key()); now == nil || now.ResourceVersion != object.ResourceVersion {
					t.Errorf("%s was changed or deleted", object.Key())
				}
			}
			if after := c.report(first); after != before {
				t.Errorf("the first reported %s\nand now reports %s", before, after)
			}
			for _, failure := range c.Failures() {
				t.Error(failure)
			}
			if c.Server().Get(second).Field("status") == nil {
				t.Error("the second has no status")
			}
		})
	}
}
