package install

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const regenerate = "run `make manifests`"

func TestChartHasCurrentCopies(t *testing.T) {
	contents := func(pattern string) map[string]string {
		files, err := filepath.Glob(cluster.RepoPath(pattern))
		if err != nil || len(files) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		byName := map[string]string{}
		for _, file := range files {
			content, err := os.ReadFile(file)
			cluster.Must(t, err)
			byName[filepath.Base(file)] = string(content)
		}
		return byName
	}
	for source, copied := range map[string]string{
		"compositecontrollers/*.yaml":         "controllers/*",
		"compositecontrollers/retired/*.yaml": "retired/*",
		"manifests/crds/*.yaml":               "crds/*",
		"manifests/beside/crds/*.yaml":        "beside-crds/*",
		"manifests/monitoring/alerts.yaml":    "alerts.yaml",
		"manifests/monitoring/dashboard.json": "dashboard.json",
	} {
		if diff := cmp.Diff(contents(source), contents(chart+"/files/"+copied)); diff != "" {
			t.Errorf("the chart's copy of %s differs; %s:\n%s", source, regenerate, diff)
		}
	}
	if string(readFile(t, "manifests/metacontroller/values.yaml")) != string(readFile(t, chart+"/files/metacontroller.yaml")) {
		t.Errorf("the chart's copy of Metacontroller's values differs; %s", regenerate)
	}
}

func TestChartAndManifestsInstallTheSame(t *testing.T) {
	for folder, values := range map[string]string{"manifests": "besideStock=false", "manifests/beside": "besideStock=true"} {
		t.Run(folder, func(t *testing.T) {
			plain := kustomize(t, folder)
			maps.Copy(plain, read(t, "manifests/options"))
			delete(plain, "Namespace tailsyncer") // Helm makes that outside the chart.
			charted := helmTemplate(t, "--set", values+",setup.fixedName=true,authProxy.enabled=true")
			if diff := cmp.Diff(plain, charted); diff != "" {
				t.Errorf("%s (-manifests +chart):\n%s", regenerate, diff)
			}
		})
	}
}

func TestManifestsHaveEveryControllerAndCRD(t *testing.T) {
	installed := kustomize(t, "manifests")
	if diff := cmp.Diff(read(t, "compositecontrollers"), installed.controllers()); diff != "" {
		t.Errorf("%s:\n%s", regenerate, diff)
	}
	if diff := cmp.Diff(read(t, "manifests/crds").names(), installed.ofKind("CustomResourceDefinition").names()); diff != "" {
		t.Errorf("%s:\n%s", regenerate, diff)
	}
}

// The golang image refuses to fetch a newer toolchain.
func TestDockerfileHasTheGoOfTheModule(t *testing.T) {
	want := regexp.MustCompile(`(?m)^go (\S+)`).FindSubmatch(readFile(t, "go.mod"))[1]
	got := regexp.MustCompile(`golang:(\S+)`).FindSubmatch(readFile(t, "Dockerfile"))[1]
	if string(got) != string(want) {
		t.Errorf("the Dockerfile has Go %s, and go.mod %s", got, want)
	}
}
