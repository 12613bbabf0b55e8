package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tailsyncer/tailsyncer/internal/admission"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/server"
	"github.com/tailsyncer/tailsyncer/internal/server/metrics"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

func newServeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Answer Metacontroller's hook calls",
		Long: `Serve answers POST /v1/<controller>/{customize,sync,finalize}, and has /healthz
and /readyz. It keeps no state, so any number of replicas can share an address.

Each flag can also be set by the variable in brackets. The flag wins.`,
		Example: `  # With an in-memory tailnet, which curl can see too.
  syncer serve --dev
  curl http://127.0.0.1:8080/api/v2/tailnet/-/vip-services

  # With a real one.
  syncer serve --hook-token-file hook/token \
    --tls-cert-file hook/tls.crt --tls-key-file hook/tls.key \
    --client-id-file oauth/client_id --client-secret-file oauth/client_secret`,
		Args: cobra.NoArgs,
	}
	options := bindServeOptions(command.Flags())
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := options.complete(); err != nil {
			return err
		}
		return options.serve(command.Context(), options.logger(command.ErrOrStderr()))
	}
	return command
}

func (o *serveOptions) serve(ctx context.Context, log zerolog.Logger) (err error) {
	registry := metrics.New(currentVersion())
	var admissionListener net.Listener
	if o.admissionListen != "" {
		if admissionListener, err = new(net.ListenConfig).Listen(ctx, "tcp", o.admissionListen); err != nil {
			return fmt.Errorf("--admission-listen: %w", err)
		}
		defer admissionListener.Close()
		o.settings.AdmissionPort = admissionListener.Addr().(*net.TCPAddr).Port
	}
	hookServer, err := o.newServer(registry, log)
	if err != nil {
		return err
	}
	if admissionListener != nil {
		log.Info().Stringer("address", admissionListener.Addr()).Msg("serving the admission webhook")
		defer hookServer.ServeBeside(admissionListener, admission.Handler(*o.settings))()
	}
	if o.metricsListen != "" {
		stop, err := o.serveMetrics(ctx, registry, hookServer, log)
		if err != nil {
			return err
		}
		defer stop()
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	log.Info().Str("version", currentVersion()).Stringer("address", listener.Addr()).
		Bool("tls", o.certificateFile != "").Bool("dev", o.dev).Msg("serving the hooks")
	return hookServer.Serve(ctx, listener)
}

func (o *serveOptions) newServer(registry *metrics.Metrics, log zerolog.Logger) (_ *server.Server, err error) {
	options := server.Options{Limits: o.limits, ShutdownDelay: o.shutdownDelay, Log: log, Observe: registry.ObserveHook}
	if o.tokenFile != "" {
		if options.Tokens, err = server.LoadTokens(o.tokenFile, log); err != nil {
			return nil, err
		}
	}
	if o.certificateFile != "" {
		if options.Certificate, err = server.LoadCertificate(o.certificateFile, o.keyFile, log); err != nil {
			return nil, err
		}
		registry.WatchCertificate(options.Certificate.NotAfter)
	}
	api, inMemory := o.api()
	// Reading the credentials once lets a wrong path stop the rollout. No call is made: the
	// syncer must be able to start while the API is down.
	if _, err := api.Credentials(); err != nil {
		if !o.allowMissingCredentials {
			return nil, err
		}
		log.Warn().Err(err).Msg("nothing reaches the Tailscale API until the credentials are there")
	}
	options.TailscaleAPI = inMemory
	options.Hooks, err = hooks.New(hooks.Options{Settings: hooks.Settings(*o.settings), API: api, Log: log, Metrics: registry.Registerer()})
	if err != nil {
		return nil, err
	}
	hookServer := server.New(options)
	registry.WatchServer(hookServer)
	return hookServer, nil
}

// serveMetrics also answers the health probes, so that they have a port without TLS.
func (o *serveOptions) serveMetrics(
	ctx context.Context, registry *metrics.Metrics, probes *server.Server, log zerolog.Logger,
) (stop func(), err error) {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", registry.Handler())
	mux.HandleFunc("GET /healthz", probes.Healthz)
	mux.HandleFunc("GET /readyz", probes.Readyz)
	if o.pprof {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.metricsListen)
	if err != nil {
		return nil, fmt.Errorf("--metrics-listen: %w", err)
	}
	log.Info().Stringer("address", listener.Addr()).Msg("serving metrics")
	metricsServer := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	go func() {
		if err := metricsServer.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error().Err(err).Msg("metrics are no longer served")
		}
	}()
	return func() { _ = metricsServer.Close() }, nil
}

func (o *serveOptions) logger(out io.Writer) zerolog.Logger {
	if o.logFormat == "text" {
		out = zerolog.ConsoleWriter{Out: out, NoColor: true, TimeFormat: time.TimeOnly}
	}
	level, _ := zerolog.ParseLevel(o.settings.LogLevel) // The flag's syntax has checked it.
	return zerolog.New(zerolog.SyncWriter(out)).Level(level).With().Timestamp().Logger()
}

// api returns the way to the Tailscale API. With --dev, it also returns the tailnet in memory.
func (o *serveOptions) api() (api hooks.API, inMemory http.Handler) {
	if o.dev {
		tailnet := embedded.New(embedded.Options{Anonymous: true})
		api, inMemory = engine.API(tailnet), tailnet
	} else {
		api.Credentials = forHooks(o.credentials())
		api.TailnetToken = func(name string) (string, error) {
			token, err := fs.ReadFile(os.DirFS(o.tailnetTokenDir), name)
			if err != nil {
				return "", fmt.Errorf("the Secret has an audience, so the Tailnet needs a token in --tailnet-token-dir: %w", err)
			}
			return string(token), nil
		}
	}
	api.Rate, api.Burst, api.Timeout = float64(o.apiRate), o.apiBurst, o.apiTimeout
	api.UserAgent = "tailsyncer/" + currentVersion()
	return api, inMemory
}

// forHooks converts credentials to the type of the public hooks package.
func forHooks(read tailnet.Credentials) func() (hooks.Credentials, error) {
	return func() (hooks.Credentials, error) {
		grant, err := read()
		return hooks.Credentials(grant), err
	}
}
