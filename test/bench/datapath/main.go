//go:build linux

// Datapath measures requests through the tailnet to one backend: by the stock proxy's own handler, by the router, and by Caddy
// behind the stock proxy. It needs root, and runs in namespaces that have no way out.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
	"github.com/tailsyncer/tailsyncer/test/internal/runlog"
)

var (
	syncer     = flag.String("syncer", "syncer", "the syncer to measure, which should be a release build")
	tailscaled = flag.String("tailscaled", "tailscaled", "the stock proxy's daemon")
	caddy      = flag.String("caddy", "caddy", "Caddy, from Debian or conda-forge")
	rounds     = flag.Int("rounds", 12, "how many turns each system has at each workload")
	turn       = flag.Duration("turn", 500*time.Millisecond, "how long a turn lasts")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "datapath:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if *rounds < 1 || *turn <= 0 {
		return fmt.Errorf("-rounds is %d and -turn is %s, but both must be above zero", *rounds, *turn)
	}
	if err := cluster.RequirePrograms(*syncer, *tailscaled, *caddy, "ip"); err != nil {
		return err
	}
	if err := netns.Enter(); err != nil {
		return err
	}
	logs, err := runlog.Start(cluster.RepoPath(".cache", "datapath"))
	if err != nil {
		return err
	}
	r, err := startRig(ctx, logs)
	if err == nil {
		err = r.measure(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w\nthe logs are in %s", err, logs)
	}
	if !report(os.Stdout, r.systems) {
		return fmt.Errorf("a target was missed; the logs are in %s", logs)
	}
	return runlog.Passed(logs)
}
