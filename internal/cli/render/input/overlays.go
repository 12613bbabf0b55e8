package input

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// overlays is the input's kustomizations, and how they include each other.
type overlays struct {
	scope  scope
	budget *budget
	// byFolder has nil for a folder with no kustomization.
	byFolder map[string]*kustomization
	// used marks the files that a kustomization names, and usedFolders the folders that hold such a file.
	used, usedFolders map[string]bool
	// written has the objects of each resource file, as they are before any build.
	written map[string][]Object
}

// kustomization is one kustomization file.
type kustomization struct {
	source       Source
	folder, path string
	// spec is what Kustomize is given: see [overlays.confine].
	spec types.Kustomization
	// leftOut names the fields that were taken out of spec. makesMore says that one of them would add objects.
	leftOut   []string
	makesMore bool
	// files are those that it names, and its own.
	files    []string
	includes []*kustomization
	// size counts the folders and objects that a build goes through.
	size int
	// included says that another kustomization includes it, and loading that its own resources are still being read.
	included, loading bool
	// fault keeps it from being built.
	fault error
}

func newOverlays(input scope, limits *budget) *overlays {
	return &overlays{
		scope: input, budget: limits,
		byFolder: map[string]*kustomization{}, used: map[string]bool{}, usedFolders: map[string]bool{}, written: map[string][]Object{},
	}
}

// find loads the kustomizations among some files. It fails only if no more input should be read.
func (o *overlays) find(files []file) error {
	for _, f := range files {
		if !f.isKustomization() || f.hidden || f.isChartTemplate() {
			continue
		}
		if k := o.load(filepath.Dir(f.name)); k != nil && errors.Is(k.fault, errLimit) {
			return fmt.Errorf("%s: %w", f.name, k.fault)
		}
	}
	return nil
}

// of returns the kustomization that a file holds, or nil.
func (o *overlays) of(f file) *kustomization {
	if !f.isKustomization() {
		return nil
	}
	if k := o.byFolder[resolve(filepath.Dir(f.name))]; k != nil && filepath.Base(k.path) == filepath.Base(f.name) {
		return k
	}
	return nil
}

// passesOver reports whether a file that no kustomization names lies among files that one does. Nothing deploys such a file.
func (o *overlays) passesOver(f file) bool {
	return o.usedFolders[filepath.Dir(f.path)] && !o.scope.isNamed(f.path)
}

// fluxObject matches a Kustomization of Flux, whose file may have the same name as one of Kustomize.
var fluxObject = regexp.MustCompile(`(?m)(^|^\{.*)["']?apiVersion["']?: *["']?` + regexp.QuoteMeta(fluxGroup))

// load returns the kustomization of a folder, with all that it includes, or nil.
func (o *overlays) load(name string) *kustomization {
	folder := resolve(name)
	if k, known := o.byFolder[folder]; known {
		return k
	}
	i := slices.IndexFunc(kustomizationNames, func(base string) bool { return exists(filepath.Join(folder, base)) })
	if i < 0 {
		return nil
	}
	k := &kustomization{folder: folder, path: filepath.Join(folder, kustomizationNames[i]), size: 1, loading: true}
	k.source = Source{File: filepath.Join(name, kustomizationNames[i]), Document: 1, Line: 1}
	text, err := o.scope.text(k.path)
	if fluxObject.MatchString(text) {
		return nil
	}
	o.byFolder[folder], o.usedFolders[folder], k.files = k, true, []string{k.path}
	if k.fault = err; err == nil {
		k.fail(o.parse(k, text))
	}
	k.loading = false
	return k
}

// fail keeps the first fault, unless a later one is to stop the reading.
func (k *kustomization) fail(err error) {
	if k.fault == nil || errors.Is(err, errLimit) && !errors.Is(k.fault, errLimit) {
		k.fault = err
	}
}

func (o *overlays) parse(k *kustomization, text string) error {
	for d := range split(k.source.File, text) {
		k.source.Line = d.Line
		value, err := d.decode(o.budget)
		if err != nil {
			return fmt.Errorf("%s, %w", k.source.File, err)
		}
		if err := o.survey(k, value); err != nil {
			return err
		}
		if err := k.spec.Unmarshal([]byte(d.text)); err != nil {
			return fmt.Errorf("%s is not a valid kustomization%s", k.source.File, safePart(err))
		}
		k.spec.FixKustomization()
		o.confine(k)
		break // Kustomize reads one document.
	}
	return nil
}

// survey goes through every text in a value. It marks the files that are named, and counts inline patches against the limits.
func (o *overlays) survey(k *kustomization, value any) error {
	for _, text := range stringsIn(value) {
		if strings.Contains(text, "*") {
			if err := o.budget.spendText(text); err != nil {
				return err
			}
		}
		if f, inside := o.scope.find(k.locate(withoutKey(text))); inside && exists(f.path) && !isFolder(f.path) {
			o.used[f.path], o.usedFolders[filepath.Dir(f.path)], k.files = true, true, append(k.files, f.path)
		}
	}
	return nil
}

// locate returns the path that a kustomization means by a name.
func (k *kustomization) locate(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(k.folder, name)
}

// include takes note of a resource or a component of the input.
func (o *overlays) include(k *kustomization, f file) {
	if !isFolder(f.path) {
		objects, err := o.objectsIn(f)
		k.size = min(k.size+len(objects), maxBuilt+1)
		k.fail(err)
		return
	}
	switch inner := o.load(f.name); {
	case inner == nil:
		k.fail(fmt.Errorf("the folder %s has no kustomization", f.name))
	case inner.loading:
		k.fail(fmt.Errorf("%s includes itself", inner.source.File))
	default:
		inner.included, k.includes, k.size = true, append(k.includes, inner), min(k.size+inner.size, maxBuilt+1)
		k.fail(inner.fault)
	}
}

// objectsIn reads a file with our own reader, whose errors give the line and quote nothing.
func (o *overlays) objectsIn(f file) ([]Object, error) {
	if objects, known := o.written[f.path]; known {
		return objects, nil
	}
	text, err := o.scope.text(f.path)
	if err != nil {
		return nil, err
	}
	objects, err := o.decodeAll(f.name, text)
	if err == nil {
		o.written[f.path] = objects
	}
	return objects, err
}

// part is a kustomization in a build, and the namespace that the build gives its objects, if any.
type part struct {
	*kustomization
	namespace string
}

// parts returns a kustomization and all that it includes, each once.
func (k *kustomization) parts() []part {
	parts, seen := []part{{k, k.spec.Namespace}}, map[*kustomization]bool{k: true}
	for i := 0; i < len(parts); i++ {
		for _, inner := range parts[i].includes {
			if !seen[inner] {
				seen[inner], parts = true, append(parts, part{inner, cmp.Or(parts[i].namespace, inner.spec.Namespace)})
			}
		}
	}
	return parts
}

func (o *overlays) decodeAll(name, text string) (objects []Object, _ error) {
	for d := range split(name, text) {
		value, decodeErr := d.decode(o.budget)
		found, err := d.objects(value)
		if err = cmp.Or(decodeErr, err); err != nil {
			return nil, fmt.Errorf("%s, %w", name, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}
