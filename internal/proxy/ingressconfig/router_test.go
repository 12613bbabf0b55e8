package ingressconfig_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tailscale.com/ipn"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/routerconfig"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func routedService(listeners ...v1alpha1.Listener) *v1alpha1.VIPService {
	service := &v1alpha1.VIPService{Spec: v1alpha1.VIPServiceSpec{
		Phase: v1alpha1.PhaseBound, ProxyGroup: "edge", FQDN: "gate.example.ts.net",
		Offer: v1alpha1.Offer{Hostname: "gate", Routed: &v1alpha1.Routed{Listeners: listeners}},
	}}
	service.Name, service.Status.Addresses = "gate", []string{"100.100.1.2"}
	return service
}

func buildRouted(service *v1alpha1.VIPService, router ingressconfig.Router) ingressconfig.Config {
	group := ingressconfig.Group{Replicas: []*replica.Replica{replica.New("edge-0", 0, nil, nil)}, Router: router}
	return ingressconfig.Build(group, []ingressconfig.Name{ingressconfig.NameOf(service, "edge")})
}

func renderRouted(service *v1alpha1.VIPService) (map[string][]byte, routerconfig.Written) {
	plan := routerconfig.Plan{Names: buildRouted(service, ingressconfig.Router{}).Routed, OwnCertificates: true}
	return plan.Render(nil, nil, time.Time{})
}

func TestAPortIsForwardedOnlyOnceEveryRouterHasItsSocket(t *testing.T) {
	web, other := v1alpha1.Listener{Name: "web", Port: 80}, v1alpha1.Listener{Name: "other", Port: 8080}
	refused := v1alpha1.Listener{Name: "refused", Port: 443, TLS: true, Certificates: []v1alpha1.SecretReference{{}}}
	_, first := renderRouted(routedService(web))
	_, silent := renderRouted(routedService(refused))
	for name, test := range map[string]struct {
		service    *v1alpha1.VIPService
		router     ingressconfig.Router
		forwarded  []uint16
		advertised bool
	}{
		"no table":         {routedService(web), ingressconfig.Router{Everywhere: true}, nil, false},
		"a Pod lacks one":  {routedService(web), ingressconfig.Router{Written: first}, nil, false},
		"written":          {routedService(web), ingressconfig.Router{Everywhere: true, Written: first}, []uint16{80}, true},
		"a new port":       {routedService(web, other), ingressconfig.Router{Everywhere: true, Written: first}, []uint16{80}, true},
		"nothing to serve": {routedService(refused), ingressconfig.Router{Everywhere: true, Written: silent}, []uint16{443}, false},
	} {
		config := buildRouted(test.service, test.router)
		var serve ipn.ServeConfig
		if err := json.Unmarshal(config.Files[ingressconfig.ServeFile], &serve); err != nil {
			t.Fatal(err)
		}
		var forwarded []uint16
		for port, handler := range cmp.Or(serve.Services["svc:gate"], &ipn.ServiceConfig{}).TCP {
			if forwarded = append(forwarded, port); handler.ProxyProtocol != 2 || handler.TerminateTLS != "" {
				t.Errorf("%s: port %d has the handler %+v", name, port, handler)
			}
		}
		if !slices.Equal(forwarded, test.forwarded) || (len(config.Advertised[0]) > 0) != test.advertised {
			t.Errorf("%s: the proxy forwards %v, and advertises %v", name, forwarded, config.Advertised[0])
		}
	}
}

func TestAThousandRoutesFitOnTwoListenersAndCostAtLeastWhatTheyTake(t *testing.T) {
	var rules []routing.Rule
	for i := range 1000 {
		rules = append(rules, routing.Rule{
			Hostname: fmt.Sprintf("app-%d.corp.example.com", i), Match: routing.Match{Path: "/api/<v1>"},
			Backends: []routing.Backend{{Host: "10.100.100.100", Port: 8080, Service: fmt.Sprint("production/app-", i), Weight: 1}},
		})
	}
	secret := []v1alpha1.SecretReference{{Namespace: "production", Name: "missing"}}
	service := routedService(
		v1alpha1.Listener{Name: "http", Port: 80, Rules: rules},
		v1alpha1.Listener{Name: "https", Port: 443, TLS: true, Certificates: secret, Rules: rules})

	claim, _ := json.Marshal(service.Spec.Offer)
	cost := ingressconfig.Cost(&service.Spec)
	if len(claim) > v1alpha1.MaxRoutedClaimBytes || cost > ingressconfig.NamespaceBudget(settings.Default().MaxClaimsPerNamespace) {
		t.Errorf("the claim has %d bytes, and costs %d", len(claim), cost)
	}
	files, written := renderRouted(service)
	if taken := len(files[routing.TableFile]) + len(v1alpha1.Pack(written)); taken > cost {
		t.Errorf("it takes %d bytes, and costs %d", taken, cost)
	}
}

// A prefix may be replaced with nothing, which must not read as no rewrite.
func TestAnEmptyPrefixReachesTheTable(t *testing.T) {
	rule := routing.Rule{Filters: []routing.Filter{{Rewrite: &routing.Target{Prefix: new("")}}}}
	files, _ := renderRouted(routedService(v1alpha1.Listener{Port: 80, Rules: []routing.Rule{rule}}))
	if table := string(files[routing.TableFile]); !strings.Contains(table, `"rewrite":{"prefix":""}`) {
		t.Errorf("the table is %s", table)
	}
}
