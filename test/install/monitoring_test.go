package install

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder"
	"github.com/tailsyncer/tailsyncer/internal/server/metrics"
	"github.com/tailsyncer/tailsyncer/internal/server"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

var (
	metricName = regexp.MustCompile(`tailsyncer_\w+`)
	// labelUse finds the labels that a query groups by, and those that it matches.
	labelUse = regexp.MustCompile(`by \(([^)]*)\)|(\w+)(?:=|!=|=~|!~)"`)
	// Every replica has its own copy of these, so a plain sum would count things twice.
	clusterWide = regexp.MustCompile(`tailsyncer_(hostnames|egress_services|proxy_groups|certificate_expiry_timestamp_seconds)\b(\{[^}]*\})?(\s+and on \(instance\) topk\(1, )?`)
)

// scrape returns one sample line of each series name of a replica that has seen a bit of everything.
func scrape() map[string]string {
	replica := metrics.New("test", time.Now)
	replica.ObserveHook(server.Call{Controller: "binder", Operation: webhook.Sync, Status: http.StatusOK})
	replica.ObserveAPI(tailnet.OpToken, tailnet.ResultOK, time.Second)
	replica.ObserveInventory(binder.Inventory{VIPServices: webhook.Set[v1alpha1.VIPService]{"app": {
		Spec:   v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseBound},
		Status: v1alpha1.VIPServiceStatus{Certificate: &v1alpha1.Certificate{NotAfter: new(metav1.Now())}},
	}}})
	replica.WatchServer(server.New(server.Options{Limits: server.DefaultLimits()}))
	replica.WatchCertificate(time.Now)

	page := httptest.NewRecorder()
	replica.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	samples := map[string]string{}
	for line := range strings.Lines(page.Body.String()) {
		if strings.HasPrefix(line, "tailsyncer_") {
			samples[metricName.FindString(line)] = line
		}
	}
	return samples
}

type query struct{ Expr string }

func queries(t *testing.T) []query {
	var alerts struct{ Groups []struct{ Rules []query } }
	var dashboard struct{ Panels []struct{ Targets []query } }
	cluster.Must(t, yaml.Unmarshal(readFile(t, "manifests/monitoring/alerts.yaml"), &alerts))
	cluster.Must(t, json.Unmarshal(readFile(t, "manifests/monitoring/dashboard.json"), &dashboard))
	all := alerts.Groups[0].Rules
	for _, panel := range dashboard.Panels {
		all = append(all, panel.Targets...)
	}
	if len(all) == len(alerts.Groups[0].Rules) {
		t.Fatal("the dashboard has no queries")
	}
	return all
}

func TestQueriesNameOnlyMetricsAndLabelsThatExist(t *testing.T) {
	samples := scrape()
	for _, query := range queries(t) {
		var used string
		for _, name := range metricName.FindAllString(query.Expr, -1) {
			if samples[name] == "" {
				t.Errorf("no metric %s, in %s", name, query.Expr)
			}
			used += samples[name]
		}
		if used == "" {
			t.Errorf("no metric of ours in %s", query.Expr)
		}
		for _, match := range labelUse.FindAllStringSubmatch(query.Expr, -1) {
			for label := range strings.SplitSeq(match[1]+match[2], ", ") {
				if label != "instance" && !strings.Contains(used, label+`="`) {
					t.Errorf("no label %s, in %s", label, query.Expr)
				}
			}
		}
	}
}

func TestQueriesReadClusterWideGaugesFromOneReplica(t *testing.T) {
	for _, query := range queries(t) {
		for _, match := range clusterWide.FindAllStringSubmatch(query.Expr, -1) {
			if match[3] == "" {
				t.Errorf("%s is read from every replica, in %s", match[0], query.Expr)
			}
		}
	}
}

func TestAlertsWithTwoReplicas(t *testing.T) {
	output(t, os.DevNull, "promtool", "test", "rules", "test/install/testdata/alerts.yaml")
}

func TestQueriesParse(t *testing.T) {
	rules := "groups:\n- name: queries\n  rules:\n"
	for i, query := range queries(t) {
		rules += fmt.Sprintf("  - {record: query%d, expr: %q}\n", i, strings.ReplaceAll(query.Expr, "$__rate_interval", "1m"))
	}
	file := filepath.Join(t.TempDir(), "rules.yaml")
	cluster.Must(t, os.WriteFile(file, []byte(rules), 0o600))
	output(t, os.DevNull, "promtool", "check", "rules", file)
}
