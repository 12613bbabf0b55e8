// Package gitops judges an object as Helm, Flux and Argo CD do, with the health checks in manifests/recipes.
package gitops

import (
	"io/fs"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/manifests"
)

// The verdicts, by their names in kstatus.
const (
	Current    = status.CurrentStatus
	InProgress = status.InProgressStatus
	Failed     = status.FailedStatus
)

// Kstatus returns the verdict of Helm, and that of Flux on a kind for which it has no check.
func Kstatus(object *unstructured.Unstructured) (status.Status, error) {
	result, err := status.Compute(object)
	if err != nil {
		return status.UnknownStatus, err
	}
	return result.Status, nil
}

func readRecipe[T any](name string) (recipe T, err error) {
	text, err := fs.ReadFile(manifests.HealthChecks, "recipes/"+name)
	if err == nil {
		err = yaml.UnmarshalStrict(text, &recipe)
	}
	return recipe, err
}
