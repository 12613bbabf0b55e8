// Package manifests embeds the CRDs and the Binder, so that the offline engine
// starts from the same ones as a cluster.
package manifests

import "embed"

// Files holds binder.yaml, crds/ and beside/crds/.
//
//go:embed binder.yaml crds/*.yaml beside/crds/*.yaml
var Files embed.FS

// HealthChecks are the recipes' health checks for GitOps tools.
//
//go:embed recipes/*-health.yaml
var HealthChecks embed.FS
