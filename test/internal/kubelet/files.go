//go:build linux

package kubelet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// files holds contents by relative path.
type files map[string][]byte

// pick renames the listed keys and drops the rest. An empty list keeps all.
func (f files) pick(items []corev1.KeyToPath, optional *bool) (files, error) {
	if len(items) == 0 {
		return f, nil
	}
	picked := files{}
	for _, item := range items {
		if content, present := f[item.Key]; present {
			picked[item.Path] = content
		} else if !ptr.Deref(optional, false) {
			return nil, fmt.Errorf("there is no key %s", item.Key)
		}
	}
	return picked, nil
}

// swapInto updates a volume in the same steps as a real kubelet, because the
// proxies watch for them: it fills a new directory, points ..data at it, and
// only then adds and removes the links that programs open.
func (f files) swapInto(volume string, previous files) error {
	in := func(name string) string { return filepath.Join(volume, name) }
	old, _ := os.Readlink(in("..data")) // There is none the first time.
	current := time.Now().Format("..2006_01_02_15_04_05.000000000")
	failures := []error{f.write(in(current)), os.Symlink(current, in("..data_tmp")), os.Rename(in("..data_tmp"), in("..data"))}
	for name := range f.topLevel().Difference(previous.topLevel()) {
		failures = append(failures, os.Symlink(filepath.Join("..data", name), in(name)))
	}
	for name := range previous.topLevel().Difference(f.topLevel()) {
		failures = append(failures, os.Remove(in(name)))
	}
	if old != "" {
		failures = append(failures, os.RemoveAll(in(old)))
	}
	return errors.Join(failures...)
}

func (f files) write(directory string) error {
	failures := []error{os.MkdirAll(directory, 0o755)}
	for name, content := range f {
		path := filepath.Join(directory, name)
		failures = append(failures, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
	}
	return errors.Join(failures...)
}

func (f files) topLevel() sets.Set[string] {
	names := sets.New[string]()
	for path := range f {
		name, _, _ := strings.Cut(path, "/")
		names.Insert(name)
	}
	return names
}
