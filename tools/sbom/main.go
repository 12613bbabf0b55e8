// Sbom prints a CycloneDX list of the modules that are linked into a Go binary.
//
//	sbom VERSION BINARY
package main

import (
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/CycloneDX/cyclonedx-go"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: sbom VERSION BINARY")
		os.Exit(2)
	}
	if err := run(os.Stdout, os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "sbom:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, version, file string) error {
	info, err := buildinfo.ReadFile(file)
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	bill := billOf(info, version, fmt.Sprintf("%x", sha256.Sum256(binary)))
	return cyclonedx.NewBOMEncoder(out, cyclonedx.BOMFileFormatJSON).SetPretty(true).EncodeVersion(bill, cyclonedx.SpecVersion1_6)
}

// billOf records no time or serial number, so the same binary gives the same bytes.
func billOf(info *debug.BuildInfo, version, digest string) *cyclonedx.BOM {
	program := component(cyclonedx.ComponentTypeApplication, info.Main.Path, version)
	program.Hashes = &[]cyclonedx.Hash{{Algorithm: cyclonedx.HashAlgoSHA256, Value: digest}}
	libraries := []cyclonedx.Component{component(cyclonedx.ComponentTypeLibrary, "stdlib", strings.TrimPrefix(info.GoVersion, "go"))}
	for _, required := range info.Deps {
		linked := cmp.Or(required.Replace, required)
		libraries = append(libraries, component(cyclonedx.ComponentTypeLibrary, linked.Path, linked.Version))
	}
	bill := cyclonedx.NewBOM()
	bill.Metadata, bill.Components = &cyclonedx.Metadata{Component: &program}, &libraries
	return bill
}

func component(kind cyclonedx.ComponentType, module, version string) cyclonedx.Component {
	url := "pkg:golang/" + module + "@" + strings.ReplaceAll(version, "+", "%2B")
	return cyclonedx.Component{Type: kind, Name: module, Version: version, PackageURL: url, BOMRef: url}
}
