package main

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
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
you give it another.`,
		Example: "  syncer doctor\n  syncer doctor --client-id-file id --client-secret-file secret -o json",
		Args:    cobra.NoArgs,
	}
	cluster, output, options := bindKubeconfig(command.Flags()), bindOutput(command.Flags()), bindDoctorOptions(command)
	checkAPI := command.Flags().Bool("check-api", false, "also make, check and remove one Tailscale Service and one auth key")
	command.RunE = func(command *cobra.Command, _ []string) error {
		client, err := cluster.connect()
		if err != nil {
			return err
		}
		chosen := options()
		if *checkAPI {
			chosen.CheckAPI = func(plan contract.Plan) { command.PrintErrf("Making %s. They are removed afterwards.\n", plan) }
		}
		findings := doctor.Examine(command.Context(), client, chosen)
		if err := printList(command.OutOrStdout(), *output, findings); err != nil {
			return err
		}
		if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Problem || f.Level == doctor.Unknown }) {
			return errors.New("not every check passed")
		}
		return nil
	}
	return command
}

// bindDoctorOptions adds the flags that find an installation's settings and credentials.
func bindDoctorOptions(command *cobra.Command) func() doctor.Options {
	options := doctor.Options{Namespace: "tailsyncer", Now: time.Now(), Connect: connectTailnet}
	var idFile, secretFile string
	flags := command.Flags()
	flags.VarP(&flagValue[string]{&options.Namespace, dnsLabel}, "namespace", "n", "namespace of the syncer")
	flags.Var(&flagValue[string]{&idFile, filePath}, "client-id-file", "ID of an OAuth client, in place of the syncer's")
	flags.Var(&flagValue[string]{&secretFile, filePath}, "client-secret-file", "secret of that client")
	flags.Var(&flagValue[string]{&options.LoginServer, serverURL}, "login-server", "server of the Tailscale API, in place of the syncer's")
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
