package gitops

import (
	"fmt"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

var argoRecipe = sync.OnceValues(func() (corev1.ConfigMap, error) { return readRecipe[corev1.ConfigMap]("argocd-health.yaml") })

var argoVerdicts = map[string]status.Status{"Healthy": Current, "Progressing": InProgress, "Degraded": Failed}

// ArgoCD returns the verdict of the recipe's script for an object, by its name in kstatus, and the script's message.
func ArgoCD(object *unstructured.Unstructured) (status.Status, string, error) {
	recipe, err := argoRecipe()
	if err != nil {
		return status.UnknownStatus, "", err
	}
	key := "resource.customizations.health." + strings.TrimPrefix(object.GroupVersionKind().Group+"_"+object.GetKind(), "_")
	script, found := recipe.Data[key]
	if !found {
		return status.UnknownStatus, "", fmt.Errorf("the recipe has no %s", key)
	}

	// Argo CD gives a user's script no string or math library. It does give it part of os, which ours do without.
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	state.SetGlobal("obj", toLua(state, object.Object))
	if err := state.DoString(script); err != nil {
		return status.UnknownStatus, "", err
	}
	if result, isTable := state.Get(-1).(*lua.LTable); isTable {
		if verdict, known := argoVerdicts[result.RawGetString("status").String()]; known {
			return verdict, lua.LVAsString(result.RawGetString("message")), nil
		}
	}
	return status.UnknownStatus, "", fmt.Errorf("%s returns no health status", key)
}

func toLua(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case map[string]any:
		table := state.NewTable()
		for key, field := range value {
			table.RawSetString(key, toLua(state, field))
		}
		return table
	case []any:
		table := state.NewTable()
		for _, item := range value {
			table.Append(toLua(state, item))
		}
		return table
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	default:
		return lua.LNil
	}
}
