package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/takeover"
	"github.com/tailsyncer/tailsyncer/internal/cli/uninstall"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

func newTakeoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "takeover",
		Short: "Take over from the stock operator in place",
		Long: `Takeover hands all that the stock operator runs to tailsyncer, and lists what it
can't. Devices, addresses and certificates stay the same. Read a dry run, then
stop the stock operator and install tailsyncer.

Each group's config stays frozen until every name in it has its VIPService. If
the command is interrupted or times out, run it again. Once it is done, the stock
chart can be uninstalled.`,
		Example: `  syncer takeover --dry-run
  kubectl -n tailscale scale deployment/operator --replicas=0
  syncer takeover`,
		Args: cobra.NoArgs,
	}
	options := takeover.Options{Namespace: settings.Default().Namespace, FieldManager: "metacontroller", DNSDelay: 30 * time.Second}
	set := command.Flags()
	dryRun := set.Bool("dry-run", false, "print the steps, and change nothing")
	set.Var(flags.DNSLabel.Of(&options.Namespace), "proxy-namespace", "namespace of the stock operator and its proxies")
	set.Var(flags.Identifier.Of(&options.OperatorID), "operator-id", "the stock operator's ID, if its state Secret is gone")
	set.StringSliceVar(&options.Drop, "drop", nil,
		"hostnames, and egress Services or objects with no group as namespace/name, to give up instead of waiting for")
	set.Var(flags.Identifier.Of(&options.FieldManager), "field-manager", "Metacontroller's --apply-strategy-ssa-field-manager")
	set.Var(flags.DurationFrom(0).Of(&options.DNSDelay), "dns-delay",
		"how long an egress Service's old address outlives its name; at least the cluster's DNS TTL")

	runOnCluster(command, bindTimeout(command), func(ctx context.Context, client dynamic.Interface) error {
		run := &takeover.Takeover{Client: client, Options: options, Out: command.OutOrStdout()}
		if *dryRun {
			return run.DryRun(ctx)
		}
		return run.Run(ctx)
	})
	return command
}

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
	options := bindDoctorOptions(command)
	confirmed := command.Flags().Bool("yes", false, "do it; otherwise only print what would go")
	lost := command.Flags().StringSlice("lost-clusters", nil, "IDs of clusters that are gone for good, and so need not be waited for")

	runOnCluster(command, bindTimeout(command), func(ctx context.Context, client dynamic.Interface) error {
		run, err := prepareUninstall(ctx, client, options(), *lost)
		if err != nil {
			return err
		}
		if run.Out = command.OutOrStdout(); *confirmed {
			return run.Run(ctx)
		}
		return errors.Join(run.DryRun(ctx), errors.New("nothing was changed; add --yes to go ahead"))
	})
	return command
}

func prepareUninstall(ctx context.Context, client dynamic.Interface, options doctor.Options, lost []string) (*uninstall.Uninstall, error) {
	installed, credentials, err := doctor.Installed(ctx, client, options)
	if err != nil {
		return nil, err
	}
	if installed, err = uninstall.Locate(ctx, client, installed); err != nil {
		return nil, err
	}
	installed.LostClusters = lost
	api := hooks.API{Credentials: forHooks(credentials)}
	if api.TailnetToken, err = uninstall.TailnetTokens(ctx, client, options.Namespace, installed); err != nil {
		return nil, err
	}
	local, err := hooks.New(hooks.Options{Settings: hooks.Settings(installed), API: api})
	pause := func(ctx context.Context) error { return kube.Sleep(ctx, time.Second) }
	return &uninstall.Uninstall{Client: client, Settings: installed, Hooks: local, Pause: pause}, err
}
