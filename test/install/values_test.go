package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const (
	marker           = "DecoratorController tailsyncer-marker"
	productionValues = "--values=test/install/testdata/production.yaml"
	registryRecipe   = "manifests/recipes/private-registry/"
)

// valuesFile returns the flag for a file of values. Numbers are read in another way than after --set.
func valuesFile(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "values.yaml")
	cluster.Must(t, os.WriteFile(file, []byte(content), 0o600))
	return "--values=" + file
}

// podTemplates returns the Pods by the name of their container.
func podTemplates(t *testing.T, installed objects) map[string]corev1.PodTemplateSpec {
	t.Helper()
	pods := map[string]corev1.PodTemplateSpec{}
	for _, object := range installed.ofKind("Deployment") {
		pod := typed[appsv1.Deployment](t, object).Spec.Template
		pods[pod.Spec.Containers[0].Name] = pod
	}
	for _, object := range installed.ofKind("Job") {
		pods["setup"] = typed[batchv1.Job](t, object).Spec.Template
	}
	return pods
}

func wantIn(t *testing.T, what string, value any, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if whole := text(t, value); !strings.Contains(whole, fragment) {
			t.Errorf("%s lacks %s:\n%s", what, fragment, whole)
		}
	}
}

func TestProductionValuesReachTheirObjects(t *testing.T) {
	installed := helmTemplate(t, productionValues, "--set", "global.commonLabels.cost=edge,oauth.clientId=i,oauth.clientSecret=s",
		"--set", "authProxy.enabled=true,monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true")
	for name, object := range installed {
		wantIn(t, name, object.GetLabels(), `"team":"platform"`, `"cost":"edge"`)
		spec, _ := object.Object["spec"].(map[string]any)
		if strings.Contains(text(t, []any{spec["selector"], spec["podSelector"]}), "platform") {
			t.Errorf("%s selects by a common label, which could then never change", name)
		}
	}
	pods := podTemplates(t, installed)
	for name, pod := range pods {
		wantIn(t, name, pod, `"team":"platform"`, `"priorityClassName":"system-cluster-critical"`,
			`"nodeSelector":{"kubernetes.io/os":"linux"}`, `"readOnlyRootFilesystem":true`)
	}
	const zones = `"topologyKey":"topology.kubernetes.io/zone","whenUnsatisfiable":"ScheduleAnyway",` +
		`"labelSelector":{"matchLabels":{"app.kubernetes.io/component":`
	wantIn(t, "the syncer", pods["syncer"], `"scrape":"syncer"`, `"example.com/part":"syncer"`, zones+`"syncer"`,
		`"configMap":{"name":"corporate-ca"}`, `"mountPath":"/corporate-ca"`, `"SSL_CERT_DIR"`)
	wantIn(t, "the Job", pods["setup"], `"scrape":"none"`, `"sidecar.istio.io/inject":"false"`, zones+`"setup"`,
		`"emptyDir":{}`, `"mountPath":"/scratch"`, `"TZ"`, `"memory":"200Mi"`)
	wantIn(t, "Metacontroller", pods["metacontroller"], `"scrape":"metacontroller"`, `"example.com/part":"metacontroller"`, `"--workers=12"]`,
		`"env":[{"name":"GOGC","value":"50"},{"name":"GOMEMLIMIT","value":"3400MiB"}]`, `"limits":{"memory":"4Gi"},"requests":{`)
	for name, want := range map[string]string{"ServiceAccount tailsyncer": "syncer", "ServiceAccount tailsyncer-setup": "setup",
		"Deployment tailsyncer": "deployment"} {
		wantIn(t, name, installed[name].GetAnnotations(), `:"`+want+`"`)
	}
}

func TestThePrivateRegistryRecipeCoversEveryPod(t *testing.T) {
	pods := podTemplates(t, helmTemplate(t, "--values="+registryRecipe+"values.yaml", "--set", "metacontroller.install=true,image.tag=v1"))
	class := typed[tailscale.ProxyClass](t, read(t, registryRecipe+"proxyclass.yaml")["ProxyClass platform"]).Spec.StatefulSet.Pod
	for name, image := range map[string]string{"syncer": "tailsyncer:v1", "setup": "tailsyncer:v1",
		"metacontroller": "metacontroller/metacontroller:v4.17.2"} {
		wantIn(t, name, pods[name], `"image":"registry.example.com/`+image+`"`, `"imagePullSecrets":`+text(t, class.ImagePullSecrets),
			`"tolerations":`+text(t, class.Tolerations))
	}
	wantIn(t, "the syncer", pods["syncer"], `"--default-proxy-class=platform"`,
		`"--proxy-image=registry.example.com/`+settings.Default().ProxyImage+`"`,
		`"--k8s-proxy-image=registry.example.com/`+settings.Default().K8sProxyImage+`"`)
}

func TestValuesThatWork(t *testing.T) {
	digest := "sha256:" + strings.Repeat("0", 64)
	for values, want := range map[string]string{
		`image: {tag: "20261225"}`:        `"image":"tailsyncer.invalid/tailsyncer:20261225"`,
		`image: {digest: ` + digest + `}`: `"image":"tailsyncer.invalid/tailsyncer@` + digest,
		`{global: {imageRegistry: "mirror:5000/a/"}, image: {repository: team/syncer}}`:             `"image":"mirror:5000/a/team/syncer:`,
		`{global: {imageRegistry: mirror.test/a}, image: {repository: mirror.test/a/syncer}}`:       `"image":"mirror.test/a/syncer:`,
		`{global: {imageRegistry: mirror.test}, settings: {proxy-image: "ghcr.io/a/tailscale:v2"}}`: `"--proxy-image=mirror.test/a/tailscale:v2"`,

		`{global: {imagePullSecrets: [a, {name: b}]}, imagePullSecrets: [{name: a}]}`: `"imagePullSecrets":[{"name":"a"},{"name":"b"}]`,

		`nodeSelector: {}`:                                          `"nodeSelector":{"kubernetes.io/os":"linux"}`,
		`global: {nodeSelector: {pool: system}}`:                    `"nodeSelector":{"pool":"system"}`,
		`global: {priorityClassName: high, somebodyElses: 1}`:       `"priorityClassName":"high"`,
		`settings: {max-claims-per-namespace: 20261225}`:            `"--max-claims-per-namespace=20261225"`,
		`settings: {log-level: " Debug\n", drain-timeout: 0}`:       `"--drain-timeout=0","--log-level=Debug"`,
		`settings: {max-body-size: 1G, max-bytes-in-flight: 1Gi}`:   `"--max-body-size=1G"`,
		`extraEnv: [{name: GOMEMLIMIT, value: 1GiB}]`:               `"value":"true"},{"name":"GOMEMLIMIT","value":"1GiB"}]`,
		`oauth: {volume: {csi: {driver: vault}}}`:                   `{"name":"oauth","csi":{"driver":"vault"}}`,
		`containerSecurityContext: {readOnlyRootFilesystem: false}`: `"readOnlyRootFilesystem":false,"allowPrivilegeEscalation":false`,
	} {
		wantIn(t, values, syncerPod(t, helmTemplate(t, valuesFile(t, values))), want)
	}
	wantIn(t, "a tag after --set", syncerPod(t, helmTemplate(t, "--set", "image.tag=20261225")), `:20261225"`)
}

func TestValuesThatAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		`proxies: {namespace: tailsyncer}`:                     "install the chart in another",
		`proxies: {namespace: Not_One}`:                        "namespace",
		`oauth: {audience: a}`:                                 "needs oauth.clientId",
		`oauth: {clientSecret: s}`:                             "needs oauth.clientId",
		`oauth: {clientId: i}`:                                 "needs oauth.clientSecret",
		`oauth: {clientId: i, clientSecret: s, audience: a}`:   "not both",
		`oauth: {clientId: i, audience: a, volume: {csi: {}}}`: "set only one",
		`oauth: {secretName: tailsyncer-hook}`:                 "holds the hook token",
		`besidestock: true`:                                    "besidestock",
		`events: "no"`:                                         "events",

		`image: {tag: 20261225}`:                 "put image.tag in quotes",
		`image: {tag: 1.0}`:                      "put image.tag in quotes",
		`image: {tag: 1.10}`:                     "tag",
		`image: {repository: "a.test/b:v1"}`:     "repository",
		`image: {digest: abc}`:                   "digest",
		`global: {imageRegistry: "https://a.b"}`: "imageRegistry",

		`settings: {proxy-tag: "tag:a"}`:                                  "settings.proxy-tag is not a flag",
		`settings: {operator-namespace: tailsyncer}`:                      "set proxies.namespace",
		`settings: {listen: ":9"}`:                                        "port 8443",
		`settings: {ingress-class: private}`:                              "set ingressClass.name",
		`settings: {drain-timeout: 120}`:                                  `settings.drain-timeout is "120": want a duration`,
		`settings: {log-level: verbose}`:                                  "want one of debug",
		`settings: {proxy-tags: [k8s]}`:                                   "must start with 'tag:'",
		`settings: {hostname-suffix: no}`:                                 "put settings.hostname-suffix in quotes",
		`settings: {operator-id: 0123}`:                                   "put settings.operator-id in quotes",
		`settings: {max-body-size: 512Mi}`:                                "must be at least settings.max-body-size",
		`extraEnv: [{name: OPERATOR_NAMESPACE}]`:                          "set proxies.namespace",
		`extraEnv: [{name: A, value: 1}]`:                                 "extraEnv",
		`{extraEnv: [{name: PROXY_IMAGE}], global: {imageRegistry: a.b}}`: "set only settings.proxy-image",

		`{besideStock: true, settings: {ungrouped: Group}}`: "leave settings.ungrouped empty",

		`podLabels: {app.kubernetes.io/name: other}`:     "podLabels has app.kubernetes.io/name",
		`commonLabels: {app.kubernetes.io/component: a}`: "commonLabels has app.kubernetes.io/component",
		`commonLabels: {team: two words}`:                "team",
		`extraVolumes: [{name: hook}]`:                   "a volume of the chart's",
		`setup: {extraVolumeMounts: [{name: ca}]}`:       "which setup.extraVolumes lacks",
		`metacontroller: {install: true, namespace: a}`:  "leave metacontroller.namespace empty",
	} {
		if message, err := execute(t, os.DevNull, "helm", templateArgs(valuesFile(t, values))...); err == nil ||
			!strings.Contains(message, want) {
			t.Errorf("%s: got %v, %.300s; want an error with %q", values, err, message, want)
		}
	}
}

func TestTheNetworkPolicyAdmitsTheMetacontrollerThatIsNamed(t *testing.T) {
	peer := func(installed objects) networkingv1.NetworkPolicyPeer {
		return typed[networkingv1.NetworkPolicy](t, installed["NetworkPolicy tailsyncer"]).Spec.Ingress[0].From[0]
	}
	for _, labels := range []string{"{app: mc}", "{app: mc, app.kubernetes.io/name: null}"} {
		got := peer(helmTemplate(t, valuesFile(t, "metacontroller: {namespace: system, podLabels: "+labels+"}")))
		wantIn(t, labels, got, `"podSelector":{"matchLabels":{"app":"mc"}}`, `metadata.name":"system"`)
	}
	installed := helmTemplate(t, "--set", "metacontroller.install=true")
	if diff := cmp.Diff(podTemplates(t, installed)["metacontroller"].Labels, peer(installed).PodSelector.MatchLabels); diff != "" {
		t.Error(diff)
	}
	wantIn(t, "the chart's own", peer(installed), `metadata.name":"tailsyncer"`)
}

func TestNoSharedNamespaceIsMadePrivileged(t *testing.T) {
	for _, namespace := range []string{"default", "kube-system", "metacontroller"} {
		if made := helmTemplate(t, "--set", "proxies.namespace="+namespace).ofKind("Namespace"); len(made) > 0 {
			t.Errorf("the chart has %v", made.names())
		}
	}
}

func TestWithNoClusterToAskMetacontrollerComesOnlyWhenAskedFor(t *testing.T) {
	theirs := func(args ...string) []string {
		return slices.DeleteFunc(helmTemplate(t, append(args, "--include-crds")...).names(), func(name string) bool {
			return !strings.Contains(name, "metacontroller")
		})
	}
	if without, with := theirs(), theirs("--set", "metacontroller.install=true"); len(without) != 0 || len(with) != 8 {
		t.Errorf("without: %v\nwith: %v", without, with)
	}
	restartsWith := func(value string) string {
		return text(t, podTemplates(t, helmTemplate(t, "--set", "metacontroller.install=true,"+value))["metacontroller"].Annotations)
	}
	if usual := restartsWith("replicas=3"); usual == restartsWith("image.tag=next") || usual == restartsWith("settings.hostname-suffix=a") {
		t.Error("Metacontroller would keep the customize answers of a syncer that has changed")
	}
}

// Without the marker, no Ingress or Service is served, even one that names a group.
func TestTheMarkerComesInEveryMode(t *testing.T) {
	for _, values := range []string{`{}`, `besideStock: true`, `settings: {ungrouped: " Ignore"}`} {
		if helmTemplate(t, valuesFile(t, values))[marker] == nil {
			t.Errorf("%s: it is not installed", values)
		}
	}
}
