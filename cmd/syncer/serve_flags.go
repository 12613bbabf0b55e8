package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/spf13/pflag"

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

func bindServeOptions(flags *pflag.FlagSet) *serveOptions {
	o := &serveOptions{
		limits:            server.DefaultLimits(),
		shutdownDelay:     3 * time.Second,
		identityTokenFile: stockIdentityToken,
		tailnetTokenDir:   "/var/run/secrets/tailsyncer/tailnets",
		apiRate:           tailnet.DefaultRate,
		apiBurst:          tailnet.DefaultBurst,
		apiTimeout:        tailnet.DefaultTimeout,
	}
	flags.SortFlags = false
	bind(flags, &o.dev, "dev", onOrOff, "use an in-memory tailnet, listen on loopback only, and need no token")
	bind(flags, &o.listen, "listen", address, "address of the hooks; if empty, "+defaultListen+", or "+devListen+" with --dev")
	bind(flags, &o.tokenFile, "hook-token-file", filePath, "bearer tokens that may call the hooks, one a line; reloaded")
	bind(flags, &o.certificateFile, "tls-cert-file", filePath, "certificate of the hooks, in PEM, which turns TLS on; reloaded")
	bind(flags, &o.keyFile, "tls-key-file", filePath, "key of that certificate; reloaded")
	bind(flags, &o.admissionListen, "admission-listen", optional(address),
		"address of the admission webhook, which needs TLS and takes no token; off if empty")
	bind(flags, &o.metricsListen, "metrics-listen", optional(address), "address of /metrics, such as :9090; off if empty")
	bind(flags, &o.pprof, "pprof", onOrOff, "also serve /debug/pprof/ on the metrics address")
	bind(flags, &o.logFormat, "log-format", oneOf("json", "text"), "json or text; if empty, json, or text with --dev")

	bind(flags, &o.clientIDFile, "client-id-file", filePath, "ID of the OAuth client; reloaded")
	bind(flags, &o.secretFile, "client-secret-file", filePath, "secret of the OAuth client; reloaded")
	bind(flags, &o.clientID, "client-id", optional(identifier), "ID of a federated identity, which selects workload identity instead of OAuth")
	bind(flags, &o.identityTokenFile, "identity-token-file", filePath, "JWT for workload identity; reloaded")
	bind(flags, &o.tailnetTokenDir, "tailnet-token-dir", filePath, "folder with a JWT for each Tailnet that uses workload identity, named after it; reloaded")
	bind(flags, &o.allowMissingCredentials, "allow-missing-credentials", onOrOff, "start even if those files cannot be read yet")
	bind(flags, &o.apiRate, "api-rate", atLeast(0), "calls a second that each replica makes to each tailnet's API; 0 for no limit")
	bind(flags, &o.apiBurst, "api-burst", atLeast(1), "calls that may go at once, above that rate")
	bind(flags, &o.apiTimeout, "api-timeout", durationFrom(time.Millisecond), "deadline of one call to the Tailscale API")

	bind(flags, &o.limits.BodyBytes, "max-body-size", byteSize, "largest hook request; a larger one gets 413")
	bind(flags, &o.limits.BytesInFlight, "max-bytes-in-flight", byteSize, "total size of the hook requests under way; past it a call gets 429")
	bind(flags, &o.limits.Calls, "max-calls", atLeast(1), "hook calls under way; past it a call gets 429")
	bind(flags, &o.limits.ReadTimeout, "read-timeout", durationFrom(time.Millisecond), "time for a hook request to arrive; a slower one gets 408")
	bind(flags, &o.limits.HookTimeout, "hook-timeout", durationFrom(time.Millisecond), "time after which a hook answers without the Tailscale API; keep it under the webhook timeout")
	bind(flags, &o.shutdownDelay, "shutdown-delay", durationFrom(0), "how long calls are still taken after SIGTERM; none with --dev")
	o.settings = bindSettings(flags)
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
		return fmt.Errorf("--max-bytes-in-flight must be at least --max-body-size, which is %s", formatSize(o.limits.BodyBytes))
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
		return errors.New("--dev never calls the real Tailscale API: unset --client-id, --client-id-file, --client-secret-file and their variables")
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
