package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
)

// runOnCluster gives a command the flags that find a cluster as kubectl does, and has it call run with a client. In a Pod
// with no kubeconfig, the cluster is the Pod's own. If timeout is not nil, it bounds the run.
func runOnCluster(
	command *cobra.Command, timeout *time.Duration, run func(context.Context, dynamic.Interface) error,
) clientcmd.ClientConfig {
	rules, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}
	command.Flags().StringVar(&rules.ExplicitPath, "kubeconfig", "", "kubeconfig file, in place of $KUBECONFIG or ~/.kube/config")
	command.Flags().StringVar(&overrides.CurrentContext, "context", "", "kubeconfig context, in place of the current one")
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)

	command.RunE = func(*cobra.Command, []string) error {
		config, err := kubeconfig.ClientConfig()
		if err != nil {
			return fmt.Errorf("finding the cluster: %w", err)
		}
		// A takeover writes several objects for each hostname.
		config.QPS, config.Burst = 100, 200
		config.WarningHandler = rest.NoWarnings{}
		client, err := dynamic.NewForConfig(config)
		if err != nil {
			return err
		}
		if timeout == nil {
			return run(command.Context(), client)
		}
		ctx, cancel := context.WithTimeout(command.Context(), *timeout)
		defer cancel()
		return run(ctx, client)
	}
	return kubeconfig
}

// bindTimeout adds --timeout to a command that waits for the cluster.
func bindTimeout(command *cobra.Command) *time.Duration {
	timeout := 15 * time.Minute
	command.Flags().Var(flags.DurationFrom(time.Second).Of(&timeout), "timeout", "how long to keep at it")
	return &timeout
}

// bindSyncerNamespace adds -n to a command that works on an installation.
func bindSyncerNamespace(command *cobra.Command, namespace *string) *string {
	*namespace = "tailsyncer"
	command.Flags().VarP(flags.DNSLabel.Of(namespace), "namespace", "n", "namespace of the syncer")
	return namespace
}

// bindOutput adds -o to a command that prints a list.
func bindOutput(command *cobra.Command) *string {
	format := "text"
	command.Flags().VarP(flags.OneOf("text", "json").Of(&format), "output", "o", "text or json")
	return &format
}

// printList prints a JSON array, or each item as text.
func printList[T fmt.Stringer](out io.Writer, format string, items []T) error {
	if format == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(append([]T{}, items...))
	}
	for _, item := range items {
		if _, err := fmt.Fprintln(out, item); err != nil {
			return err
		}
	}
	return nil
}
