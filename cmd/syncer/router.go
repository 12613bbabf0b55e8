package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/router"
)

// routerOptions are the flags of syncer router.
type routerOptions struct {
	router.Options
	metricsListen, logLevel string
	accessLog, pprof        bool
}

func newRouterCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "router",
		Short: "Serve own domains and Gateways beside a proxy",
		Long: `Router runs in the Pods of an ingress group that has opted in. It ends TLS, asks
the proxy who is calling, and forwards each request by the rules in its table.

Each flag can also be set by the variable in brackets. The flag wins.`,
		Example: `  # As a group's Pods run it.
  syncer router --metrics-listen "[$POD_IP]:9003"`,
		Args: cobra.NoArgs,
	}
	options := bindRouterOptions(command.Flags())
	command.RunE = func(command *cobra.Command, _ []string) error {
		level, _ := zerolog.ParseLevel(options.logLevel) // The flag's syntax has checked it.
		options.Log = zerolog.New(zerolog.SyncWriter(command.ErrOrStderr())).Level(level).With().Timestamp().Logger()
		if options.accessLog {
			options.AccessLog = command.OutOrStdout()
		}
		return options.run(command.Context())
	}
	return command
}

func bindRouterOptions(set *pflag.FlagSet) *routerOptions {
	o := &routerOptions{logLevel: "info"}
	o.TableFile, o.TailscaledSocket, o.Limits = "/etc/router/table.json", "/localapi/tailscaled.sock", router.DefaultLimits()
	set.SortFlags = false
	flags.Bind(set, "table-file", flags.File.Of(&o.TableFile), "ports, rules and certificates, as JSON; reloaded")
	flags.Bind(set, "tailscaled-socket", flags.File.Of(&o.TailscaledSocket), "socket of the proxy, which says who is calling")
	flags.Bind(set, "metrics-listen", flags.Optional(flags.Address).Of(&o.metricsListen),
		"the Pod's IP address and a port, for /metrics, /healthz and /readyz; off if empty")
	flags.Bind(set, "pprof", flags.Switch.Of(&o.pprof), "also serve /debug/pprof/ on the metrics address")
	flags.Bind(set, "access-log", flags.Switch.Of(&o.accessLog), "write a line of JSON for each request to standard output")
	flags.Bind(set, "log-level", flags.OneOf("debug", "info", "warn", "error").Of(&o.logLevel), "debug, info, warn or error")
	flags.Bind(set, "max-connections", flags.AtLeast(1).Of(&o.Limits.Connections),
		"open connections from clients; one tailnet address may have a quarter of them")
	flags.Bind(set, "shutdown-timeout", flags.DurationFrom(0).Of(&o.Limits.ShutdownTimeout),
		"how long requests may go on after SIGTERM, or after their port is removed")
	return o
}

func (o *routerOptions) run(ctx context.Context) error {
	if o.pprof && o.metricsListen == "" {
		return errors.New("--pprof needs --metrics-listen")
	}
	r := router.New(o.Options)
	if o.metricsListen != "" {
		listener, err := listenPrivately(o.metricsListen)
		if err != nil {
			return fmt.Errorf("--metrics-listen needs the Pod's IP address and a free port: %w", err)
		}
		mux := r.Handler()
		if o.pprof {
			mux.HandleFunc("GET /debug/pprof/", pprof.Index)
			mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		}
		server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
		defer server.Close()
		go func() {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				o.Log.Error().Err(err).Msg("metrics are no longer served")
			}
		}()
	}
	o.Log.Info().Str("version", currentVersion()).Str("table", o.TableFile).Msg("routing")
	go router.TuneMemory(ctx)
	r.Run(ctx)
	return nil
}

// listenPrivately listens only where the tailnet cannot reach, since the metrics name every Tailscale Service of the group.
func listenPrivately(address string) (net.Listener, error) {
	host, _, _ := net.SplitHostPort(address) // The flag's syntax has checked it.
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return nil, fmt.Errorf("%q is not an IP address", host)
	}
	if err := router.CheckPrivate(ip); err != nil {
		return nil, err
	}
	return net.Listen("tcp", address)
}
