// Package compositecontrollers embeds the Metacontroller manifests, so that the
// offline engine runs by the same ones as a cluster.
package compositecontrollers

import "embed"

// Files holds one YAML file for each controller.
//
//go:embed *.yaml
var Files embed.FS
