package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/tailsyncer/tailsyncer/internal/cli/takeover"
	"github.com/tailsyncer/tailsyncer/internal/settings"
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
	options := takeover.Options{Namespace: settings.Default().Namespace, FieldManager: "metacontroller", DNSDelay: 30 * time.Second, Interval: time.Second}
	dryRun, timeout := false, 15*time.Minute
	flags := command.Flags()
	cluster := bindKubeconfig(flags)
	flags.BoolVar(&dryRun, "dry-run", dryRun, "print the steps, and change nothing")
	flags.Var(&flagValue[string]{&options.Namespace, dnsLabel}, "proxy-namespace", "namespace of the stock operator and its proxies")
	flags.Var(&flagValue[string]{&options.OperatorID, identifier}, "operator-id", "the stock operator's ID, if its state Secret is gone")
	flags.StringSliceVar(&options.Drop, "drop", nil, "hostnames, and egress Services or objects with no group as namespace/name, to give up instead of waiting for")
	flags.Var(&flagValue[string]{&options.FieldManager, identifier}, "field-manager", "Metacontroller's --apply-strategy-ssa-field-manager")
	flags.Var(&flagValue[time.Duration]{&options.DNSDelay, durationFrom(0)}, "dns-delay", "how long an egress Service's old address outlives its name; at least the cluster's DNS TTL")
	flags.Var(&flagValue[time.Duration]{&timeout, durationFrom(time.Second)}, "timeout", "how long to keep at it")

	command.RunE = func(command *cobra.Command, _ []string) error {
		client, err := cluster.connect()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(command.Context(), timeout)
		defer cancel()
		run := &takeover.Takeover{Client: client, Options: options, Out: command.OutOrStdout()}
		if dryRun {
			return run.DryRun(ctx)
		}
		return run.Run(ctx)
	}
	return command
}
