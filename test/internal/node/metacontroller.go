//go:build linux

package node

import (
	"os"
	"path/filepath"
	"testing"
)

// MetacontrollerChart returns the folder of Metacontroller's own chart, or skips the test.
func MetacontrollerChart(t testing.TB) string {
	t.Helper()
	chart := filepath.Join(metacontrollerSource(), "deploy", "helm", "metacontroller")
	if _, err := os.Stat(chart); err != nil {
		t.Skip("skipping: set METACONTROLLER_SOURCE to a clone of Metacontroller: ", err)
	}
	return chart
}
