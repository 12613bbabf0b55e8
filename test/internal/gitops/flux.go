package gitops

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

type fluxRecipe struct {
	Spec struct {
		Wait             bool
		HealthCheckExprs []struct {
			metav1.TypeMeta
			InProgress, Failed, Current string
		}
	}
}

// expression gives its verdict if it is true.
type expression struct {
	program cel.Program
	verdict status.Status
}

// fluxChecks has each kind's expressions in the order in which Flux tries them. Flux parses them with
// these options, and checks no types: the object's top-level fields are the variables.
var fluxChecks = sync.OnceValues(func() (map[schema.GroupKind][]expression, error) {
	recipe, err := readRecipe[fluxRecipe]("flux-health.yaml")
	if err != nil {
		return nil, err
	}
	environment, err := cel.NewEnv(cel.OptionalTypes(), ext.Strings(), ext.Sets(), ext.Encoders(), cel.DefaultUTCTimeZone(true),
		cel.CrossTypeNumericComparisons(true), cel.HomogeneousAggregateLiterals(), cel.EagerlyValidateDeclarations(true))
	if err != nil {
		return nil, err
	}
	checks := map[schema.GroupKind][]expression{}
	for _, check := range recipe.Spec.HealthCheckExprs {
		kind := check.GroupVersionKind().GroupKind()
		texts := map[status.Status]string{InProgress: check.InProgress, Failed: check.Failed, Current: check.Current}
		for _, verdict := range []status.Status{InProgress, Failed, Current} {
			tree, issues := environment.Parse(texts[verdict])
			if issues.Err() != nil {
				return nil, issues.Err()
			}
			program, err := environment.Program(tree, cel.EvalOptions(cel.OptOptimize))
			if err != nil {
				return nil, err
			}
			checks[kind] = append(checks[kind], expression{program, verdict})
		}
	}
	return checks, nil
})

// Flux returns the verdict of a Kustomization that has the recipe's healthCheckExprs.
func Flux(object *unstructured.Unstructured) (status.Status, error) {
	checks, err := fluxChecks()
	if err != nil {
		return status.UnknownStatus, err
	}
	expressions, found := checks[object.GroupVersionKind().GroupKind()]
	if !found {
		return Kstatus(object)
	}
	for _, e := range expressions {
		value, _, err := e.program.Eval(object.Object)
		if err != nil {
			return status.UnknownStatus, fmt.Errorf("the expression for %s: %w", e.verdict, err)
		}
		if holds, isBool := value.Value().(bool); !isBool {
			return status.UnknownStatus, fmt.Errorf("the expression for %s gives %v", e.verdict, value)
		} else if holds {
			return e.verdict, nil
		}
	}
	return InProgress, nil
}
