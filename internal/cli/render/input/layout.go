package input

import (
	"cmp"
	"os"
	"path/filepath"
)

// layout is how a repository's folders are deployed. Its keys are resolved paths.
type layout struct {
	// builds are the folders of kustomizations and charts, and those that Flux or Argo CD deploy.
	builds map[string]bool
	// listedBy has the folders of the kustomizations that list a file or a folder.
	listedBy map[string][]string
	// patches has, for each patch, the name of its kustomization's folder.
	patches map[string]string
	// namespaces are those that kustomizations set, and deployments those that Flux or Argo CD do.
	namespaces  map[string]string
	deployments map[string]placement
}

func newLayout() *layout {
	return &layout{
		builds: map[string]bool{}, listedBy: map[string][]string{}, patches: map[string]string{},
		namespaces: map[string]string{}, deployments: map[string]placement{},
	}
}

// placement is the namespace that a folder's objects get: all of them if it is
// forced, and otherwise those that name none.
type placement struct {
	namespace string
	forced    bool
}

func (p placement) of(own string) string {
	if p.forced {
		return p.namespace
	}
	return cmp.Or(own, p.namespace)
}

// placementOf returns that of a file or folder. As in Kustomize, the outermost
// namespace wins. Of several overlays, the first that sets one is taken.
func (l *layout) placementOf(path string) placement { return l.place(path, map[string]bool{"": true}) }

func (l *layout) place(path string, visited map[string]bool) placement {
	if visited[path] {
		return placement{}
	}
	visited[path] = true

	outer, parents := l.deployments[path], l.listedBy[path]
	if len(parents) == 0 && !l.builds[path] {
		parents = []string{filepath.Dir(path)}
	}
	for _, parent := range parents {
		if outer.namespace == "" {
			outer = l.place(parent, visited)
		}
	}
	if own := l.namespaces[path]; own != "" && !outer.forced {
		return placement{own, true}
	}
	return outer
}

// buildOf returns the nearest of the builds that holds a file, or "".
func (l *layout) buildOf(path string) string {
	for _, folder := range foldersAbove(path) {
		if l.builds[folder] {
			return folder
		}
	}
	return ""
}

// addDeployment takes note of the folders that an object of Flux or Argo CD deploys.
func (l *layout) addDeployment(object Object, path string) {
	folders, target := deployedBy(object)
	for _, name := range folders {
		if folder := findFolder(path, name); folder != "" {
			l.builds[folder] = true
			l.deployments[folder] = cmp.Or(l.deployments[folder], target)
		}
	}
}

// findFolder looks for a folder by its path in the repository that holds a file.
// The repository's root is not known, so each folder above the file is tried.
func findFolder(file, name string) string {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return ""
	}
	for _, root := range foldersAbove(file) {
		if info, err := os.Stat(filepath.Join(root, name)); err == nil && info.IsDir() {
			return resolve(filepath.Join(root, name))
		}
	}
	return ""
}

func foldersAbove(path string) (folders []string) {
	for path != "" && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		folders = append(folders, path)
	}
	return folders
}
