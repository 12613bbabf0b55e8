package install

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func syncerPod(t *testing.T, installed objects) corev1.PodSpec {
	t.Helper()
	return typed[appsv1.Deployment](t, installed["Deployment tailsyncer"]).Spec.Template.Spec
}

func variables(container corev1.Container) map[string]string {
	values := map[string]string{}
	for _, variable := range container.Env {
		values[variable.Name] = variable.Value
	}
	return values
}

func text(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	cluster.Must(t, err)
	return string(encoded)
}

func TestSyncerIsConfined(t *testing.T) {
	installed := helmTemplate(t)
	pod := syncerPod(t, installed)
	container := pod.Containers[0]
	for claim, holds := range map[string]bool{
		"has two replicas":      *typed[appsv1.Deployment](t, installed["Deployment tailsyncer"]).Spec.Replicas == 2,
		"gets no token":         !*pod.AutomountServiceAccountToken && !strings.Contains(text(t, pod), `"serviceAccountToken"`),
		"is not root":           *pod.SecurityContext.RunAsNonRoot,
		"has a read-only root":  *container.SecurityContext.ReadOnlyRootFilesystem,
		"has both probes":       container.ReadinessProbe != nil && container.LivenessProbe != nil,
		"has a budget":          installed["PodDisruptionBudget tailsyncer"] != nil,
		"has no Secret in Helm": len(installed.ofKind("Secret")) == 0,
	} {
		if !holds {
			t.Errorf("not so: the syncer %s", claim)
		}
	}
	for name, binding := range installed.ofKind("RoleBinding", "ClusterRoleBinding") {
		for _, subject := range typed[rbacv1.RoleBinding](t, binding).Subjects {
			if subject.Name == pod.ServiceAccountName {
				t.Errorf("%s gives the syncer a role", name)
			}
		}
	}
}

func TestNetworkPolicyOpensOnlyTheWebhookToAll(t *testing.T) {
	var metacontroller struct{ NameOverride string }
	cluster.Must(t, yaml.Unmarshal(readFile(t, "manifests/metacontroller/values.yaml"), &metacontroller))
	hooks := `{"ports":[{"protocol":"TCP","port":"hooks"}],` +
		`"from":[{"podSelector":{"matchLabels":{"app.kubernetes.io/name":"` + metacontroller.NameOverride +
		`"}},"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"metacontroller"}}}]}`
	metrics := `{"ports":[{"protocol":"TCP","port":"metrics"}],` +
		`"from":[{"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"monitoring"}}}]}`
	webhook := `{"ports":[{"protocol":"TCP","port":"admission"}]}`

	for values, want := range map[string]string{
		"networkPolicy.enabled=true":     "[" + hooks + "," + webhook + "," + metrics + "]",
		"networkPolicy.scrapers=[]":      "[" + hooks + "," + webhook + "]",
		"admissionWebhook.enabled=false": "[" + hooks + "," + metrics + "]",
	} {
		policy := typed[networkingv1.NetworkPolicy](t, helmTemplate(t, "--set-json", values)["NetworkPolicy tailsyncer"])
		if got := text(t, policy.Spec.Ingress); got != want {
			t.Errorf("%s:\n got %s\nwant %s", values, got, want)
		}
	}
}

func TestTheWebhookCanBeTurnedOff(t *testing.T) {
	installed := helmTemplate(t, "--set", "admissionWebhook.enabled=false")
	for _, name := range []string{"Deployment tailsyncer", "Service tailsyncer"} {
		if strings.Contains(text(t, installed[name]), "admission") {
			t.Errorf("%s still has the webhook", name)
		}
	}
	if installed["DecoratorController tailsyncer-admission"] != nil || installed["DecoratorController tailsyncer-anchor"] == nil {
		t.Errorf("objects: %v", installed.names())
	}
}

func TestOtherNamespacesAndClass(t *testing.T) {
	// Names that YAML would take for a number and a boolean.
	installed := helmTemplate(t, "--namespace=123", "--set-string", "proxies.namespace=no,ingressClass.name=private",
		"--set", "authProxy.enabled=true")
	whole := text(t, installed)
	for _, stale := range []string{`"namespace":"tailsyncer"`, `"namespace":"tailscale"`, `"name":"tailscale"`,
		"tailsyncer.tailsyncer.svc", "=tailsyncer\""} {
		if strings.Contains(whole, stale) {
			t.Errorf("%s is still there", stale)
		}
	}
	for _, want := range []string{`"url":"https://tailsyncer.123.svc:8443/v1/binder.3/sync"`,
		`"key":"token","name":"tailsyncer-hook","namespace":"123"`} {
		if !strings.Contains(whole, want) {
			t.Errorf("%s is missing", want)
		}
	}
	environment := variables(syncerPod(t, installed).Containers[0])
	if environment["OPERATOR_NAMESPACE"] != "no" || installed["Namespace no"] == nil ||
		environment["OPERATOR_INGRESS_CLASS_NAME"] != "private" || installed["IngressClass private"] == nil {
		t.Errorf("environment %v, objects %v", environment, installed.names())
	}
}

func TestSettingsBecomeFlags(t *testing.T) {
	args := func(values ...string) []string { return syncerPod(t, helmTemplate(t, values...)).Containers[0].Args }
	got := args("--set", "settings.api-rate=0,settings.exclusive=false",
		"--set-json", `settings={"max-claims-per-namespace":1000000,"proxy-tags":["tag:a","tag:b"],"operator-id":"a:#b","log-level":null}`)
	want := append(args(), "--api-rate=0", "--exclusive=false", "--max-claims-per-namespace=1000000", "--operator-id=a:#b",
		"--proxy-tags=tag:a,tag:b")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCredentials(t *testing.T) {
	t.Run("from values", func(t *testing.T) {
		secret := typed[corev1.Secret](t, helmTemplate(t, "--set", "oauth.clientId=id,oauth.clientSecret=a: #b")["Secret operator-oauth"])
		if diff := cmp.Diff(map[string][]byte{"client_id": []byte("id"), "client_secret": []byte("a: #b")}, secret.Data); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("workload identity", func(t *testing.T) {
		pod := syncerPod(t, helmTemplate(t, "--set", "oauth.clientId=id,oauth.audience=tailnet"))
		environment, volumes := variables(pod.Containers[0]), text(t, pod.Volumes)
		if environment["CLIENT_ID"] != "id" || environment["CLIENT_SECRET_FILE"] != "" || *pod.AutomountServiceAccountToken ||
			!strings.Contains(volumes, `"audience":"tailnet"`) || strings.Contains(volumes, "operator-oauth") {
			t.Errorf("environment %v, volumes %s", environment, volumes)
		}
	})
}

func TestOptionalChildren(t *testing.T) {
	listing := func(installed objects, resource string) (names []string) {
		for _, name := range installed.controllers().names() {
			if strings.Contains(text(t, installed[name]), `"resource":"`+resource+`"`) {
				names = append(names, installed[name].GetName())
			}
		}
		return names
	}
	standard, changed := helmTemplate(t), helmTemplate(t, "--set", "events=false,proxies.serviceMonitors=true")
	gateways := helmTemplate(t, "--set", "gatewayAPI.enabled=true")
	records := helmTemplate(t, "--set", "gatewayAPI.enabled=true,gatewayAPI.dnsEndpoints=true")
	for _, check := range []struct{ got, want []string }{
		{listing(standard, "gateways"), nil},
		{listing(gateways, "gateways"), []string{"tailsyncer-gateway", "tailsyncer-gatewaymarker"}},
		{listing(gateways, "dnsendpoints"), nil},
		{listing(records, "dnsendpoints"), []string{"tailsyncer-gateway"}},
		{listing(standard, "events"), listing(read(t, "compositecontrollers"), "events")},
		{listing(changed, "events"), nil},
		{listing(standard, "servicemonitors"), nil},
		{listing(changed, "servicemonitors"), listing(standard, "statefulsets")},
		{listing(changed, "exposures"), listing(standard, "exposures")},
	} {
		if !slices.Equal(check.got, check.want) {
			t.Errorf("got %v, want %v", check.got, check.want)
		}
	}
}

func TestBesideLeavesTheStockOperatorItsOwn(t *testing.T) {
	installed := helmTemplate(t, "--set", "besideStock=true")
	for _, name := range installed.names() {
		if strings.Contains(name, "tailscale") {
			t.Errorf("%s belongs to the stock chart", name)
		}
	}
	if controllers := text(t, installed.controllers()); strings.Contains(controllers, "tailscale.com/v1alpha1") {
		t.Errorf("a controller watches the stock kinds, and needs the annotation tailsyncer.dev/not-beside-stock: %s", controllers)
	}
	if installed["CustomResourceDefinition proxygroups.tailsyncer.dev"] == nil ||
		!slices.Contains(syncerPod(t, installed).Containers[0].Args, "--api-group=tailsyncer.dev") {
		t.Error("ProxyGroup is not served under tailsyncer.dev")
	}
}

func TestRenderingIsStableAndAChangedJobIsANewOne(t *testing.T) {
	first := helmTemplate(t)
	if diff := cmp.Diff(first, helmTemplate(t)); diff != "" {
		t.Errorf("two renderings differ, which a GitOps tool would chase:\n%s", diff)
	}
	if upgraded := helmTemplate(t, "--set", "image.tag=next").ofKind("Job").names(); slices.Equal(upgraded, first.ofKind("Job").names()) {
		t.Errorf("%v keeps its name, so the upgrade would be refused", upgraded)
	}
}

func TestMonitoringObjects(t *testing.T) {
	installed := helmTemplate(t, "--set", "monitoring.serviceMonitor=true,monitoring.alerts=true,"+
		"monitoring.dashboard=true,monitoring.labels.release=watch")
	for _, kind := range []string{"ServiceMonitor", "PrometheusRule", "ConfigMap"} {
		if object := installed[kind+" tailsyncer"]; object == nil || object.GetLabels()["release"] != "watch" {
			t.Fatalf("%s = %v", kind, object)
		}
	}
	var alerts any
	cluster.Must(t, yaml.Unmarshal(readFile(t, "manifests/monitoring/alerts.yaml"), &alerts))
	if diff := cmp.Diff(alerts, installed["PrometheusRule tailsyncer"].Object["spec"]); diff != "" {
		t.Error(diff)
	}
	dashboard := typed[corev1.ConfigMap](t, installed["ConfigMap tailsyncer"])
	if dashboard.Data["tailsyncer.json"] != string(readFile(t, "manifests/monitoring/dashboard.json")) ||
		dashboard.Labels["grafana_dashboard"] != "1" {
		t.Errorf("dashboard = %v", dashboard)
	}
}
