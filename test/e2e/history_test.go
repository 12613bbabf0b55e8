//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	ingressGroups = []string{"blue", "green"}
	backends      = []string{"one", "two"}
	programs      = []string{"syncer-0", "syncer-1", "metacontroller"}
)

// hostnames is few enough that a name is often claimed again while it drains.
const hostnames = 20

// claim is an Ingress, an L3 Service or an egress Service, named by its fixture.
type claim struct{ fixture, name, host, group, backend string }

func (c *claim) ref() string {
	return strings.Replace(c.fixture, "egress", "service", 1) + "/" + c.name
}

// history writes a random scenario, and knows how it has to end.
type history struct {
	random *rand.Rand
	script strings.Builder

	claims   []*claim
	made     int
	replicas map[string]int
	down     map[string]bool
	kills    map[string]int
}

func newHistory(seed uint64) *history {
	return &history{
		random:   rand.New(rand.NewPCG(seed, 0)),
		replicas: map[string]int{"blue": 2, "green": 2, "egress": 2},
		down:     map[string]bool{},
		kills:    map[string]int{},
	}
}

func (h *history) step(format string, args ...any) { fmt.Fprintf(&h.script, "- "+format+"\n", args...) }

func pick[T any](h *history, choices []T) T { return choices[h.random.IntN(len(choices))] }

func (h *history) write(changes int) {
	for _, group := range append(slices.Clone(ingressGroups), "egress") {
		h.step("group %s", group)
	}
	for _, backend := range backends {
		h.step("backend %s", backend)
		h.step("expect service/%s: {spec: {clusterIP: !capture %[1]s}}", backend)
	}
	// Nobody touches this one, so it has to be served throughout.
	h.step("ingress bystander --group=blue --backend=one")
	h.step("expect ready proxygroups ingress/bystander")
	h.step("expect tailnet: {services: {bystander: {addrs: !capture addresses}}}")
	h.step("settle") // Metacontroller writes the status first, and the annotations after it.
	h.step("expect ingress/bystander: {metadata: {resourceVersion: !capture version}}")

	for range changes {
		h.change()
		// The controllers are at work meanwhile, so a kill catches them anywhere.
		h.step("wait %dms", h.random.IntN(300))
		h.disturb()
	}
	h.step("start")
	h.expectOutcome()
}

// disturb keeps each program down for about a fifth of the time.
func (h *history) disturb() {
	for _, program := range programs {
		switch chance := h.random.IntN(100); {
		case h.down[program] && chance < 30:
			h.step("start %s", program)
			h.down[program] = false
		case !h.down[program] && chance < 8:
			h.step("stop %s", program)
			h.down[program] = true
			h.kills[program]++
		}
	}
}

func (h *history) change() {
	chance := h.random.IntN(100)
	switch {
	case len(h.claims) < 5 || chance < 30 && len(h.claims) < hostnames-5:
		h.made++
		made := &claim{
			fixture: pick(h, []string{"ingress", "ingress", "service", "egress"}), name: fmt.Sprint("claim-", h.made),
			host: h.freeHostname(), group: pick(h, ingressGroups), backend: pick(h, backends),
		}
		h.claims = append(h.claims, made)
		h.apply(made)
	case chance < 50:
		i := h.random.IntN(len(h.claims))
		h.step("delete %s --cascade=%s", h.claims[i].ref(), pick(h, []string{"background", "background", "foreground"}))
		h.claims = slices.Delete(h.claims, i, i+1)
	case chance < 95:
		h.edit(pick(h, h.claims))
	default:
		group := pick(h, append(slices.Clone(ingressGroups), "egress"))
		h.replicas[group] = 1 + (h.replicas[group]+h.random.IntN(2))%3
		h.step("group %s --replicas=%d", group, h.replicas[group])
	}
}

// edit renames a claim, moves it or gives it another backend.
func (h *history) edit(edited *claim) {
	other := func(pair []string, current string) string { return pair[1-slices.Index(pair, current)] }
	switch what := h.random.IntN(3); {
	case what == 0 && edited.fixture == "ingress":
		edited.backend = other(backends, edited.backend)
	case what == 1 && edited.fixture != "egress":
		edited.group = other(ingressGroups, edited.group)
	default:
		edited.host = h.freeHostname()
	}
	h.apply(edited)
}

func (h *history) freeHostname() string {
	for {
		host := fmt.Sprint("host-", h.random.IntN(hostnames))
		if !slices.ContainsFunc(h.claims, func(c *claim) bool { return c.host == host }) {
			return host
		}
	}
}

func (h *history) apply(c *claim) {
	switch c.fixture {
	case "ingress":
		h.step("ingress %s --host=%s --group=%s --backend=%s", c.name, c.host, c.group, c.backend)
	case "service":
		h.step("service %s --host=%s --group=%s", c.name, c.host, c.group)
	default:
		h.step("egress %s --committed --fqdn=%s.example.ts.net", c.name, c.host)
	}
}

func (h *history) expectOutcome() {
	services := []string{"bystander: {addrs: $addresses}"}
	advertised := map[string][]string{"blue": {"bystander"}}
	var egress int
	for _, c := range h.claims {
		if c.fixture == "egress" {
			egress++
			continue
		}
		services = append(services, c.host+": {owners: [$us]}")
		advertised[c.group] = append(advertised[c.group], c.host)
	}
	h.step("expect tailnet: {services: !only {%s}, devices: !len %d, certificates: {bystander: 1}}",
		strings.Join(services, ", "), h.replicas["blue"]+h.replicas["green"]+h.replicas["egress"])
	for _, group := range ingressGroups {
		h.step("expect proxies %s: {advertises: [%s]}", group, strings.Join(slices.Sorted(slices.Values(advertised[group])), ", "))
	}
	h.step("expect proxies egress: {egress: !len %d}", egress)
	for _, c := range h.claims {
		h.expectServed(c)
	}
	h.step("expect exposures: !len %d", len(h.claims)+1)
	h.step("expect ready proxygroups vipservices")
	h.step("expect ingress/bystander: {metadata: {resourceVersion: $version}}")
	h.step("stays")
}

func (h *history) expectServed(c *claim) {
	h.step("expect ready %s", c.ref())
	fqdn := c.host + ".example.ts.net"
	if c.fixture == "egress" {
		h.step("expect proxies egress: {state: {egress-services: !contains %s }}", fqdn)
		return
	}
	h.step("expect %s: {status: {loadBalancer: {ingress: !contains {hostname: %s}}}}", c.ref(), fqdn)
	if c.fixture == "ingress" {
		h.step(`expect proxies %s: {serves: {%s: {Web: {"%s:443": {Handlers: {/: {Proxy: "http://$%s:80/"}}}}}}}`, c.group,
			c.host, fqdn, c.backend)
	}
}
