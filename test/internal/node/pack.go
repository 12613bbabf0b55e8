//go:build linux

package node

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"testing/fstest"

	"github.com/distribution/reference"
	imagename "github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Image is a container image made of this machine's programs. The keys of its maps are absolute paths in it.
type Image struct {
	Entrypoint, Env []string
	// Programs are found as by a shell, and come with their libraries.
	Programs map[string]string
	Files    map[string][]byte
	Links    map[string]string
}

func (i Image) load(ctx context.Context, name string) error {
	image, err := i.pack()
	if err != nil {
		return fmt.Errorf("packing %s: %w", name, err)
	}
	return load(ctx, name, image)
}

func load(ctx context.Context, name string, image v1.Image) error {
	named, err := reference.ParseDockerRef(name)
	if err != nil {
		return err
	}
	tag, err := imagename.NewTag(named.String())
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	if err := tarball.Write(tag, image, &archive); err != nil {
		return err
	}
	command := ctr(ctx, "images", "import", "-")
	command.Stdin = &archive
	_, err = output(command)
	return err
}

func (i Image) pack() (v1.Image, error) {
	files, err := i.files()
	if err != nil {
		return nil, err
	}
	var layer bytes.Buffer
	writer := tar.NewWriter(&layer)
	if err := writer.AddFS(files); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: runtime.GOARCH,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Entrypoint: i.Entrypoint, Env: append(i.Env, "PATH=/usr/bin:/bin")},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, static.NewLayer(layer.Bytes(), types.DockerUncompressedLayer))
}

func (i Image) files() (fstest.MapFS, error) {
	files := fstest.MapFS{"tmp": {Mode: fs.ModeDir | fs.ModeSticky | 0o777}, "run": {Mode: fs.ModeDir | 0o755}}
	for path, source := range withLibraries(i.Programs) {
		content, err := os.ReadFile(source)
		if err != nil {
			return nil, err
		}
		files[path[1:]] = &fstest.MapFile{Data: content, Mode: 0o755}
	}
	for path, content := range i.Files {
		files[path[1:]] = &fstest.MapFile{Data: content, Mode: 0o644}
	}
	for path, target := range i.Links {
		files[path[1:]] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink | 0o777}
	}
	return files, nil
}

var library = regexp.MustCompile(`(/\S+) \(0x`)

// withLibraries returns the file of each program, and of all that they load.
func withLibraries(programs map[string]string) map[string]string {
	sources := maps.Clone(programs)
	ldd := exec.Command("ldd")
	for path, program := range programs {
		if found, err := exec.LookPath(program); err == nil {
			sources[path] = found
		}
		ldd.Args = append(ldd.Args, sources[path])
	}
	listing, _ := ldd.Output() // It fails if any program is static, and still lists the others' libraries.
	for _, match := range library.FindAllStringSubmatch(string(listing), -1) {
		sources[match[1]] = match[1]
	}
	return sources
}
