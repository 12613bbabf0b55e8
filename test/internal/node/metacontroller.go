//go:build linux

package node

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

// MetacontrollerChart returns the folder of Metacontroller's own chart, or skips the test.
func MetacontrollerChart(t testing.TB) string {
	t.Helper()
	chart := filepath.Join(metacontrollerSource(), "deploy", "helm", "metacontroller")
	if _, err := os.Stat(chart); err != nil {
		skip.Test(t, fmt.Errorf("set METACONTROLLER_SOURCE to a clone of Metacontroller: %w", err))
	}
	return chart
}
