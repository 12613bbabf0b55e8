package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tailsyncer/tailsyncer/internal/cli/install"
)

const setupTimeout = time.Minute

func newSetupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "setup",
		Short: "Create the hook Secret and the Binder, if they are absent",
		Long: `Setup generates the token and the TLS certificate by which Metacontroller and the
syncer know each other, and creates the Binder. It never changes either once it
exists. The chart and the manifests run it as a Job.`,
		Example: "  syncer setup --namespace tailsyncer",
		Args:    cobra.NoArgs,
	}
	connect := bindInstallation(command.Flags())
	command.RunE = func(command *cobra.Command, _ []string) error {
		installation, err := connect()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(command.Context(), setupTimeout)
		defer cancel()
		ensure := func(name string, create func(context.Context) (bool, error)) error {
			created, err := create(ctx)
			if err != nil {
				return err
			}
			outcome := "is already there"
			if created {
				outcome = "created"
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), name, outcome)
			return err
		}
		if err := ensure(installation.SecretName(), installation.EnsureSecret); err != nil {
			return err
		}
		return ensure("Binder", installation.EnsureBinder)
	}
	return command
}

// bindInstallation adds the flags that find an installation. In a Pod, with no
// kubeconfig, the cluster is the Pod's own.
func bindInstallation(flags *pflag.FlagSet) (connect func() (install.Installation, error)) {
	cluster := bindKubeconfig(flags)
	namespace := "tailsyncer"
	flags.VarP(&flagValue[string]{&namespace, dnsLabel}, "namespace", "n", "namespace of the syncer")

	return func() (install.Installation, error) {
		client, err := cluster.connect()
		return install.Installation{Client: client, Namespace: namespace}, err
	}
}
