package install

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/reference"
	"github.com/tailsyncer/tailsyncer/internal/server"
	"github.com/tailsyncer/tailsyncer/internal/server/metrics"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

var update = flag.Bool("update", false, "rewrite the metrics in docs/reference.md")

var (
	metricName = regexp.MustCompile(`tailsyncer_\w+`)
	// labelUse finds the labels that a query groups by, and those that it matches.
	labelUse = regexp.MustCompile(`by \(([^)]*)\)|(\w+)(?:=|!=|=~|!~)"`)
	// Every replica has its own copy of these, so a plain sum would count things twice.
	clusterWide = regexp.MustCompile(`tailsyncer_(hostnames|egress_services|proxy_groups|certificate_expiry_timestamp_seconds)\b` +
		`(\{[^}]*\})?(\s+and on \(instance\) topk\(1, )?`)
)

// metricsPage returns the metrics of a replica that has seen a bit of everything.
func metricsPage(t *testing.T) string {
	t.Helper()
	replica := metrics.New("test")
	all := newHooks(t, hooks.Options{Settings: hooks.DefaultSettings(), Metrics: replica.Registerer()})
	service := &v1alpha1.VIPService{
		TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "VIPService"),
		ObjectMeta: metav1.ObjectMeta{Name: "app", UID: "1"},
		Spec: v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseBound, FQDN: "app.example.ts.net", OperatorID: "us",
			Offer: v1alpha1.Offer{Hostname: "app"}},
	}
	binder := &v1alpha1.Binder{TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Binder"),
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName, UID: "2"}, Status: v1alpha1.BinderStatus{Home: &v1alpha1.Home{}}}
	var shards []webhooktest.Object
	for i := range names.ShardCount {
		shards = append(shards, &v1alpha1.Shard{
			TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Shard"), ObjectMeta: metav1.ObjectMeta{Name: names.Shard(i), UID: "3"},
			Status: v1alpha1.ShardStatus{Tally: `{"census": {"expiry": {"app": 1}}}`},
		})
	}
	for controller, request := range map[string]webhooktest.Request{
		"binder":     {Parent: binder, Children: shards},
		"vipservice": {Parent: service, Related: []webhooktest.Object{binder}},
	} {
		_, err := all.Call(t.Context(), controller, "sync", request.Body(t))
		cluster.Must(t, err)
	}
	replica.ObserveHook(server.Call{Controller: "binder", Operation: webhook.Sync, Status: http.StatusOK})
	replica.WatchServer(server.New(server.Options{Hooks: all, Limits: server.DefaultLimits()}))
	replica.WatchCertificate(time.Now)

	page := httptest.NewRecorder()
	replica.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return page.Body.String()
}

func TestTheManualListsEveryMetric(t *testing.T) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(metricsPage(t)))
	cluster.Must(t, err)
	reference.Page{Root: cluster.RepoPath(), Update: *update}.Check(t, "metrics", reference.Metrics(slices.Collect(maps.Values(families))))
}

// scrape returns one sample line of each series name.
func scrape(t *testing.T) map[string]string {
	t.Helper()
	samples := map[string]string{}
	for line := range strings.Lines(metricsPage(t)) {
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
	samples := scrape(t)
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
