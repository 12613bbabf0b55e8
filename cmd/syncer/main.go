// Syncer puts Kubernetes Ingresses and Services on a tailnet, as a set of
// Metacontroller hooks. Run "syncer help" for its commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := newRootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "syncer:", err)
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "syncer",
		Short: "Put Kubernetes Ingresses and Services on a tailnet",
		Long: `Syncer puts Kubernetes Ingresses and Services on a tailnet, through highly
available groups of Tailscale proxies. It runs as a set of Metacontroller hooks.`,
		Example: `  # Try the hooks, with no cluster and no Tailscale account.
  syncer serve --dev

  # Complete commands and flags in this shell.
  source <(syncer completion bash)`,
		Version:           currentVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return flags.ApplyEnvironment(command.Flags()) },
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, command.CommandPath())
	})
	root.AddCommand(
		newRenderCommand(),
		newServeCommand(),
		newRouterCommand(),
		newSetupCommand(),
		newRotateCommand(),
		newStatusCommand(),
		newDoctorCommand(),
		newTakeoverCommand(),
		newUninstallCommand(),
		newVersionCommand(),
	)
	return root
}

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
