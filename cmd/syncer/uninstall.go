package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
	"github.com/tailsyncer/tailsyncer/internal/cli/uninstall"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

func newUninstallCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "uninstall",
		Short: "Release every name and device, and remove every finalizer",
		Long: `Uninstall takes this cluster off the tailnet for good. It deletes tailsyncer's
controllers, its proxies and the objects that ask for them, their devices, Tailscale
Services and certificates, and its finalizers. Ingresses and Services stay, and so
does all that is the stock operator's.

It works while Metacontroller or the syncer is down or gone, as it runs the finalize
hooks itself. It calls the Tailscale API with the OAuth client in the syncer's Secret,
unless you give it another. For a Tailnet that uses workload identity, it requests a
token of the syncer's ServiceAccount. If it is interrupted or times out, run it again.`,
		Example: "  syncer uninstall\n  syncer uninstall --yes --client-id-file id --client-secret-file secret",
		Args:    cobra.NoArgs,
	}
	confirmed, timeout := false, 15*time.Minute
	var lost []string
	flags := command.Flags()
	cluster, installation := bindKubeconfig(flags), bindDoctorOptions(command)
	flags.BoolVar(&confirmed, "yes", false, "do it; otherwise only print what would go")
	flags.StringSliceVar(&lost, "lost-clusters", nil, "IDs of clusters that are gone for good, and so need not be waited for")
	flags.Var(&flagValue[time.Duration]{&timeout, durationFrom(time.Second)}, "timeout", "how long to keep at it")

	command.RunE = func(command *cobra.Command, _ []string) error {
		client, err := cluster.connect()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(command.Context(), timeout)
		defer cancel()
		run, err := prepareUninstall(ctx, client, installation(), lost)
		if err != nil {
			return err
		}
		if run.Out = command.OutOrStdout(); confirmed {
			return run.Run(ctx)
		}
		return errors.Join(run.DryRun(ctx), errors.New("nothing was changed; add --yes to go ahead"))
	}
	return command
}

func prepareUninstall(ctx context.Context, client dynamic.Interface, options doctor.Options, lostClusters []string) (*uninstall.Uninstall, error) {
	installed, credentials, err := doctor.Installed(ctx, client, options)
	if err != nil {
		return nil, err
	}
	if installed, err = uninstall.Locate(ctx, client, installed); err != nil {
		return nil, err
	}
	installed.LostClusters = lostClusters
	api := hooks.API{Credentials: func() (hooks.Credentials, error) {
		grant, err := credentials()
		return hooks.Credentials(grant), err
	}}
	if api.TailnetToken, err = uninstall.TailnetTokens(ctx, client, options.Namespace, installed); err != nil {
		return nil, err
	}
	local, err := hooks.New(hooks.Options{Settings: hooks.Settings(installed), API: api})
	return &uninstall.Uninstall{Client: client, Settings: installed, Hooks: local, Pause: pauseASecond}, err
}

func pauseASecond(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Second):
		return nil
	}
}
