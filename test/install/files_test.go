package install

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const chart = "charts/tailsyncer"

// objects are indexed by "Kind name".
type objects map[string]*unstructured.Unstructured

func (o objects) names() []string { return slices.Sorted(maps.Keys(o)) }

func (o objects) ofKind(kinds ...string) objects {
	kept := maps.Clone(o)
	maps.DeleteFunc(kept, func(_ string, object *unstructured.Unstructured) bool {
		return !slices.Contains(kinds, object.GetKind())
	})
	return kept
}

func (o objects) controllers() objects { return o.ofKind("CompositeController", "DecoratorController") }

func index(t *testing.T, manifest string) objects {
	t.Helper()
	decoded, err := cluster.Decode([]byte(manifest))
	cluster.Must(t, err)
	indexed := objects{}
	for _, object := range decoded {
		key := object.GetKind() + " " + object.GetName()
		if indexed[key] != nil {
			t.Fatalf("%s is there twice", key)
		}
		indexed[key] = object
	}
	return indexed
}

// typed refuses fields that T lacks.
func typed[T any](t *testing.T, object *unstructured.Unstructured) *T {
	t.Helper()
	if object == nil {
		t.Fatalf("no %T", new(T))
	}
	result := new(T)
	cluster.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, result, true))
	return result
}

// execute runs a program at the top of the repository, with no kubeconfig but the one given.
func execute(t *testing.T, kubeconfig, program string, args ...string) (string, error) {
	t.Helper()
	cluster.Must(t, cluster.RequirePrograms(program))
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stdout, command.Stderr = cluster.RepoPath(), &stdout, &stderr
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "KUBECONFIG=" + kubeconfig}
	err := command.Run()
	if err != nil {
		return stdout.String() + stderr.String(), err
	}
	return stdout.String(), nil
}

func output(t *testing.T, kubeconfig, program string, args ...string) string {
	t.Helper()
	text, err := execute(t, kubeconfig, program, args...)
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, text)
	}
	return text
}

func templateArgs(args ...string) []string {
	return append([]string{"template", "tailsyncer", chart, "--namespace=tailsyncer"}, args...)
}

func helmTemplate(t *testing.T, args ...string) objects {
	t.Helper()
	return index(t, output(t, os.DevNull, "helm", templateArgs(args...)...))
}

func kustomize(t *testing.T, folder string) objects {
	t.Helper()
	return index(t, output(t, os.DevNull, "kubectl", "kustomize", folder))
}

// read returns the objects of the repository's files and folders.
func read(t *testing.T, paths ...string) objects {
	t.Helper()
	for i, path := range paths {
		paths[i] = cluster.RepoPath(path)
	}
	manifest, err := cluster.ReadManifests(paths...)
	cluster.Must(t, err)
	return index(t, manifest)
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(cluster.RepoPath(path))
	cluster.Must(t, err)
	return content
}
