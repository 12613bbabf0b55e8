package main

import (
	"archive/tar"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// binary returns the argument for a stand-in binary whose content is its platform.
func binary(t *testing.T, platform string) string {
	file := filepath.Join(t.TempDir(), "syncer")
	if err := os.WriteFile(file, []byte(platform), 0o600); err != nil {
		t.Fatal(err)
	}
	return platform + "=" + file
}

func checkImage(t *testing.T, image v1.Image, platform string) {
	t.Helper()
	if err := validate.Image(image); err != nil {
		t.Error(err)
	}
	config := must(image.ConfigFile())
	if config.Platform().String() != platform || config.Config.User != "65532:65532" ||
		!slices.Equal(config.Config.Entrypoint, []string{"/syncer"}) {
		t.Errorf("config = %+v", config)
	}
	files := map[string][]byte{}
	archive := tar.NewReader(mutate.Extract(image))
	for header, err := archive.Next(); !errors.Is(err, io.EOF); header, err = archive.Next() {
		files[must(header, err).Name] = must(io.ReadAll(archive))
		if runs := header.Name == "syncer" || header.Typeflag == tar.TypeDir; header.Mode&0o004 == 0 || runs && header.Mode&0o001 == 0 {
			t.Errorf("%s has mode %o, which shuts out the image's user", header.Name, header.Mode)
		}
	}
	if string(files["syncer"]) != platform {
		t.Errorf("the image for %s has the binary for %q", platform, files["syncer"])
	}
	var roots []string
	for block, rest := pem.Decode(files["etc/ssl/certs/ca-certificates.crt"]); block != nil; block, rest = pem.Decode(rest) {
		roots = append(roots, must(x509.ParseCertificate(block.Bytes)).Subject.CommonName)
	}
	if !slices.Contains(roots, "ISRG Root X1") {
		t.Errorf("Let's Encrypt is not among the %d roots", len(roots))
	}
}

func TestArchiveIsReproducible(t *testing.T) {
	digests := map[v1.Hash]bool{}
	for range 2 {
		output := filepath.Join(t.TempDir(), "image.tar")
		if err := run("tailsyncer:test", output, false, []string{binary(t, "linux/amd64")}); err != nil {
			t.Fatal(err)
		}
		image := must(tarball.ImageFromPath(output, nil))
		checkImage(t, image, "linux/amd64")
		digests[must(image.Digest())] = true
	}
	if len(digests) != 1 {
		t.Errorf("digests differ: %v", digests)
	}
}

func TestPushServesEachPlatform(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag := server.Listener.Addr().String() + "/tailsyncer:test"
	if err := run(tag, "", true, []string{binary(t, "linux/amd64"), binary(t, "linux/arm64")}); err != nil {
		t.Fatal(err)
	}
	for _, platform := range []string{"linux/amd64", "linux/arm64"} {
		checkImage(t, must(remote.Image(must(name.NewTag(tag)), remote.WithPlatform(*must(v1.ParsePlatform(platform))))), platform)
	}
}

func TestBadArguments(t *testing.T) {
	for want, binaries := range map[string][]string{
		"name a binary":       nil,
		"is not of the form":  {"syncer"},
		`"darwin/arm64=file"`: {"darwin/arm64=file"},
		"holds one platform":  {"linux/amd64=a", "linux/arm64=b"},
		"no such file":        {"linux/amd64=absent"},
	} {
		err := run("tailsyncer:test", filepath.Join(t.TempDir(), "image.tar"), false, binaries)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error with %q", binaries, err, want)
		}
	}
}
