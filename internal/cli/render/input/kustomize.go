package input

import (
	"path/filepath"
	"slices"
	"strings"
)

var (
	// patchFields list patches, each a path or an object with one, or written in place.
	patchFields = []string{"patches", "patchesStrategicMerge", "patchesJson6902"}
	// transformFields change or make objects in ways that only Kustomize knows.
	transformFields = []string{"commonAnnotations", "helmCharts", "replacements", "transformers"}
	renameFields    = []string{"namePrefix", "nameSuffix"}
)

// readKustomization takes the namespace and the lists of files from a
// kustomization. It applies nothing else, and says so if that may matter.
func (r *reader) readKustomization(f file, source Source, fields map[string]any) {
	folder, name := filepath.Dir(f.path), filepath.Dir(f.name)
	r.layout.builds[folder] = true
	r.layout.namespaces[folder], _ = fields["namespace"].(string)

	installs := fields["helmCharts"] != nil
	for _, resource := range pathsIn(fields, "resources", "bases", "components") {
		listed := resolve(filepath.Join(folder, resource))
		r.layout.listedBy[listed] = append(r.layout.listedBy[listed], folder)
		installs = installs || isRemote(resource)
	}
	if installs {
		r.folderInstallers = append(r.folderInstallers, Installer{Source: source, What: "kustomization", Build: folder})
	}
	for _, patch := range pathsIn(fields, patchFields...) {
		r.layout.patches[resolve(filepath.Join(folder, patch))] = name
	}

	var unapplied []any
	for _, field := range slices.Concat(patchFields, transformFields) {
		unapplied = append(unapplied, fields[field])
	}
	text := asText(unapplied)
	if mentions(text) || hasOurKind(text) || slices.ContainsFunc(renameFields, func(field string) bool { return fields[field] != nil }) {
		r.skip(source, "what this kustomization changes", kustomizeAdvice(name), mentions(text))
	}
}

func isRemote(resource string) bool {
	return strings.Contains(resource, "://") || strings.HasPrefix(resource, "github.com/") || strings.HasPrefix(resource, "git@")
}

// pathsIn returns the paths in some lists, whose items are paths or have one.
func pathsIn(fields map[string]any, lists ...string) (paths []string) {
	for _, list := range lists {
		items, _ := fields[list].([]any)
		for _, item := range items {
			if object, ok := item.(map[string]any); ok {
				item = object["path"]
			}
			if path, _ := item.(string); path != "" && !strings.Contains(path, "\n") {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
