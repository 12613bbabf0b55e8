// Image builds the syncer's container image without a daemon or a base image.
// It holds the binary and the public root certificates, and nothing else.
//
//	image -tag registry.example.com/tailsyncer:v0.1.0 -push linux/amd64=FILE linux/arm64=FILE
//	image -tag tailsyncer:v0.1.0 -output image.tar linux/amd64=FILE
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func main() {
	tag := flag.String("tag", "", "the image's repository and tag")
	output := flag.String("output", "", "write an archive of one platform, which docker, podman and kind can load")
	push := flag.Bool("push", false, "push every platform, with the credentials of `docker login`")
	flag.Parse()
	if err := run(*tag, *output, *push, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(reference, output string, push bool, binaries []string) error {
	tag, err := name.NewTag(reference)
	switch {
	case err != nil:
		return fmt.Errorf("-tag: %w", err)
	case push == (output != ""):
		return errors.New("give either -push or -output")
	case len(binaries) == 0:
		return errors.New("name a binary, as linux/amd64=FILE")
	case !push && len(binaries) > 1:
		return errors.New("an archive holds one platform")
	}
	images, err := buildAll(binaries)
	if err != nil {
		return err
	}
	if push {
		return pushAll(tag, images)
	}
	return tarball.WriteToFile(output, tag, images[0])
}

// platformImage is an image and the platform that it runs on.
type platformImage struct {
	v1.Image
	platform *v1.Platform
}

func buildAll(binaries []string) ([]platformImage, error) {
	var images []platformImage
	for _, argument := range binaries {
		text, file, found := strings.Cut(argument, "=")
		platform, err := v1.ParsePlatform(text)
		if !found || err != nil || platform.OS != "linux" || platform.Architecture == "" {
			return nil, fmt.Errorf("%q is not of the form linux/amd64=FILE", argument)
		}
		binary, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		image, err := build(platform, binary)
		if err != nil {
			return nil, fmt.Errorf("building for %s: %w", platform, err)
		}
		images = append(images, platformImage{image, platform})
	}
	return images, nil
}

// pushAll prints what it pushed, by digest.
func pushAll(tag name.Tag, images []platformImage) error {
	var index v1.ImageIndex = empty.Index
	for _, image := range images {
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image.Image, Descriptor: v1.Descriptor{Platform: image.platform}})
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("pushing %s: %w", tag, err)
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	fmt.Printf("%s@%s\n", tag, digest)
	return nil
}
