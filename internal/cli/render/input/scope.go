package input

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// scope is the files and folders that the user named. Kustomize may read nothing else.
type scope []file

func scopeOf(paths []string) (named scope) {
	for _, name := range paths {
		if name != "-" {
			named = append(named, file{name: name, path: resolve(name)})
		}
	}
	return named
}

// find returns the file or folder at a path, if that is in the scope once all links are followed. It need not exist.
func (s scope) find(path string) (file, bool) {
	path = resolve(path)
	for _, named := range s {
		if below, err := filepath.Rel(named.path, path); err == nil && filepath.IsLocal(below) {
			return file{name: filepath.Join(named.name, below), path: path, found: true}, true
		}
	}
	return file{}, false
}

// isNamed reports whether the user named a file itself, whatever else leads to it.
func (s scope) isNamed(path string) bool {
	return slices.ContainsFunc(s, func(named file) bool { return named.path == path })
}

var errOutside = errors.New("it needs a file outside the input")

// text reads a regular file of the scope.
func (s scope) text(path string) (string, error) {
	f, inside := s.find(path)
	if !inside {
		return "", errOutside
	}
	if info, err := os.Stat(f.path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("there is no file %s", f.name)
	}
	return f.text(nil)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
