package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// version is set in releases, with -ldflags "-X main.version=...".
var version string

// currentVersion falls back on what go build and go install record.
func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and that of the default proxy images",
		Example: "  syncer version",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(command.OutOrStdout(), "syncer %s (proxies %s, %s, %s/%s)\n",
				currentVersion(), settings.ProxyVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
