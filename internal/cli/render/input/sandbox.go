package input

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// sandbox is the file system of one Kustomize build. It has the input's files, and each kustomization in its confined form.
type sandbox struct {
	// FileSystem is empty and in memory. It answers the calls that a build has no need of.
	filesys.FileSystem
	overlays *overlays
	// partial says that some of the build's objects were left out, so that a patch may find nothing to change.
	partial bool
	// refusal is why a file was last refused. Kustomize's own error may quote a Secret.
	refusal error
}

// CleanedAbs takes only the folders of kustomizations, which are all that Kustomize asks about.
func (s *sandbox) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if k := s.overlays.byFolder[resolve(path)]; k != nil {
		return filesys.ConfirmedDir(k.folder), "", nil
	}
	return "", "", fs.ErrNotExist
}

// ReadFile charges for a file each time, since Kustomize parses it each time.
func (s *sandbox) ReadFile(path string) ([]byte, error) {
	switch k := s.overlays.byFolder[filepath.Dir(path)]; {
	case k != nil && k.path == path:
		return json.Marshal(s.specOf(k))
	// Kustomize tries each resource as a file, and each name that a kustomization can have.
	case isFolder(path), slices.Contains(kustomizationNames, filepath.Base(path)) && !exists(path):
		return nil, fs.ErrNotExist
	// It also tries an entry that is written in place and does not parse. That is no name to quote.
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
