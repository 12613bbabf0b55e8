package render_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
)

const (
	// addPort is a patch that gives the backend the port that wantsPort names.
	addPort   = "{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{name: https, port: 443}]}}"
	listsApp  = "resources: [app.yaml]\n"
	component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
	unbuilt   = "error a/kustomization.yaml kustomization Unreadable"
	secret    = "MARKER"
)

var (
	namedBackend = edit(backend, "{port: 80}", "{name: http, port: 80}")
	wantsPort    = edit(ingress, "number: 80", "name: https")
	// unpatched is served only with addPort.
	unpatched = namedBackend + "\n---\n" + wantsPort
)

func TestKustomizations(t *testing.T) {
	for name, test := range map[string]struct {
		files repository
		want  []string
	}{
		"patched backend": {repository{
			"base/app.yaml": namedBackend, "base/kustomization.yaml": listsApp, "live/ingress.yaml": wantsPort, "live/patches/port.yaml": addPort,
			"live/kustomization.yaml": "resources: [../base, ingress.yaml]\npatches: [{path: patches/port.yaml}]",
		}, []string{served}},
		"a patch that breaks it": {repository{
			"a/app.yaml":           app,
			"a/kustomization.yaml": listsApp + `patches: [{target: {kind: Service}, patch: "- {op: replace, path: /spec/ports/0/port, value: 81}"}]`,
		}, []string{"error a/app.yaml Ingress default/app InvalidIngressBackend", "error a/app.yaml Ingress default/app NoUsableRoute"}},
		"prefix and namespace": {repository{
			".base/app.yaml": app, ".base/Kustomization": listsApp + "namespace: inner",
			"live/kustomization.yml": "resources: [../.base]\nnamespace: shop\nnamePrefix: live-",
		}, []string{"served Ingress shop/live-app"}},
		"component": {repository{
			"a/app.yaml": unpatched, "a/kustomization.yaml": listsApp + "components: [../port]",
			"port/port.yaml": addPort, "port/kustomization.yaml": component + "patches: [{path: port.yaml}]",
		}, []string{served}},
		"component that nothing uses": {
			repository{"port/port.yaml": addPort, "port/kustomization.yaml": component + "patches: [{path: port.yaml}]"},
			[]string{"note port/kustomization.yaml kustomization"},
		},
		"built-in transformer": {repository{
			"a/app.yaml": unpatched, "a/kustomization.yaml": listsApp + "transformers: [config.yaml]", "a/port.yaml": addPort,
			"a/config.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: port}, path: port.yaml}",
		}, []string{served}},
		"replacement from a generator": {repository{
			"a/app.yaml": edit(app, "group: web", "group: unset"), "a/.env": "GROUP=web",
			"a/kustomization.yaml": listsApp + `configMapGenerator: [{name: site, envs: [.env]}]
replacements: [{source: {kind: ConfigMap, fieldPath: data.GROUP},
  targets: [{select: {kind: Ingress}, fieldPaths: ['metadata.annotations.[tailscale.com/proxy-group]']}]}]`,
		}, []string{served}},
		"file above the folder": {
			repository{"common/app.yaml": app, "a/kustomization.yaml": "resources: [../common/app.yaml]"}, []string{served},
		},
		"link inside the input": {repository{
			"base/app.yaml": app, "base/kustomization.yaml": listsApp, "a/linked": "-> ../base", "a/kustomization.yaml": "resources: [linked]",
		}, []string{served}},
		"file that is not listed": {
			repository{"a/app.yaml": app, "a/kustomization.yaml": listsApp, "a/old.yaml": edit(app, "app", "old")},
			[]string{served, "note a/old.yaml Ingress old"},
		},
		"two overlays": {repository{
			"base/app.yaml": app, "base/kustomization.yaml": listsApp,
			"east/kustomization.yaml": "resources: [../base]\nnamespace: east", "west/kustomization.yaml": "resources: [../base]\nnamespace: west",
		}, []string{"served Ingress east/app", "note base/app.yaml Ingress west/app"}},
		"two overlays in one build": {repository{
			"base/app.yaml": app, "base/kustomization.yaml": listsApp, "all/kustomization.yaml": "resources: [../east, ../west]",
			"east/kustomization.yaml": "resources: [../base]\nnamespace: east", "west/kustomization.yaml": "resources: [../base]\nnamespace: west",
		}, []string{"served Ingress east/app", "error base/app.yaml Ingress west/app HostnameTaken"}},
		"patch for what was left out": {repository{
			"a/app.yaml": unpatched, "a/patches.yaml": addPort + "\n---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: theirs}}",
			"a/kustomization.yaml": listsApp + "helmCharts: [{name: theirs}]\npatches: [{path: patches.yaml}]",
		}, []string{served, "note a/kustomization.yaml helmCharts" + leftOut}},
		"older patches for what was left out": {repository{
			"a/app.yaml": unpatched, "a/port.yaml": addPort, "a/theirs.yaml": edit(addPort, "app", "theirs"),
			"a/kustomization.yaml": "resources: [app.yaml, ../../theirs]\npatchesStrategicMerge: [port.yaml, theirs.yaml]",
		}, []string{served, "note a/kustomization.yaml resources[1]" + leftOut}},
		"secrets that are not committed": {
			repository{"a/app.yaml": app, "a/kustomization.yaml": listsApp + "secretGenerator: [{name: keys, envs: [.env]}]"},
			[]string{served, "note a/kustomization.yaml secretGenerator[0].envs[0]" + leftOut},
		},
		"Kustomization of Flux under the same name": {repository{
			"a/app.yaml": app,
			"flux/kustomization.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n" +
				"spec: {path: a, targetNamespace: shop, patches: [{target: {kind: Ingress}}]}",
		}, []string{"served Ingress shop/app", "note flux/kustomization.yaml what Kustomization a changes"}},
		"failure with no bearing": {repository{"a/kustomization.yaml": "resources: [gone.yaml]"}, nil},
	} {
		t.Run(name, func(t *testing.T) { test.files.expect(t, test.want...) })
	}
}

func TestABuiltObjectHasTheLineOfItsManifest(t *testing.T) {
	result := repository{
		"a/app.yaml":           app + "\n---\n" + edit(ingress, "{name: app, a", "{name: app-late, a"),
		"a/kustomization.yaml": listsApp + "namePrefix: x-",
	}.expect(t, "served Ingress default/x-app", "error a/app.yaml Ingress default/x-app-late HostnameTaken")
	if text := output(t, result, "yaml"); result.Problems[0].Source.Line != 6 || strings.Contains(text, "config.kubernetes.io") {
		t.Errorf("got:\n%s", text)
	}
}

func TestAFailedBuildNamesTheCauseAndQuotesNothing(t *testing.T) {
	for addition, want := range map[string]string{
		"patches: [{path: gone.yaml}]": "there is no file repo/a/gone.yaml",
		"components: [.]":              "repo/a/kustomization.yaml includes itself",
		"bases: [empty]":               "the folder repo/a/empty has no kustomization",
		"bases: [broken.yaml]":         "repo/a/broken.yaml, line 2: mapping values are not allowed",
		"bases: [app.yaml]":            "already registered id: Service.v1.[noGrp]/app",
		"patchs: []":                   `unknown field "patchs"`,
		"patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: b}, data: {a: " + secret + "}}'}]": "no resource matches",
		"patches: [{patch: '" + secret + "'}]":                                                 "unable to parse",
		"patchesStrategicMerge: ['{data: " + secret + "}']":                                    "it does not build",
		"secretGenerator: [{name: b, literals: [" + secret + "]}]":                             "it does not build",
		"generators: ['{apiVersion: builtin, kind: SecretGenerator, type: " + secret + "}']":   "it does not build",
		"patches: [{target: {kind: Service}, patch: '- {op: replace, path: /a/b, value: 1}'}]": "doc is missing path: /a/b",
		"openapi: {path: broken.yaml}\npatches: [{patch: '" + backend + "'}]":                  "it does not build",
	} {
		t.Run(want, func(t *testing.T) {
			result := repository{
				"a/app.yaml": app, "a/kustomization.yaml": listsApp + addition, "a/empty/.keep": "", "a/broken.yaml": "a: b\n c: " + secret,
			}.expect(t, unbuilt)
			if text := output(t, result, "text"); !strings.Contains(text, want) || strings.Contains(text, secret) {
				t.Errorf("got:\n%s", text)
			}
		})
	}
}

// fileFields has each way in which a kustomization can name a file, which is FILE.
var fileFields = []string{
	"bases: [FILE]", "components: [FILE]", "crds: [FILE]", "configurations: [FILE]", "openapi: {path: FILE}",
	"generators: [FILE]", "transformers: [FILE]", "validators: [FILE]", "replacements: [{path: FILE}]",
	"patches: [{path: FILE}]", "patchesStrategicMerge: [FILE]", "patchesJson6902: [{path: FILE, target: {name: app}}]",
	"configMapGenerator: [{name: b, files: [FILE]}]", "configMapGenerator: [{name: b, env: FILE}]",
	"secretGenerator: [{name: b, files: [key=FILE]}]", "secretGenerator: [{name: b, envs: [FILE]}]",
	"helmCharts: [{name: b, valuesFile: FILE}]", "helmChartInflationGenerator: [{chartName: b, values: FILE}]",
	"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: b}, path: FILE}']",
	"generators: ['{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: b}, files: [key=FILE]}']",
}

func TestKustomizeGetsNothingFromOutsideTheInput(t *testing.T) {
	if fields := reflect.TypeFor[types.Kustomization]().NumField(); fields != 33 {
		t.Errorf("a kustomization has %d fields now; confine each new one that names a file, and list it in fileFields", fields)
	}
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	outside := edit(backend, "name: app", "name: app, labels: {from: "+secret+"}")
	for _, name := range []string{server.URL + "/b.yaml", strings.ToUpper(server.URL), "../../outside/b.yaml", "link.yaml", "linked/b.yaml"} {
		for _, field := range fileFields {
			repository{
				"a/app.yaml": backend, "a/kustomization.yaml": listsApp + edit(field, "FILE", name),
				"../outside/b.yaml": outside, "a/link.yaml": "-> ../../outside/b.yaml", "a/linked": "-> ../../outside",
			}.write(t)
			read, err := input.Read([]string{"repo/a"}, nil)
			if err != nil || len(read.Unread) != 1 || read.Unread[0].Broken || requests.Load() > 0 {
				t.Fatalf("%s with %s: got %v and %v, after %d requests", field, name, err, read.Unread, requests.Load())
			}
			for _, object := range read.Objects {
				if strings.HasSuffix(object.Build, "a") && (strings.Contains(fmt.Sprint(object.Object["data"]), ":") || object.GetLabels() != nil) {
					t.Errorf("%s with %s: the build has %v", field, name, object.Object)
				}
			}
		}
	}
}

func TestKustomizeRunsNoProgram(t *testing.T) {
	programs := t.TempDir()
	for _, name := range []string{"git", "helm", "plugin"} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\n: >\"$0.ran\"\nexit 1\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", programs)
	for _, addition := range []string{
		"bases: ['git@127.0.0.1:org/repo']", "components: ['file:///org/repo']", "helmCharts: [{name: b}]",
		"generators: ['{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: b}, name: b}']",
		"transformers: [function.yaml]", "validators: ['ssh://127.0.0.1/org/repo']",
	} {
		result := repository{
			"group.yaml": group, "a/app.yaml": app, "a/kustomization.yaml": listsApp + addition,
			"a/function.yaml": "{apiVersion: example.com/v1, kind: Edit, metadata: {name: b, annotations: " +
				"{config.kubernetes.io/function: 'exec: {path: " + programs + "/plugin}'}}}",
		}.render(t)
		if len(result.Names) != 1 || result.Count(render.Note) != 1 || result.Err() != nil {
			t.Errorf("%s: got:\n%s", addition, output(t, result, "text"))
		}
	}
	// A folder of the input is a folder, whatever its name looks like.
	repository{
		"a/git@127.0.0.1:org/repo/app.yaml": app, "a/git@127.0.0.1:org/repo/kustomization.yaml": listsApp,
		"a/kustomization.yaml": "resources: ['git@127.0.0.1:org/repo']",
	}.expect(t, served)
	if ran, _ := filepath.Glob(programs + "/*.ran"); len(ran) > 0 {
		t.Errorf("these ran: %v", ran)
	}
}

func TestAnOverlayIsBuiltWithTheBaseThatIsNamed(t *testing.T) {
	repository{
		"group.yaml": group, "base/app.yaml": namedBackend, "base/kustomization.yaml": listsApp, "live/port.yaml": addPort,
		"live/app.yaml": wantsPort, "live/kustomization.yaml": "resources: [../base, app.yaml]\npatches: [{path: port.yaml}]",
	}.write(t)
	if result := renderPaths(t, "repo/group.yaml", "repo/live"); result.Err() != nil || result.Count(render.Note) != 2 {
		t.Errorf("without the base, got:\n%s", output(t, result, "text"))
	}
	if result := renderPaths(t, "repo/group.yaml", "repo/live", "repo/base"); len(result.Problems) != 0 || len(result.Names) != 1 {
		t.Errorf("with the base, got:\n%s", output(t, result, "text"))
	}
}

func TestABuildThatDoublesAtEachLevelIsNotBegun(t *testing.T) {
	files := repository{"0/app.yaml": app, "0/kustomization.yaml": listsApp}
	for level := 1; level <= 40; level++ {
		files[fmt.Sprint(level, "/kustomization.yaml")] = fmt.Sprintf("resources: [../%da, ../%[1]db]", level)
		for _, side := range []string{"a", "b"} {
			files[fmt.Sprint(level, side, "/kustomization.yaml")] = fmt.Sprintf("resources: [../%d]\nnamePrefix: %s", level-1, side)
		}
	}
	if result := files.expect(t, "note 40/kustomization.yaml kustomization"); !strings.Contains(result.Problems[0].Message, "more than 3000") {
		t.Errorf("got %v", result.Problems)
	}
}

func TestTheLimitOnAliasesHoldsForKustomize(t *testing.T) {
	aliases := "{a: &a " + strings.Repeat("x", 100_000) + ", b: [" + strings.Repeat("*a,", 100) + "]}"
	for _, addition := range []string{
		"bases: [.aliases.yaml]", "patches: [{path: .aliases.yaml}]", "patches: [{path: marked}]", "patches: [{patch: '" + aliases + "'}]",
	} {
		repository{
			"app.yaml": app, "kustomization.yaml": listsApp + addition, ".aliases.yaml": aliases, "marked": "--- [\n" + aliases + "]",
		}.write(t)
		if _, err := input.Read([]string{"repo"}, nil); err == nil || !strings.Contains(err.Error(), "aliases may stand for 8 MiB") {
			t.Errorf("%.40s: got %v", addition, err)
		}
	}
}
