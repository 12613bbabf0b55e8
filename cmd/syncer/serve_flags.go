package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/spf13/pflag"

	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/server"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const (
	defaultListen = ":8443"
	devListen     = "127.0.0.1:8080"
	devOperatorID = "dev"
	// stockIdentityToken is where the stock chart mounts the projected token.
	stockIdentityToken = "/var/run/secrets/tailscale/serviceaccount/token" //nolint:gosec // A path, not a credential.
)

// serveOptions are the flags of syncer serve.
type serveOptions struct {
	settings *settings.Settings

	dev, pprof                  bool
	listen, metricsListen       string
	admissionListen             string
	tokenFile                   string
	certificateFile, keyFile    string
	logFormat                   string
	limits                      server.Limits
	shutdownDelay               time.Duration
	clientIDFile, secretFile    string
	clientID, identityTokenFile string
	tailnetTokenDir             string
	allowMissingCredentials     bool
	apiRate, apiBurst           int
	apiTimeout                  time.Duration
}

func bindServeOptions(set *pflag.FlagSet) *serveOptions {
	o := &serveOptions{
		limits:            server.DefaultLimits(),
		shutdownDelay:     3 * time.Second,
		identityTokenFile: stockIdentityToken,
		tailnetTokenDir:   "/var/run/secrets/tailsyncer/tailnets",
		apiRate:           tailnet.DefaultRate,
		apiBurst:          tailnet.DefaultBurst,
		apiTimeout:        tailnet.DefaultTimeout,
	}
	set.SortFlags = false
	flags.Bind(set, "dev", flags.Switch.Of(&o.dev), "use an in-memory tailnet, listen on loopback only, and need no token")
	flags.Bind(set, "listen", flags.Address.Of(&o.listen), "address of the hooks; if empty, "+defaultListen+", or "+devListen+" with --dev")
	flags.Bind(set, "hook-token-file", flags.File.Of(&o.tokenFile), "bearer tokens that may call the hooks, one a line; reloaded")
	flags.Bind(set, "tls-cert-file", flags.File.Of(&o.certificateFile), "certificate of the hooks, in PEM, which turns TLS on; reloaded")
	flags.Bind(set, "tls-key-file", flags.File.Of(&o.keyFile), "key of that certificate; reloaded")
	flags.Bind(set, "admission-listen", flags.Optional(flags.Address).Of(&o.admissionListen),
		"address of the admission webhook, which needs TLS and takes no token; off if empty")
	flags.Bind(set, "metrics-listen", flags.Optional(flags.Address).Of(&o.metricsListen),
		"address of /metrics, such as :9090; off if empty")
	flags.Bind(set, "pprof", flags.Switch.Of(&o.pprof), "also serve /debug/pprof/ on the metrics address")
	flags.Bind(set, "log-format", flags.OneOf("json", "text").Of(&o.logFormat), "json or text; if empty, json, or text with --dev")

	flags.Bind(set, "client-id-file", flags.File.Of(&o.clientIDFile), "ID of the OAuth client; reloaded")
	flags.Bind(set, "client-secret-file", flags.File.Of(&o.secretFile), "secret of the OAuth client; reloaded")
	flags.Bind(set, "client-id", flags.Optional(flags.Identifier).Of(&o.clientID),
		"ID of a federated identity, which selects workload identity instead of OAuth")
	flags.Bind(set, "identity-token-file", flags.File.Of(&o.identityTokenFile), "JWT for workload identity; reloaded")
	flags.Bind(set, "tailnet-token-dir", flags.File.Of(&o.tailnetTokenDir),
		"folder with a JWT for each Tailnet that uses workload identity, named after it; reloaded")
	flags.Bind(set, "allow-missing-credentials", flags.Switch.Of(&o.allowMissingCredentials),
		"start even if those files cannot be read yet")
	flags.Bind(set, "api-rate", flags.AtLeast(0).Of(&o.apiRate),
		"calls a second that each replica makes to each tailnet's API; 0 for no limit")
	flags.Bind(set, "api-burst", flags.AtLeast(1).Of(&o.apiBurst), "calls that may go at once, above that rate")
	flags.Bind(set, "api-timeout", flags.DurationFrom(time.Millisecond).Of(&o.apiTimeout), "deadline of one call to the Tailscale API")

	flags.Bind(set, "max-body-size", flags.Size.Of(&o.limits.BodyBytes), "largest hook request; a larger one gets 413")
	flags.Bind(set, "max-bytes-in-flight", flags.Size.Of(&o.limits.BytesInFlight),
		"total size of the hook requests under way; past it a call gets 429")
	flags.Bind(set, "max-calls", flags.AtLeast(1).Of(&o.limits.Calls), "hook calls under way; past it a call gets 429")
	flags.Bind(set, "read-timeout", flags.DurationFrom(time.Millisecond).Of(&o.limits.ReadTimeout),
		"time for a hook request to arrive; a slower one gets 408")
	flags.Bind(set, "hook-timeout", flags.DurationFrom(time.Millisecond).Of(&o.limits.HookTimeout),
		"time after which a hook answers without the Tailscale API; keep it under the webhook timeout")
	flags.Bind(set, "shutdown-delay", flags.DurationFrom(0).Of(&o.shutdownDelay),
		"how long calls are still taken after SIGTERM; none with --dev")
	o.settings = flags.BindSettings(set)
	return o
}

// complete fills in the defaults that depend on other flags, and checks the whole.
func (o *serveOptions) complete() error {
	switch {
	case (o.certificateFile == "") != (o.keyFile == ""):
		return errors.New("TLS needs both --tls-cert-file and --tls-key-file")
	case o.admissionListen != "" && o.certificateFile == "":
		return errors.New("--admission-listen needs --tls-cert-file and --tls-key-file, since the API server calls no webhook without TLS")
	case o.pprof && o.metricsListen == "":
		return errors.New("--pprof needs --metrics-listen")
	case o.limits.BodyBytes > o.limits.BytesInFlight:
		return fmt.Errorf("--max-bytes-in-flight must be at least --max-body-size, which is %s", flags.FormatSize(o.limits.BodyBytes))
	case o.dev:
		return o.completeDev()
	case o.tokenFile == "":
		return errors.New("--hook-token-file is needed, since whoever calls the hooks can mint auth keys; to try them out, use --dev")
	case o.clientID == "" && (o.clientIDFile == "" || o.secretFile == ""):
		return errors.New("the Tailscale API needs --client-id-file and --client-secret-file, or --client-id for workload identity")
	}
	o.listen = cmp.Or(o.listen, defaultListen)
	return nil
}

func (o *serveOptions) completeDev() error {
	if o.clientID+o.clientIDFile+o.secretFile != "" {
		return errors.New("--dev never calls the real Tailscale API: " +
			"unset --client-id, --client-id-file, --client-secret-file and their variables")
	}
	o.settings.OperatorID = cmp.Or(o.settings.OperatorID, devOperatorID)
	o.logFormat = cmp.Or(o.logFormat, "text")
	o.shutdownDelay = 0
	var errs [3]error
	o.listen, errs[0] = onLoopback("--listen", cmp.Or(o.listen, devListen))
	o.metricsListen, errs[1] = onLoopback("--metrics-listen", o.metricsListen)
	o.admissionListen, errs[2] = onLoopback("--admission-listen", o.admissionListen)
	return cmp.Or(errs[:]...)
}

// onLoopback takes a bare port to mean loopback, and refuses any other host.
func onLoopback(flag, address string) (string, error) {
	if address == "" {
		return "", nil
	}
	host, port, _ := net.SplitHostPort(address) // The flag's syntax has checked it.
	if host == "" || host == "localhost" {
		return net.JoinHostPort("127.0.0.1", port), nil
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return "", fmt.Errorf("--dev needs no token, so it listens on loopback only, but %s is %s", flag, address)
	}
	return address, nil
}

// credentials prefers workload identity, as the stock operator does.
func (o *serveOptions) credentials() tailnet.Credentials {
	if o.clientID != "" {
		return tailnet.WorkloadIdentity(o.clientID, o.identityTokenFile)
	}
	return tailnet.OAuthFiles(o.clientIDFile, o.secretFile)
}
