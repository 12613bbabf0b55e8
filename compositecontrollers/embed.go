// Package compositecontrollers embeds the Metacontroller manifests, so that the
// offline engine runs by the same ones as a cluster.
package compositecontrollers

import "embed"

// Files holds one YAML file for each controller. Those of Gateway API, which are optional, are in a folder.
//
//go:embed *.yaml gateway/*.yaml
var Files embed.FS
