// Command up runs a control plane with tailsyncer and simulated proxies on
// loopback until it is interrupted. Its arguments are passed to `syncer serve`.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const greeting = `tailsyncer is running, with simulated proxies and an in-memory tailnet.
In another terminal:

  export KUBECONFIG=%s
  kubectl apply -f %s
  kubectl get proxygroups,ingresses,vipservices

Logs are in %s. Ctrl-C stops everything and removes that folder.
`

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	stack, err := cluster.Start(ctx, cluster.Options{Syncer: cluster.SyncerOptions{Args: os.Args[1:]}})
	if err != nil {
		return err
	}
	defer stack.Close()
	fmt.Printf(greeting, stack.Kubeconfig, cluster.RepoPath("test", "tools", "cluster", "demo.yaml"), stack.Dir)
	<-ctx.Done()
	return nil
}
