package doctor

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/manifests"
)

// crd is a CustomResourceDefinition, as far as it says which fields are kept.
type crd struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Versions []struct {
			Name   string `json:"name"`
			Served bool   `json:"served"`
			Schema struct {
				Root field `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

type field struct {
	Properties   map[string]field `json:"properties"`
	Items        *field           `json:"items"`
	KeepsUnknown bool             `json:"x-kubernetes-preserve-unknown-fields"`
}

// shipped decodes the files of this binary that match a pattern.
func shipped[T any](files fs.FS, pattern string) ([]*T, error) {
	paths, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, err
	}
	objects := make([]*T, len(paths))
	for i, path := range paths {
		text, err := fs.ReadFile(files, path)
		if err != nil {
			return nil, err
		}
		if err := yaml.Unmarshal(text, &objects[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func wantedCRDs(config settings.Settings) ([]*crd, error) {
	wanted, err := shipped[crd](manifests.Files, "crds/*.yaml")
	if err != nil || !config.BesideStock() {
		return wanted, err
	}
	beside, err := shipped[crd](manifests.Files, "beside/crds/*.yaml")
	return append(slices.DeleteFunc(wanted, func(c *crd) bool { return strings.HasSuffix(c.Name, "."+settings.StockAPIGroup) }), beside...), err
}

func (e *examination) checkCRDs(ctx context.Context, found *notes) error {
	wanted, err := wantedCRDs(e.syncer.Settings)
	if err != nil {
		return err
	}
	for _, want := range wanted {
		installed, err := kube.Get[crd](ctx, e.client, kube.CRDs, "", want.Name)
		if err != nil {
			return err
		}
		judgeCRD(want, installed, found)
	}
	e.outdatedCRDs = len(found.findings) > 0
	found.otherwise("all %d are installed and have every field", len(wanted))
	return nil
}

func judgeCRD(want, installed *crd, found *notes) {
	const advice = "Apply the CRDs of this release, with --server-side --force-conflicts."
	switch {
	case installed == nil:
		found.add(Problem, advice, "%s is not installed", want.Name)
		return
	case installed.DeletionTimestamp != nil:
		found.add(Problem, "Let the deletion finish, then install it again.", "%s is being deleted, with all of its objects", want.Name)
		return
	}
	wantVersion := want.Spec.Versions[0]
	for _, version := range installed.Spec.Versions {
		if version.Name != wantVersion.Name || !version.Served {
			continue
		}
		if missing := firstMissing(wantVersion.Schema.Root, version.Schema.Root); missing != "" {
			found.add(Problem, advice, "%s drops the field %s: it is an older one, or the stock operator's", want.Name, missing)
		}
		return
	}
	found.add(Problem, advice, "%s does not serve %s", want.Name, wantVersion.Name)
}

// firstMissing returns the path of a field that the API server would prune, or "".
func firstMissing(want, have field) string {
	if have.KeepsUnknown {
		return ""
	}
	if want.Items != nil && have.Items != nil {
		return firstMissing(*want.Items, *have.Items)
	}
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		inner, present := have.Properties[name]
		if !present {
			return "." + name
		}
		if missing := firstMissing(want.Properties[name], inner); missing != "" {
			return "." + name + missing
		}
	}
	return ""
}
