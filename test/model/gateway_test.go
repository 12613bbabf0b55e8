package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// gateways is a history of one cluster with a Gateway, and with routes in two namespaces. Each route has a hostname of its own.
type gateways struct{ *cluster }

var routeSlots = [][2]string{{"blog", "posts"}, {"blog", "drafts"}, {"shop", "cart"}}

func TestEveryHistoryOfAGatewayEndsInTheRulesThatWereAskedFor(t *testing.T) {
	api, err := engine.NewGatewayAPI(nil)
	if err != nil {
		t.Fatal(err)
	}
	rules := 0
	rapid.Check(t, func(t *rapid.T) {
		var steps []uint64
		t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) { steps = append(steps, seed.Draw(t, "seed")) }})
		w := &world{ctx: t.Context(), clock: engine.NewClock(), gatewayAPI: api}
		if err := w.attempt(func() { rules += newGateways(w).play(steps) }); err != nil {
			t.Logf("the history:\n%s", w)
			t.Fatal(err)
		}
	})
	if rules == 0 {
		t.Error("no history ended with a rule, and so they show nothing")
	}
}

func newGateways(w *world) gateways {
	w.tailnet = embedded.New(embedded.Options{Now: w.clock.Now})
	w.tailnet.Inject(w.inject)
	g := gateways{w.addCluster("east", settings.Default())}
	g.apply(g.key("ProxyGroup", "", "edge"),
		`{"metadata": {"annotations": {"tailsyncer.dev/router": "true"}}, "spec": {"type": "ingress", "replicas": 1}}`)
	g.apply(g.key("GatewayClass", "", "theirs"), `{"spec": {"controllerName": "example.com/other"}}`)
	g.putClass()
	g.putGateway("ours", false)
	g.putRoute(routeSlots[0], "blog")
	g.hurry()
	return g
}

// play returns how many rules are served in the end.
func (g gateways) play(steps []uint64) int {
	actions := []func(){
		g.changeRoute, g.changeRoute, g.changeRoute, g.changeGateway, g.changeGateway, g.toggleGrant, g.toggleBackend, g.deleteOne,
		g.loseMessage, g.loseMessage, g.loseClass, g.lagOne, g.lagOne, g.openSync, g.restart, g.failAPI, g.wait,
	}
	for _, seed := range steps {
		g.dice = rand.New(rand.NewPCG(seed, 1))
		pick(g.world, actions)()
		g.proceed()
	}
	g.endFaults()
	g.putClass()
	g.hurry()
	for range 4 {
		g.pass(slowestTimer)
	}
	want := g.wanted()
	g.check(want)
	g.checkQuiet()
	return len(slices.Concat(slices.Collect(maps.Values(want))...))
}

func (g gateways) gatewayKey() apiserver.Key { return g.key("Gateway", "default", "edge") }

func (g gateways) putClass() {
	g.apply(g.key("GatewayClass", "", "ours"), `{"spec": {"controllerName": "tailsyncer.dev/gateway",
		"parametersRef": {"group": "tailscale.com", "kind": "ProxyGroup", "name": "edge"}}}`)
}

func (g gateways) putGateway(class string, perHostname bool) {
	g.log("apply the Gateway of class %s, with a name for each hostname: %t", class, perHostname)
	g.apply(g.gatewayKey(), `{"metadata": {"annotations": {"tailsyncer.dev/service-per-hostname": "%t"}}, "spec": {"gatewayClassName": %q,
		"listeners": [{"name": "http", "port": 80, "protocol": "HTTP", "allowedRoutes": {"namespaces": {"from": "All"}}}]}}`, perHostname, class)
}

func (g gateways) putRoute(slot [2]string, backendNamespace string) {
	g.log("apply route %s with the backend of %s", slot, backendNamespace)
	g.apply(g.key("HTTPRoute", slot[0], slot[1]), `{"spec": {"parentRefs": [{"namespace": "default", "name": "edge"}],
		"hostnames": ["%s.example.com"], "rules": [{"backendRefs": [{"namespace": %q, "name": "backend", "port": 80}]}]}}`,
		slot[1], backendNamespace)
}

func (g gateways) changeRoute() {
	g.putRoute(pick(g.world, routeSlots), pick(g.world, []string{"blog", "shop"}))
}

func (g gateways) changeGateway() {
	g.putGateway(pick(g.world, []string{"ours", "ours", "ours", "theirs"}), g.oneIn(2))
}

func (g gateways) toggle(key apiserver.Key, manifest string) {
	if g.server.Get(key) != nil {
		g.delete(key, metav1.DeletePropagationBackground)
		return
	}
	g.log("apply %s", key)
	g.apply(key, "%s", manifest)
}

func (g gateways) toggleGrant() {
	g.toggle(g.key("ReferenceGrant", "shop", "blog"), `{"spec": {"to": [{"group": "", "kind": "Service"}],
		"from": [{"group": "gateway.networking.k8s.io", "kind": "HTTPRoute", "namespace": "blog"}]}}`)
}

func (g gateways) toggleBackend() {
	g.toggle(g.key("Service", pick(g.world, []string{"blog", "shop"}), "backend"), backendManifest)
}

func (g gateways) deleteAny(propagation metav1.DeletionPropagation, kinds ...string) {
	if objects := g.list(pick(g.world, kinds)); len(objects) > 0 {
		g.delete(pick(g.world, objects).Key(), propagation)
	}
}

func (g gateways) deleteOne() {
	g.deleteAny(pick(g.world, propagations), "HTTPRoute", "HTTPRoute", "Gateway")
}

func (g gateways) loseMessage() {
	g.deleteAny(metav1.DeletePropagationBackground, "RoutePart", "GatewayNotice", "Exposure", "Answer")
}

func (g gateways) loseClass() {
	if key := g.key("GatewayClass", "", "ours"); g.server.Get(key) != nil {
		g.delete(key, metav1.DeletePropagationBackground)
	} else {
		g.log("apply the class again")
		g.putClass()
	}
}

func (g gateways) lagOne() {
	g.lagKind(pick(g.world, []string{"Gateway", "GatewayClass", "HTTPRoute", "RoutePart", "GatewayNotice", "Exposure", "Answer", "Service"}))
}

// wanted returns, for each Tailscale Service, its rules as a hostname and a backend's address.
func (g gateways) wanted() map[string][]string {
	want, gateway := map[string][]string{}, g.server.Get(g.gatewayKey())
	if gateway == nil || gateway.Field("spec", "gatewayClassName") != "ours" {
		return want
	}
	const shared = "svc:default-edge-gateway"
	perHostname := gateway.Annotations["tailsyncer.dev/service-per-hostname"] == "true"
	if !perHostname {
		want[shared] = nil
	}
	for _, route := range g.list("HTTPRoute") {
		namespace, address, service := "blog", "", shared
		if strings.Contains(fmt.Sprint(route.Field("spec", "rules")), "shop") {
			namespace = "shop"
		}
		if namespace == route.Namespace || namespace == "shop" && len(g.list("ReferenceGrant")) > 0 {
			address = ownProxies{cluster: g.cluster}.clusterIP(namespace, "backend")
		}
		if perHostname {
			service = "svc:" + route.Name
		}
		want[service] = append(want[service], route.Name+".example.com "+address)
		slices.Sort(want[service])
	}
	return want
}

func (g gateways) check(want map[string][]string) {
	var table routing.Table
	g.must(json.Unmarshal(valueOf(g.server.Get(g.key("Secret", proxyNamespace, "edge-router")), routing.TableFile), &table))
	got := map[string][]string{}
	for _, port := range table.Ports {
		got[port.Service] = nil
		for _, listener := range port.Listeners {
			for _, rule := range listener.Rules {
				got[port.Service] = append(got[port.Service], listener.Hostname+rule.Hostname+" "+rule.Backends[0].Host)
			}
		}
		slices.Sort(got[port.Service])
	}
	if !maps.EqualFunc(got, want, slices.Equal) || len(g.tailnet.Services()) != len(want) {
		g.must(g.errorf("the router has %q and the tailnet %d Services, want %q", got, len(g.tailnet.Services()), want))
	}

	gateway, routes := g.server.Get(g.gatewayKey()), g.list("HTTPRoute")
	each := 0
	if gateway != nil && gateway.Field("spec", "gatewayClassName") == "ours" {
		each = 1
	}
	if gateway != nil && (len(gateway.Finalizers) != each || len(gateway.Labels) != each || gateway.DeletionTimestamp != nil) {
		g.must(g.errorf("the Gateway has the finalizers %v and the labels %v", gateway.Finalizers, gateway.Labels))
	}
	for _, route := range routes {
		if entries, _ := route.Field("status", "parents").([]any); len(entries) != each {
			g.must(g.errorf("%s has the status %v", route.Key(), entries))
		}
	}
	if parts, notices := len(g.list("RoutePart")), len(g.list("GatewayNotice")); parts != each*len(routes) || notices != each {
		g.must(g.errorf("there are %d RouteParts and %d GatewayNotices, for %d routes", parts, notices, len(routes)))
	}
	g.must(g.checkCrashes())
}
