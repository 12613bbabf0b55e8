package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/kustomize/api/konfig"
)

var (
	manifestExtensions = []string{".yaml", ".yml", ".json"}
	// sourceExtensions are those of programs and templates that give manifests.
	sourceExtensions   = []string{".cue", ".gotmpl", ".j2", ".jinja", ".jsonnet", ".libsonnet", ".tmpl", ".tpl"}
	kustomizationNames = konfig.RecognizedKustomizationFileNames()
)

// file is one file to read, and what its place says of it.
type file struct {
	// name is for messages. path is absolute and has no link, and is empty for stdin.
	name, path string
	// found says that it was not named, but found in a folder.
	found bool
	// hidden says that its name, or a folder's on the way to it, starts with a dot.
	hidden bool
	// chart is the name of the folder of the Helm chart that it is in, if any.
	chart string
}

func (f file) hasExtension(extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(f.name)))
}

func (f file) isKustomization() bool {
	return slices.Contains(kustomizationNames, filepath.Base(f.name))
}

func (f file) isChartTemplate() bool {
	return f.chart != "" && strings.HasPrefix(f.name, filepath.Join(f.chart, "templates")+string(filepath.Separator))
}

func (f file) isValues() bool {
	return strings.Contains(strings.ToLower(filepath.Base(f.name)), "values")
}

// text reads the file, or stdin if it has no path.
func (f file) text(stdin io.Reader) (string, error) {
	source := stdin
	if f.path != "" {
		opened, err := os.Open(f.name)
		if err != nil {
			return "", err
		}
		defer opened.Close()
		source = opened
	}
	content, err := io.ReadAll(io.LimitReader(source, maxFileSize+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", f.name, err)
	case len(content) > maxFileSize:
		return "", fmt.Errorf("%s is larger than %d MiB; split it", f.name, maxFileSize>>20)
	}
	// A redirection in Windows PowerShell writes UTF-16, with a byte order mark.
	content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return string(content), err
}

// resolve returns the one path by which a file or folder is known, whatever leads to it.
func resolve(name string) string {
	path, _ := filepath.Abs(name) // Without a working directory, opening the file fails and says so.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// lister finds files. It follows links, and enters each folder once.
type lister struct {
	files []file
	// seen holds the paths that were reached. It is false for a path that was reached only under
	// a hidden name, since a link may yet lead to it under a name that is not hidden.
	seen    map[string]bool
	entries int
}

func list(paths []string) ([]file, error) {
	l := &lister{seen: map[string]bool{}}
	for _, name := range paths {
		if info, err := os.Stat(name); name == "-" {
			l.add(file{name: "stdin"})
		} else if err != nil || !info.IsDir() {
			l.add(file{name: name, path: resolve(name)})
		} else if err := l.walk(file{name: name, path: resolve(name), found: true}); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(l.files, func(f file) bool { return f.hidden && l.seen[f.path] }), nil
}

func (l *lister) firstVisit(f file) bool {
	if openly, reached := l.seen[f.path]; openly || reached && f.hidden {
		return false
	}
	l.seen[f.path] = !f.hidden
	return true
}

func (l *lister) add(f file) {
	if l.firstVisit(f) {
		l.files = append(l.files, f)
	}
}

func (l *lister) walk(folder file) error {
	if !l.firstVisit(folder) {
		return nil
	}
	entries, err := os.ReadDir(folder.name)
	if err != nil && !folder.hidden {
		return err
	}
	if l.entries += len(entries); l.entries > maxEntries {
		return fmt.Errorf("%s: the folders hold more than %d files; name those with the manifests", folder.name, maxEntries)
	}
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == "Chart.yaml" }) {
		folder.chart = folder.name
	}
	for _, entry := range entries {
		if err := l.visit(folder, entry); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) visit(folder file, entry os.DirEntry) error {
	f := folder
	f.name, f.path = filepath.Join(folder.name, entry.Name()), filepath.Join(folder.path, entry.Name())
	f.hidden = folder.hidden || strings.HasPrefix(entry.Name(), ".")
	mode := entry.Type()
	// A broken link counts as a file, so that one with a manifest's name is reported.
	if mode&os.ModeSymlink != 0 {
		f.path, mode = resolve(f.name), 0
		if target, err := os.Stat(f.name); err == nil {
			mode = target.Mode()
		}
	}
	switch {
	case mode.IsDir() && entry.Name() != ".git":
		return l.walk(f)
	case mode.IsRegular() && (f.hasExtension(manifestExtensions) || f.hasExtension(sourceExtensions) || f.isKustomization()):
		l.add(f)
	}
	return nil
}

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
