package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
)

func newDoctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and look for leftovers in the tailnet",
		Long: `Doctor checks Metacontroller, the syncer, the CRDs, the controllers, the
IngressClass, the credentials and the stock operator's finalizers. It lists
Tailscale Services and devices that this cluster seems to have lost track of.
Before an upgrade, it lists the objects that this version will stop or start serving.
It exits with 1 if it finds a problem or can't make a check.

It changes nothing, unless you give --check-api. That tries what tailsyncer assumes
of the Tailscale API on one throw-away Tailscale Service and one auth key, and removes them.

It calls the Tailscale API with the OAuth client in the syncer's Secret, unless
you give it another.

With -o policy it makes no check, and prints what the cluster needs of the tailnet's policy.`,
		Example: "  syncer doctor\n  syncer doctor -o policy\n  syncer doctor --client-id-file id --client-secret-file secret -o json",
		Args:    cobra.NoArgs,
	}
	output, options := "text", bindDoctorOptions(command)
	command.Flags().VarP(flags.OneOf("text", "json", render.PolicyFormat).Of(&output), "output", "o", "text, json or policy")
	checkAPI := command.Flags().Bool("check-api", false, "also make, check and remove one Tailscale Service and one auth key")
	runOnCluster(command, nil, func(ctx context.Context, client dynamic.Interface) error {
		chosen := options()
		if output == render.PolicyFormat {
			if *checkAPI {
				return errors.New("-o policy makes no check; run --check-api by itself")
			}
			policy, err := doctor.TailnetPolicy(ctx, client, chosen.Namespace)
			if err == nil {
				_, err = io.WriteString(command.OutOrStdout(), policy)
			}
			return err
		}
		if *checkAPI {
			chosen.CheckAPI = func(plan contract.Plan) { command.PrintErrf("Making %s. They are removed afterwards.\n", plan) }
		}
		findings := doctor.Examine(ctx, client, chosen)
		if err := printList(command.OutOrStdout(), output, findings); err != nil {
			return err
		}
		if slices.ContainsFunc(findings, doctor.Finding.Failed) {
			return errors.New("not every check passed")
		}
		return nil
	})
	return command
}

// bindDoctorOptions adds the flags that find an installation's settings and credentials.
func bindDoctorOptions(command *cobra.Command) func() doctor.Options {
	options := doctor.Options{Now: time.Now(), Connect: connectTailnet}
	var idFile, secretFile string
	set := command.Flags()
	bindSyncerNamespace(command, &options.Namespace)
	set.Var(flags.File.Of(&idFile), "client-id-file", "ID of an OAuth client, in place of the syncer's")
	set.Var(flags.File.Of(&secretFile), "client-secret-file", "secret of that client")
	set.Var(flags.ServerURL.Of(&options.LoginServer), "login-server", "server of the Tailscale API, in place of the syncer's")
	command.MarkFlagsRequiredTogether("client-id-file", "client-secret-file")

	return func() doctor.Options {
		if idFile != "" {
			options.Credentials = tailnet.OAuthFiles(idFile, secretFile)
		}
		return options
	}
}

func connectTailnet(loginServer string, credentials tailnet.Credentials) (tailnet.API, error) {
	return tailnet.NewClient(tailnet.Options{BaseURL: loginServer, Credentials: credentials, Timeout: tailnet.DefaultTimeout})
}
