package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// readKustomization builds a kustomization that no other includes. It fails only if no more input should be read.
func (r *reader) readKustomization(k *kustomization) error {
	if len(k.leftOut) > 0 {
		r.skip(k.source, strings.Join(k.leftOut, ", ")+" of this kustomization",
			"render reads only the input, and runs neither Helm nor plugins; "+k.advice(), false)
	}
	if k.included {
		return nil
	}
	r.builds[k.folder] = true
	objects, err := r.overlays.build(k)
	if errors.Is(err, errLimit) {
		return fmt.Errorf("%s: %w", k.source.File, err)
	}
	r.objects = append(r.objects, objects...)
	for _, part := range k.parts() {
		if part.makesMore || err != nil {
			installer := Installer{Source: part.source, What: "kustomization", Namespace: part.namespace, Build: k.folder}
			r.folderInstallers = append(r.folderInstallers, installer)
		}
	}
	if err != nil {
		r.skipUnbuilt(k, err)
	}
	return nil
}

func (k *kustomization) advice() string {
	return "check it with `kustomize build " + filepath.Dir(k.source.File) + pipe
}

var (
	errComponent = errors.New("it is a component that no kustomization of the input uses")
	errTooMany   = fmt.Errorf("it has more than %d objects and folders, which is more than render builds", maxBuilt)
)

// skipUnbuilt tells of a build that failed. That is a fault only if the build asks for the tailnet, and Kustomize had all of it.
func (r *reader) skipUnbuilt(k *kustomization, cause error) {
	whole := !errors.Is(cause, errComponent) && !errors.Is(cause, errTooMany) && !errors.Is(cause, errOutside)
	bears, mentioned, asked := errors.Is(cause, errOutside), false, false
	for _, part := range k.parts() {
		whole = whole && len(part.leftOut) == 0
		for _, path := range part.files {
			text, _ := r.overlays.scope.text(path) // A file that can't be read says nothing.
			text = withoutComments(text)
			bears, mentioned, asked = bears || hasUsersKind(text), mentioned || mentions(text), asked || asks(text)
		}
	}
	if bears || mentioned {
		r.read.Unread = append(r.read.Unread, Unread{
			Source: k.source, What: "kustomization", Advice: cause.Error() + "; " + k.advice(), MentionsTailscale: mentioned, Broken: whole && asked,
		})
	}
}

// build runs Kustomize.
func (o *overlays) build(k *kustomization) (objects []Object, err error) {
	switch {
	case k.fault != nil:
		return nil, k.fault
	case k.spec.Kind == types.ComponentKind:
		return nil, errComponent
	case k.size > maxBuilt:
		return nil, errTooMany
	}
	parts := k.parts()
	if slices.ContainsFunc(parts, func(p part) bool { return p.spec.OpenAPI != nil }) {
		// Kustomize keeps the schema in a global variable.
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	partial := slices.ContainsFunc(parts, func(p part) bool { return p.makesMore })
	files := &sandbox{FileSystem: filesys.MakeFsInMemory(), overlays: o, partial: partial}
	objects, err = o.run(k, files)
	switch {
	case err == nil:
		return objects, nil
	case files.refusal != nil:
		return nil, files.refusal
	default:
		return nil, errors.New("it does not build" + safePart(err))
	}
}

func (o *overlays) run(k *kustomization, files *sandbox) (objects []Object, err error) {
	// Kustomize panics on some mistakes, such as a bad schema.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	// The default options turn plugins and Helm off. Flux too lets a kustomization name a file above its folder.
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(files, k.folder)
	if err != nil {
		return nil, err
	}
	for _, item := range built.Resources() {
		object := Object{Source: o.sourceOf(k, item), Found: true, path: k.path}
		if err := item.SetOrigin(nil); err != nil {
			return nil, err
		}
		encoded, err := item.MarshalJSON()
		if err == nil {
			err = utiljson.Unmarshal(encoded, &object.Object)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// sourceOf finds the document that an object was built from. Kustomize tells only the file, and may have added to the name.
func (o *overlays) sourceOf(k *kustomization, item *resource.Resource) Source {
	origin, _ := item.GetOrigin() // A patch may have removed it.
	source, best := k.source, -1
	if origin == nil {
		return source
	}
	for _, written := range o.written[filepath.Join(k.folder, origin.Path)] {
		likeness := 0
		if strings.Contains(item.GetName(), written.GetName()) {
			likeness = 2 * len(written.GetName())
		}
		if item.GetNamespace() == written.GetNamespace() {
			likeness++
		}
		if written.GetKind() == item.GetKind() && likeness > best {
			source, best = written.Source, likeness
		}
	}
	return source
}

// safeCauses matches the parts of Kustomize's errors that name a field or an object. The other parts may quote a Secret.
var safeCauses = regexp.MustCompile(`unknown field "\w+"|no resource matches strategic merge patch "[^"\s]+"|` +
	`may not add resource with an already registered id: [\w./:\[\]-]+|\w+ operation does not apply: doc is missing \w+: "?[\w./~-]+"?|` +
	`unable to parse SM or JSON patch|nothing selected by [\w./:\[\]-]+|missing metadata\.name|` +
	`Found multiple kustomization files|cycle detected`)

func safePart(err error) string {
	if cause := safeCauses.FindString(err.Error()); cause != "" {
		return ": " + cause
	}
	return ""
}

// sandbox is the file system of one Kustomize build. It has the input's files, and each kustomization in its confined form.
type sandbox struct {
	// FileSystem is empty and in memory. It supplies the methods that a build does not use.
	filesys.FileSystem
	overlays *overlays
	// partial says that some of the build's objects were left out, so that a patch may find nothing to change.
	partial bool
	// refusal is why a file was last refused. It replaces Kustomize's error, which may quote a Secret.
	refusal error
}

// CleanedAbs knows only the folders of kustomizations, which are all that Kustomize asks about.
func (s *sandbox) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if k := s.overlays.byFolder[resolve(path)]; k != nil {
		return filesys.ConfirmedDir(k.folder), "", nil
	}
	return "", "", fs.ErrNotExist
}

// ReadFile counts a file against the limits each time, since Kustomize parses it each time.
func (s *sandbox) ReadFile(path string) ([]byte, error) {
	switch k := s.overlays.byFolder[filepath.Dir(path)]; {
	case k != nil && k.path == path:
		return json.Marshal(s.specOf(k))
	// Kustomize tries each resource as a file, and each name that a kustomization can have.
	case isFolder(path), slices.Contains(kustomizationNames, filepath.Base(path)) && !exists(path):
		return nil, fs.ErrNotExist
	// Kustomize also tries an inline entry that does not parse as a file name. No error may quote that name.
	case strings.ContainsAny(path, "{\n") && !exists(path):
		return nil, fs.ErrNotExist
	}
	text, err := s.overlays.scope.text(path)
	if err == nil {
		err = s.overlays.budget.spendText(text)
	}
	if err != nil {
		s.refusal = err
		return nil, err
	}
	return []byte(text), nil
}

// specOf gives the patches of a partial build a target each. Kustomize lets a target match nothing, but not a bare patch.
//
//nolint:staticcheck // Users still write the deprecated fields.
func (s *sandbox) specOf(k *kustomization) types.Kustomization {
	spec := k.spec
	if !s.partial {
		return spec
	}
	spec.Patches, spec.PatchesStrategicMerge = nil, nil
	for _, entry := range k.spec.PatchesStrategicMerge {
		spec.Patches = append(spec.Patches, s.targeted(k, string(entry), types.Patch{Path: string(entry)})...)
	}
	for _, patch := range k.spec.Patches {
		spec.Patches = append(spec.Patches, s.targeted(k, patch.Path+patch.Patch, patch)...)
	}
	return spec
}

func (s *sandbox) targeted(k *kustomization, entry string, patch types.Patch) (patches []types.Patch) {
	objects, err := s.overlays.decodeEntry(k, entry)
	if patch.Target != nil || err != nil {
		return []types.Patch{patch}
	}
	for _, object := range objects {
		kind := object.GroupVersionKind()
		id := resid.NewResId(resid.NewGvk(kind.Group, kind.Version, kind.Kind), regexp.QuoteMeta(object.GetName()))
		id.Namespace = object.GetNamespace()
		encoded, _ := json.Marshal(object.Object) // It was decoded from JSON.
		patches = append(patches, types.Patch{Patch: string(encoded), Target: &types.Selector{ResId: id}, Options: patch.Options})
	}
	return patches
}
