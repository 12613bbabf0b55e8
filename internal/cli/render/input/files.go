package input

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	default:
		return toText(content)
	}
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
	// seen is false for what was reached only by a hidden name, and may yet be by another.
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
