package metrics

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/server"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

func TestRefusedCallsAreCountedButNotMeasured(t *testing.T) {
	m := New("v1")
	m.ObserveHook(server.Call{Controller: "binder", Operation: webhook.Sync, Status: 200, Took: 2 * time.Second, RequestBytes: 70,
		ResponseBytes: 30})
	m.ObserveHook(server.Call{Controller: "binder", Operation: webhook.Sync, Status: 429})
	answer := httptest.NewRecorder()
	m.Handler().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	for _, line := range []string{
		`hook_calls_total{code="200",controller="binder",hook="sync"} 1`,
		`hook_calls_total{code="429",controller="binder",hook="sync"} 1`,
		`hook_duration_seconds_count{controller="binder",hook="sync"} 1`,
		`hook_duration_seconds_sum{controller="binder",hook="sync"} 2`,
		`hook_request_bytes_sum{controller="binder",hook="sync"} 70`,
		`hook_response_bytes_sum{controller="binder",hook="sync"} 30`,
		`build_info{version="v1"} 1`,
	} {
		if !strings.Contains(answer.Body.String(), "\ntailsyncer_"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
}
