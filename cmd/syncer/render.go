package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

func newRenderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "render -f FILE|DIR|-",
		Short: "Show what manifests would put in the cluster and on the tailnet",
		Long: `Render applies manifests to a cluster and a tailnet in memory, runs the same hooks
as serve until they settle, and prints the result with every problem found. It
uses no network. The exit status is 1 if an object is invalid or refused,
and with --strict also if there is a warning or something was not checked.
In a folder it builds the kustomizations, checks what it can, and notes the
templates, remote bases and Helm releases that it passes over.

With -o policy it prints what the manifests need of the tailnet's policy.

Give it the settings of your installation, by the flags or variables of serve.`,
		Example: `  syncer render -f examples/ingress.yaml
  syncer render -f groups.yaml -f apps/ -o yaml
  kustomize build overlays/production | syncer render --strict -f -
  syncer render -f apps/ -o policy`,
	}
	set := command.Flags()
	options, format := render.Options{Namespace: metav1.NamespaceDefault, Tailnet: embedded.DefaultSuffix}, render.Formats[0]
	files := set.StringArrayP("filename", "f", nil,
		"YAML or JSON file, directory to search for them, or - for standard input; may be repeated")
	set.VarP(flags.OneOf(render.Formats...).Of(&format), "output", "o", "text, yaml, json or policy")
	strict := set.Bool("strict", false, "also exit with 1 on a warning, or on anything that was not checked")
	set.VarP(flags.DNSLabel.Of(&options.Namespace), "namespace", "n", "namespace of objects that name none")
	flags.Bind(set, "tailnet", flags.DNSName.Of(&options.Tailnet), "MagicDNS suffix of the tailnet")
	set.BoolVar(&options.NoWebhook, "no-webhook", false, "the cluster has the admission webhook turned off")
	chosen := flags.BindSettings(set)

	command.RunE = func(command *cobra.Command, more []string) error {
		// A shell turns -f *.yaml into one flag and further arguments.
		paths := slices.Concat(*files, more)
		if len(paths) == 0 {
			return errors.New("name the manifests with -f FILE, -f DIR or -f -")
		}
		read, err := input.Read(paths, command.InOrStdin())
		if err != nil {
			return err
		}
		options.Settings = *chosen
		result, err := render.Render(command.Context(), read, options)
		if err != nil {
			return err
		}
		if format == render.PolicyFormat {
			// The policy lacks what was refused or not checked, which must not pass unseen.
			command.PrintErr(result.ProblemLines())
		}
		verdict := result.Err()
		if *strict {
			verdict = result.StrictErr()
		}
		return errors.Join(result.Write(command.OutOrStdout(), format), verdict)
	}
	return command
}
