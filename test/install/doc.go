// Package install tests the chart, the plain manifests and the monitoring files.
//
// Without the e2e build tag it compares files, and needs at most helm and
// kubectl. With the tag it installs them on a real control plane.
package install
