package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
)

func newStatusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status [kind/name]",
		Short: "Show why a name is, or is not, on the tailnet",
		Long: `Status draws a tree from an Ingress, Service or ProxyGroup through its claim,
Tailscale Service and certificate to the replicas. It marks the first thing that
is wrong, says what to do, and then exits with 1. What you may not read is
marked with a question mark. Any other custom resource is shown by the condition
that sums it up, and by its Pods.`,
		Example: `  syncer status ingress/web -n shop
  syncer status proxygroup/ingress
  syncer status --all-namespaces -o json`,
		Args: cobra.MaximumNArgs(1),
	}
	var query status.Query
	set, output := command.Flags(), bindOutput(command)
	set.VarP(flags.DNSLabel.Of(&query.Namespace), "namespace", "n", "namespace of the objects, in place of the context's")
	set.Var(flags.DNSLabel.Of(&query.ProxyNamespace), "proxy-namespace", "namespace of the proxies, if you may not look it up")
	allNamespaces := set.BoolP("all-namespaces", "A", false, "show the Ingresses and Services of every namespace")

	kubeconfig := runOnCluster(command, nil, func(ctx context.Context, client dynamic.Interface) error {
		trees, err := status.Explain(ctx, client, query, time.Now())
		if err != nil {
			return err
		}
		return printTrees(command, *output, trees)
	})
	command.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		if len(args) > 0 {
			if *allNamespaces {
				return fmt.Errorf("%s is in one namespace: give it with -n, not --all-namespaces", args[0])
			}
			named, err := status.ParseQuery(args[0])
			if err != nil {
				return err
			}
			query.Kind, query.Name = named.Kind, named.Name
		}
		if *allNamespaces {
			query.Namespace = ""
		} else if query.Namespace == "" {
			if query.Namespace, _, err = kubeconfig.Namespace(); err != nil {
				return fmt.Errorf("finding the cluster: %w", err)
			}
		}
		return nil
	}
	return command
}

// printTrees fails if any tree has a problem.
func printTrees(command *cobra.Command, format string, trees []*status.Node) error {
	if len(trees) == 0 {
		command.PrintErrln("No Ingress or Service here asks for the tailnet.")
	}
	if err := printList(command.OutOrStdout(), format, trees); err != nil {
		return err
	}
	failing := slices.DeleteFunc(slices.Clone(trees), func(tree *status.Node) bool { return tree.Find(status.Problem) == nil })
	if len(failing) > 0 {
		return fmt.Errorf("%d of %d not ready", len(failing), len(trees))
	}
	return nil
}
