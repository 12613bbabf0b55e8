package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/pflag"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// kubeconfig finds the cluster as kubectl does. In a Pod, with no kubeconfig,
// the cluster is the Pod's own.
type kubeconfig struct{ clientcmd.ClientConfig }

func bindKubeconfig(flags *pflag.FlagSet) kubeconfig {
	rules, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}
	flags.StringVar(&rules.ExplicitPath, "kubeconfig", "", "kubeconfig file, in place of $KUBECONFIG or ~/.kube/config")
	flags.StringVar(&overrides.CurrentContext, "context", "", "kubeconfig context, in place of the current one")
	return kubeconfig{clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)}
}

func (k kubeconfig) connect() (dynamic.Interface, error) {
	config, err := k.ClientConfig.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("finding the cluster: %w", err)
	}
	// A takeover writes several objects for each hostname.
	config.QPS, config.Burst = 100, 200
	config.WarningHandler = rest.NoWarnings{}
	return dynamic.NewForConfig(config)
}

// bindOutput adds -o to a command that prints a list.
func bindOutput(flags *pflag.FlagSet) *string {
	format := "text"
	flags.VarP(&flagValue[string]{&format, oneOf("text", "json")}, "output", "o", "text or json")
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
