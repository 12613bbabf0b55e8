package install

import (
	"os"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// recipeValues returns the flag for the values that a recipe gives the chart.
func recipeValues(t *testing.T, tool string) string {
	t.Helper()
	recipe := read(t, "manifests/recipes/"+tool+".yaml")
	object, path := recipe["HelmRelease tailsyncer"], []string{"spec", "values"}
	if tool == "argocd" {
		object, path = recipe["Application tailsyncer"], []string{"spec", "source", "helm", "valuesObject"}
	}
	values, found, err := unstructured.NestedMap(object.Object, path...)
	if !found {
		t.Fatalf("the recipe for %s has no values: %v", tool, err)
	}
	return valuesFile(t, text(t, values))
}

func TestRecipesGiveAGitOpsToolNothingToChase(t *testing.T) {
	for _, tool := range []string{"argocd", "flux"} {
		render := func() string {
			return output(t, os.DevNull, "helm", templateArgs("--include-crds", recipeValues(t, tool))...)
		}
		manifest := render()
		if manifest != render() {
			t.Errorf("%s: two renderings differ", tool)
		}
		installed := index(t, manifest)
		checkNothingDeletesItself(t, installed)
		// The proxies' namespace is all that the chart looks up.
		if made := installed.ofKind("Namespace", "Secret", "Binder"); len(made) > 0 {
			t.Errorf("%s: the chart has %v", tool, made.names())
		}
		wantIn(t, tool, read(t, "manifests/recipes/"+tool+".yaml")["Namespace tailscale"], `enforce":"privileged"`, "rune")
	}
}

func TestThePlainManifestsSuitAGitOpsTool(t *testing.T) {
	installed := kustomize(t, "manifests")
	checkNothingDeletesItself(t, installed)
	wantIn(t, "the Job, which is immutable,", installed["Job tailsyncer-setup"].GetAnnotations(), "Force=true,Replace=true",
		`fluxcd.io/force":"enabled"`)
}

func checkNothingDeletesItself(t *testing.T, installed objects) {
	t.Helper()
	for name, object := range installed {
		if object.GetAnnotations()["helm.sh/hook"] != "" ||
			object.GetKind() == "Job" && typed[batchv1.Job](t, object).Spec.TTLSecondsAfterFinished != nil {
			t.Errorf("%s does not stay", name)
		}
	}
}
