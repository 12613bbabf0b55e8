package input

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

var (
	// webAddress matches a file name that Kustomize would download.
	webAddress = regexp.MustCompile(`(?i)^https?:`)
	// repository matches a resource that Kustomize would clone or download.
	repository = regexp.MustCompile(`(?i)^(git::|github\.com[/:]|[a-z][a-z0-9-]*@|[a-z]+://)`)
)

// confine takes out of a kustomization all that needs the network, another program or a file outside the input.
// Kustomize has no option for this: it downloads a URL and runs git without asking its file system.
// So every field of types.Kustomization that names a file has to be here.
//
//nolint:staticcheck // Users still write the deprecated fields.
func (o *overlays) confine(k *kustomization) {
	spec := &k.spec
	spec.Resources = o.confineResources(k, "resources", spec.Resources)
	spec.Components = o.confineResources(k, "components", spec.Components)
	spec.Generators = o.confinePlugins(k, "generators", spec.Generators)
	if spec.HelmCharts != nil {
		k.leftOut, spec.HelmCharts = append(k.leftOut, "helmCharts"), nil
	}
	k.makesMore = len(k.leftOut) > 0

	spec.Transformers = o.confinePlugins(k, "transformers", spec.Transformers)
	spec.Validators = o.confinePlugins(k, "validators", spec.Validators)
	local := func(name string) bool { return o.isLocal(k, name) }
	spec.Crds = filter(k, "crds", spec.Crds, local)
	spec.Configurations = filter(k, "configurations", spec.Configurations, local)
	spec.Patches = filter(k, "patches", spec.Patches, func(patch types.Patch) bool { return local(patch.Path) })
	spec.PatchesJson6902 = filter(k, "patchesJson6902", spec.PatchesJson6902, func(patch types.Patch) bool { return local(patch.Path) })
	spec.Replacements = filter(k, "replacements", spec.Replacements, func(field types.ReplacementField) bool { return local(field.Path) })
	spec.PatchesStrategicMerge = filter(k, "patchesStrategicMerge", spec.PatchesStrategicMerge, func(patch types.PatchStrategicMerge) bool {
		inPlace := strings.Contains(string(patch), "\n") && !webAddress.MatchString(string(patch))
		return inPlace || local(string(patch))
	})
	if !local(spec.OpenAPI["path"]) {
		k.leftOut, spec.OpenAPI = append(k.leftOut, "openapi"), nil
	}
	for i := range spec.ConfigMapGenerator {
		o.confineSources(k, fmt.Sprintf("configMapGenerator[%d]", i), &spec.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range spec.SecretGenerator {
		o.confineSources(k, fmt.Sprintf("secretGenerator[%d]", i), &spec.SecretGenerator[i].KvPairSources)
	}
	// Have Kustomize annotate each object with the file that it is from.
	spec.BuildMetadata = append(spec.BuildMetadata, types.OriginAnnotations)
}

// filter returns the items of a field that pass a test, and records the others as left out.
func filter[T any](k *kustomization, field string, items []T, test func(T) bool) (kept []T) {
	for i, item := range items {
		if test(item) {
			kept = append(kept, item)
		} else {
			k.leftOut = append(k.leftOut, fmt.Sprintf("%s[%d]", field, i))
		}
	}
	return kept
}

// isLocal reports whether a file name, which may be empty, stays inside the input.
func (o *overlays) isLocal(k *kustomization, name string) bool {
	_, inside := o.scope.find(k.locate(name))
	return name == "" || inside && !webAddress.MatchString(name)
}

// confineSources also leaves out a file that is missing, since a file of secrets is seldom committed.
func (o *overlays) confineSources(k *kustomization, generator string, sources *types.KvPairSources) {
	present := func(name string) bool { return o.isLocal(k, name) && exists(k.locate(name)) }
	sources.EnvSources = filter(k, generator+".envs", sources.EnvSources, present)
	sources.FileSources = filter(k, generator+".files", sources.FileSources, func(source string) bool { return present(withoutKey(source)) })
}

// withoutKey returns the file name of a generator's source, which may be written key=name.
func withoutKey(source string) string { return source[strings.Index(source, "=")+1:] }

// confineResources respells each name to start with "./", which Kustomize never takes for an address.
func (o *overlays) confineResources(k *kustomization, field string, names []string) (respelt []string) {
	for _, name := range filter(k, field, names, func(name string) bool {
		_, inside := o.scope.find(k.locate(name))
		return inside && (exists(k.locate(name)) || !repository.MatchString(name))
	}) {
		f, _ := o.scope.find(k.locate(name))
		o.include(k, f)
		relative, _ := filepath.Rel(k.folder, f.path) // Both are absolute.
		respelt = append(respelt, "./"+relative)
	}
	return respelt
}

// confinePlugins keeps the entries that configure only Kustomize's built-in generators and transformers.
// It makes each entry inline, so that Kustomize runs the very config that was checked.
func (o *overlays) confinePlugins(k *kustomization, field string, entries []string) (inPlace []string) {
	filter(k, field, entries, func(entry string) bool {
		configs, err := o.decodeEntry(k, entry)
		if err != nil || len(configs) == 0 || slices.ContainsFunc(configs, func(config Object) bool { return !isHarmless(config) }) {
			return false
		}
		for _, config := range configs {
			k.fail(o.survey(k, config.Object))
			encoded, _ := json.Marshal(config.Object) // It was decoded from JSON.
			inPlace = append(inPlace, string(encoded))
		}
		return true
	})
	return inPlace
}

// decodeEntry returns the objects of an entry that names a file or is inline.
func (o *overlays) decodeEntry(k *kustomization, entry string) ([]Object, error) {
	if f, inside := o.scope.find(k.locate(entry)); inside && exists(f.path) {
		return o.objectsIn(f)
	}
	return o.decodeAll(k.source.File, entry)
}

func isHarmless(config Object) bool {
	return config.GetAPIVersion() == konfig.BuiltinPluginApiVersion && config.GetKind() != "HelmChartInflationGenerator" &&
		!slices.ContainsFunc(stringsIn(config.Object), func(text string) bool {
			return webAddress.MatchString(text) || webAddress.MatchString(withoutKey(text))
		})
}

// stringsIn returns the texts in a decoded value, in a fixed order.
func stringsIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		texts = []string{value}
	case []any:
		for _, item := range value {
			texts = append(texts, stringsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, stringsIn(value[key])...)
		}
	}
	return texts
}
