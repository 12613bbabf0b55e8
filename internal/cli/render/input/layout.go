package input

import (
	"cmp"
	"path/filepath"
)

// layout is how a repository's folders are deployed. Its keys are resolved paths.
type layout struct {
	// builds are the folders of kustomizations and charts, and those that Flux or Argo CD deploy.
	builds map[string]bool
	// deployments has the namespaces that Flux or Argo CD give to builds.
	deployments map[string]placement
}

func newLayout() *layout {
	return &layout{builds: map[string]bool{}, deployments: map[string]placement{}}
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
		if isFolder(filepath.Join(root, name)) {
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
