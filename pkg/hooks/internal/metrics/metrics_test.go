package metrics

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder"
)

var ready = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}

func cluster() binder.Inventory {
	return binder.Inventory{
		Hostnames: []binder.Census{
			{Ready: map[string]int{"Ingress": 1}, Expiry: map[string]int64{"web": 5000}},
			{Ready: map[string]int{"Ingress": 1}, Unready: map[string]int{"Service": 1, "Teapot": 1}, Expiry: map[string]int64{"wiki": 5000}},
		},
		EgressRoutes: webhook.Set[v1alpha1.EgressRoute]{"a": {Spec: v1alpha1.EgressRouteSpec{ReadyReplicas: 1}}},
		Groups: webhook.Set[tailscale.ProxyGroup]{"in": {
			Spec:   tailscale.ProxyGroupSpec{Type: tailscale.TypeIngress},
			Status: tailscale.ProxyGroupStatus{SetStatus: tailscale.SetStatus{Conditions: ready}},
		}},
	}
}

var revoked = tailnet.Health{Err: &tailnet.Error{Status: http.StatusUnauthorized}, At: time.Unix(1000, 0)}

func expect(t *testing.T, m *Metrics, present, absent []string) {
	t.Helper()
	registry := prometheus.NewRegistry()
	if err := m.Register(registry,
		func() map[string]tailnet.Health { return map[string]tailnet.Health{"": {}, "partner": revoked} }); err != nil {
		t.Fatal(err)
	}
	answer := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(answer,
		httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	for _, line := range present {
		if !strings.Contains(answer.Body.String(), "\ntailsyncer_"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	for _, text := range absent {
		if strings.Contains(answer.Body.String(), text) {
			t.Errorf("the metrics have %s", text)
		}
	}
}

func TestInventoryFollowsTheClusterAndGoesStale(t *testing.T) {
	now := time.Unix(1000, 0)
	m := New(func() time.Time { return now })
	gauges := []string{"tailsyncer_hostnames", "tailsyncer_proxy_groups", "tailsyncer_inventory", "tailsyncer_egress"}
	expect(t, m, nil, gauges)

	m.ObserveInventory(cluster())
	expect(t, m, []string{
		`hostnames{kind="Ingress",ready="true"} 2`,
		`hostnames{kind="Ingress",ready="false"} 0`,
		`hostnames{kind="Service",ready="false"} 1`,
		`egress_services{ready="true"} 1`,
		`proxy_groups{ready="true",type="ingress"} 1`,
		`proxy_groups{ready="true",type="egress"} 0`,
		`certificate_expiry_timestamp_seconds{hostname="web"} 5000`,
		`inventory_timestamp_seconds 1000`,
	}, []string{`hostname="old"`, "Teapot"})

	now = now.Add(time.Minute)
	m.ObserveInventory(binder.Inventory{})
	now = now.Add(staleAfter)
	expect(t, m, []string{`hostnames{kind="Ingress",ready="true"} 0`, `inventory_timestamp_seconds 1060`}, []string{`hostname="web"`})

	now = now.Add(time.Second)
	expect(t, m, nil, gauges)
}

func TestAPICallsAreCountedByResult(t *testing.T) {
	m := New(time.Now)
	m.ObserveAPI("partner", tailnet.OpPutService, tailnet.ResultOK, time.Second)
	m.ObserveAPI("", tailnet.OpPutService, tailnet.ResultRefused, time.Second)
	expect(t, m, []string{
		`api_calls_total{operation="put_service",result="refused"} 1`,
		`api_calls_total{operation="put_service",result="ok",tailnet="partner"} 1`,
		`api_duration_seconds_sum{operation="put_service"} 1`,
	}, nil)
}

func TestAFailingAPIShowsItsCauseWhileThatIsRecent(t *testing.T) {
	now := revoked.At
	m := New(func() time.Time { return now })
	expect(t, m, []string{`api_failing{cause="credentials",tailnet="partner"} 1`, `api_failing{cause="credentials",tailnet=""} 0`}, nil)
	now = now.Add(time.Hour)
	expect(t, m, []string{`api_failing{cause="credentials",tailnet="partner"} 0`}, nil)
}
