package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tailsyncer/tailsyncer/internal/cli/status"
)

type statusOptions struct {
	cluster                   kubeconfig
	output                    *string
	namespace, proxyNamespace string
	allNamespaces             bool
}

func newStatusCommand() *cobra.Command {
	o := &statusOptions{}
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
		RunE: o.run,
	}
	flags := command.Flags()
	o.cluster, o.output = bindKubeconfig(flags), bindOutput(flags)
	flags.VarP(&flagValue[string]{&o.namespace, dnsLabel}, "namespace", "n", "namespace of the objects, in place of the context's")
	flags.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "show the Ingresses and Services of every namespace")
	flags.Var(&flagValue[string]{&o.proxyNamespace, dnsLabel}, "proxy-namespace", "namespace of the proxies, if you may not look it up")
	return command
}

func (o *statusOptions) run(command *cobra.Command, args []string) error {
	query, err := o.query(args)
	if err != nil {
		return err
	}
	client, err := o.cluster.connect()
	if err != nil {
		return err
	}
	trees, err := status.Explain(command.Context(), client, query, time.Now())
	if err != nil {
		return err
	}
	if len(trees) == 0 {
		command.PrintErrln("No Ingress or Service here asks for the tailnet.")
	}
	if err := printList(command.OutOrStdout(), *o.output, trees); err != nil {
		return err
	}

	failing := 0
	for _, tree := range trees {
		if tree.Find(status.Problem) != nil {
			failing++
		}
	}
	if failing > 0 {
		return fmt.Errorf("%d of %d not ready", failing, len(trees))
	}
	return nil
}

func (o *statusOptions) query(args []string) (query status.Query, err error) {
	if len(args) > 0 && o.allNamespaces {
		return query, fmt.Errorf("%s is in one namespace: give it with -n, not --all-namespaces", args[0])
	}
	if len(args) > 0 {
		if query, err = status.ParseQuery(args[0]); err != nil {
			return query, err
		}
	}
	query.ProxyNamespace = o.proxyNamespace
	switch {
	case o.allNamespaces:
	case o.namespace != "":
		query.Namespace = o.namespace
	default:
		if query.Namespace, _, err = o.cluster.Namespace(); err != nil {
			return query, fmt.Errorf("finding the cluster: %w", err)
		}
	}
	return query, nil
}
