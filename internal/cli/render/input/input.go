// Package input reads Kubernetes objects from YAML and JSON files as people
// have them. Its errors say where a file is wrong and never quote it, because a
// file may hold Secrets.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// maxFileSize is many times a dump of a large cluster's Ingresses and Services.
const maxFileSize = 128 << 20

var extensions = []string{".yaml", ".yml", ".json"}

// Source is where an object was read.
type Source struct {
	File string `json:"file"`
	// Document counts from 1, and leaves out documents that hold nothing.
	Document int `json:"document"`
	// Line is the document's first line that is neither blank nor a comment.
	Line int `json:"line"`
}

func (s Source) String() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// Object is an object of any kind. It has an API version and a kind, and is otherwise unchecked.
type Object struct {
	unstructured.Unstructured
	Source Source
}

// Read reads files, directories with all below them, and stdin for "-". A file
// that is named twice is read once. The error covers every bad document.
func Read(paths []string, stdin io.Reader) ([]Object, error) {
	var (
		objects []Object
		errs    []error
		seen    = map[string]bool{}
	)
	for _, path := range paths {
		files, err := filesAt(path)
		errs = append(errs, err)
		for _, file := range files {
			if !seen[filepath.Clean(file)] {
				seen[filepath.Clean(file)] = true
				found, err := readFile(file, stdin)
				objects, errs = append(objects, found...), append(errs, err)
			}
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("there is no Kubernetes object in %s", strings.Join(paths, ", "))
	}
	return objects, nil
}

// filesAt leaves out hidden files and directories, such as .git and .github.
func filesAt(path string) (files []string, err error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	return files, err
}

func readFile(path string, stdin io.Reader) ([]Object, error) {
	name, reader := "stdin", stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		name, reader = path, file
	}
	content, err := io.ReadAll(io.LimitReader(reader, maxFileSize+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(content) > maxFileSize:
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", name, maxFileSize>>20)
	default:
		return Parse(name, content)
	}
}
