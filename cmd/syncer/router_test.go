package main

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheRoutersMetricsStayOffTheTailnet(t *testing.T) {
	for args, want := range map[string]string{
		"--metrics-listen=:0":          `"" is not an IP address`,
		"--metrics-listen=localhost:0": "is not an IP address",
		"--metrics-listen=0.0.0.0:0":   "the tailnet can reach",
		"--metrics-listen=[::]:0":      "the tailnet can reach",
		"--metrics-listen=127.0.0.1:0": "the tailnet can reach",
		"--metrics-listen=[::1]:0":     "the tailnet can reach",
		"--pprof":                      "--pprof needs --metrics-listen",
	} {
		stopped, stop := context.WithCancel(t.Context())
		stop()
		command, folder := newRootCommand(), t.TempDir()
		command.SetArgs([]string{"router", args, "--table-file", filepath.Join(folder, "t"), "--tailscaled-socket", filepath.Join(folder, "s")})
		command.SetErr(io.Discard)
		if err := command.ExecuteContext(stopped); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("router %s: got %v, want %q", args, err, want)
		}
	}
}
