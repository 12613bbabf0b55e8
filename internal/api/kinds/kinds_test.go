package kinds_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/manifests"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

func decodeAll[T any](t *testing.T, files fs.FS, pattern string) map[string]T {
	t.Helper()
	paths, _ := fs.Glob(files, pattern)
	decoded := map[string]T{}
	for _, path := range paths {
		var object T
		text, _ := fs.ReadFile(files, path)
		if err := yaml.Unmarshal(text, &object); err != nil {
			t.Fatal(err)
		}
		decoded[path] = object
	}
	return decoded
}

func expectSame(t *testing.T, table, shipped []string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(table)), slices.Sorted(slices.Values(shipped))); diff != "" {
		t.Errorf("-table +shipped:\n%s", diff)
	}
}

func TestTheTableHasEveryControllerManifest(t *testing.T) {
	const line = "%s: %s %s over %s in %s, finalizes: %t"
	var table, shipped []string
	for _, kind := range kinds.All() {
		for _, c := range kind.Controllers {
			table = append(table, fmt.Sprintf(line, c.File(), c.Style, c.Name(), kind.Plural, kind.GroupVersion, c.Finalizes))
		}
	}
	controllers := decodeAll[kube.Controller](t, compositecontrollers.Files, "*.yaml")
	maps.Copy(controllers, decodeAll[kube.Controller](t, compositecontrollers.Files, "*/*.yaml"))
	for file, c := range controllers {
		_, finalizes := c.Spec.Hooks["finalize"]
		for _, parent := range append(c.Spec.Resources, c.Spec.ParentResource) {
			if parent.Resource != "" {
				shipped = append(shipped, fmt.Sprintf(line, file, c.Kind, c.Name, parent.Resource, parent.APIVersion, finalizes))
			}
		}
	}
	expectSame(t, table, shipped)
}

func TestTheTableHasEveryControllerOfTheHooks(t *testing.T) {
	all, err := hooks.New(hooks.Options{
		Settings: hooks.DefaultSettings(),
		API:      hooks.API{Credentials: func() (hooks.Credentials, error) { return hooks.Credentials{}, nil }},
	})
	if err != nil {
		t.Fatal(err)
	}
	var routes []string
	for _, kind := range kinds.All() {
		for _, controller := range kind.Controllers {
			routes = append(routes, controller.Route)
		}
	}
	expectSame(t, slices.Compact(slices.Sorted(slices.Values(routes))), all.Controllers())
}

type crd struct {
	Spec struct {
		Group, Scope string
		Names        struct {
			Kind, Plural string
			ShortNames   []string
		}
		Versions []metav1.ObjectMeta
	}
}

func TestTheTableHasEveryCRD(t *testing.T) {
	const line = "%s %s/%s %s, namespaced: %t"
	for pattern, mode := range map[string]struct {
		apiGroup string
		kinds    []*kinds.Kind
	}{
		"crds/*.yaml":        {settings.StockAPIGroup, kinds.WithRole(kinds.Custom, kinds.Record, kinds.Message)},
		"beside/crds/*.yaml": {settings.OwnAPIGroup, kinds.Where(func(kind *kinds.Kind) bool { return kind.Moves })},
	} {
		var table, shipped []string
		for _, kind := range mode.kinds {
			resource := kind.Resource(mode.apiGroup)
			table = append(table, fmt.Sprintf(line, kind.Name, resource.Group, resource.Version, resource.Resource, kind.Namespaced))
		}
		for _, definition := range decodeAll[crd](t, manifests.Files, pattern) {
			spec := definition.Spec
			shipped = append(shipped,
				fmt.Sprintf(line, spec.Names.Kind, spec.Group, spec.Versions[0].Name, spec.Names.Plural, spec.Scope == "Namespaced"))
			for _, short := range spec.Names.ShortNames {
				if found := kinds.Find(short); found == nil || found.Name != spec.Names.Kind {
					t.Errorf("%s is not a short name of %s in the table", short, spec.Names.Kind)
				}
			}
		}
		expectSame(t, table, shipped)
	}
}

func TestFinalizersAreNamedAsMetacontrollerNamesThem(t *testing.T) {
	if !kinds.Ingress.IsOurFinalizer("metacontroller.io/decoratorcontroller-tailsyncer-ingress") ||
		!kinds.VIPService.IsOurFinalizer(names.VIPServiceFinalizer) {
		t.Error("a finalizer of ours is not known")
	}
	if kinds.ProxyClass.IsOurFinalizer("metacontroller.io/decoratorcontroller-tailsyncer-proxyclass") {
		t.Error("a controller with no finalize hook has a finalizer")
	}
}
