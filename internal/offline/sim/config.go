package sim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	corev1 "k8s.io/api/core/v1"
	"tailscale.com/ipn"
	"tailscale.com/kube/k8s-proxy/conf"
	"tailscale.com/kube/kubetypes"
	"tailscale.com/tailcfg"
)

// The variables that say where a proxy finds its configuration.
const (
	envConfigDir   = "TS_EXPERIMENTAL_VERSIONED_CONFIG_DIR"
	envK8sConfig   = "TS_K8S_PROXY_CONFIG"
	envServeConfig = "TS_SERVE_CONFIG"
	envIngress     = "TS_INGRESS_PROXIES_CONFIG_PATH"
	envEgress      = "TS_EGRESS_PROXIES_CONFIG_PATH"
)

const envClusterTraffic = "EXPERIMENTAL_ALLOW_PROXYING_CLUSTER_TRAFFIC_VIA_INGRESS"

// inputs are the files that a proxy watches.
type inputs struct {
	config, egress files
	serve, ingress []byte
	// certDomain is what containerboot puts for ${TS_CERT_DOMAIN}. It reads the serve config again when that changes.
	certDomain string
}

func (in inputs) equal(other inputs) bool {
	return in.certDomain == other.certDomain && in.config.equal(other.config) && in.egress.equal(other.egress) &&
		bytes.Equal(in.serve, other.serve) && bytes.Equal(in.ingress, other.ingress)
}

func (f files) equal(other files) bool { return maps.EqualFunc(f, other, bytes.Equal) }

func (p *pod) isK8sProxy() bool { return p.env[envK8sConfig] != "" }

func (p *pod) inputs(ctx context.Context) (inputs, error) {
	if !p.isK8sProxy() {
		return inputs{
			config:  p.folder(p.env[envConfigDir]),
			egress:  p.folder(p.env[envEgress]),
			serve:   p.file(p.env[envServeConfig]),
			ingress: p.file(p.env[envIngress]),
		}, nil
	}
	// k8s-proxy watches a Secret through the API, and keeps what it last saw.
	name := strings.TrimPrefix(strings.TrimPrefix(p.env[envK8sConfig], "kube:"), p.Namespace+"/")
	secret, err := get[corev1.Secret](ctx, p.sim.api, secrets, name)
	if err == nil {
		err = p.needs(ctx, name, "get", "watch")
	}
	if err == nil && secret == nil {
		err = missingSecret(name)
	}
	if err != nil {
		return inputs{}, err
	}
	return inputs{config: secret.Data}, nil
}

// config is what either image takes from its own configuration.
type config struct {
	stateSecret  string
	loginServer  string
	authKey      string
	hostname     string
	advertise    []string
	acceptRoutes bool
	// routes and appConnector are nil if the config leaves them as they are.
	routes         []netip.Prefix
	appConnector   *ipn.AppConnectorPrefs
	relayEndpoints []netip.AddrPort
	healthCheck    bool
	issuer         bool
	// service is the Tailscale Service that a k8s-proxy answers to.
	service tailcfg.ServiceName
}

func (p *proxy) parseConfig(folder files) (config, error) {
	if p.isK8sProxy() {
		return parseK8sProxyConfig(folder[kubetypes.KubeAPIServerConfigFile])
	}
	if err := cmp.Or(checkEnvironment(p.env), p.checkTarget()); err != nil {
		return config{}, err
	}
	if p.configFile == "" {
		p.configFile = newestConfigFile(folder)
	}
	if p.configFile == "" {
		// An optional volume may be filled later. Until then the container is restarted.
		return config{}, waitf("there is no cap-<N>.hujson in %q", p.env[envConfigDir])
	}
	text, present := folder[p.configFile]
	if len(folder) == 0 {
		// Foreground deletion takes the Secret a moment before the Pod. A real
		// kubelet is too slow to empty the volume in between.
		return config{}, waitf("its config Secret is gone")
	}
	if !present {
		return config{}, crashf("%s has disappeared", p.configFile)
	}
	parsed, err := parseTailscaledConfig(text)
	if err != nil {
		return config{}, crashf("%s: %w", p.configFile, err)
	}
	if p.env[envServeConfig] != "" && !parsed.Locked.EqualBool(false) {
		return config{}, crashf("%s: a serve config cannot be set unless Locked is false", p.configFile)
	}
	return config{
		stateSecret:    p.env["TS_KUBE_SECRET"],
		loginServer:    value(parsed.ServerURL),
		authKey:        value(parsed.AuthKey),
		hostname:       value(parsed.Hostname),
		advertise:      parsed.AdvertiseServices,
		acceptRoutes:   parsed.AcceptRoutes.EqualBool(true),
		routes:         parsed.AdvertiseRoutes,
		appConnector:   parsed.AppConnector,
		relayEndpoints: parsed.RelayServerStaticEndpoints,
		healthCheck:    p.enabled("TS_ENABLE_HEALTH_CHECK", false),
		issuer:         p.enabled("TS_EXPERIMENTAL_CERT_SHARE", false) && strings.HasSuffix(p.env["POD_NAME"], "-0"),
	}, nil
}

func (p *pod) enabled(variable string, byDefault bool) bool {
	if on, err := strconv.ParseBool(p.env[variable]); err == nil {
		return on
	}
	return byDefault
}

func checkEnvironment(env map[string]string) error {
	for _, variable := range []string{
		"TS_HOSTNAME", "TS_EXTRA_ARGS", "TS_AUTHKEY", "TS_ROUTES", "TS_ACCEPT_DNS",
		"TS_CLIENT_ID", "TS_CLIENT_SECRET", "TS_ID_TOKEN", "TS_AUDIENCE",
	} {
		if env[variable] != "" {
			return crashf("%s cannot be set together with %s", variable, envConfigDir)
		}
	}
	return nil
}

func newestConfigFile(folder files) string {
	for capability := tailcfg.CurrentCapabilityVersion; capability > 0; capability-- {
		name := fmt.Sprintf("cap-%d.hujson", capability)
		if _, present := folder[name]; present {
			return name
		}
	}
	return ""
}

// parseTailscaledConfig is as strict as ipn/conffile, which reads only from disk.
func parseTailscaledConfig(text []byte) (parsed ipn.ConfigVAlpha, err error) {
	standard, err := hujson.Standardize(bytes.Clone(text))
	if err != nil {
		return parsed, err
	}
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&parsed); err != nil {
		return parsed, err
	}
	if parsed.Version != "alpha0" {
		return parsed, fmt.Errorf("version %q is not alpha0", parsed.Version)
	}
	_, err = parsed.ToPrefs()
	return parsed, err
}

func parseK8sProxyConfig(text []byte) (config, error) {
	loaded, err := conf.Load(bytes.Clone(text))
	if err != nil {
		return config{}, crashf("%s: %w", kubetypes.KubeAPIServerConfigFile, err)
	}
	parsed, apiServer := loaded.Parsed, value(loaded.Parsed.APIServerProxy)
	return config{
		stateSecret:  strings.TrimPrefix(value(parsed.State), "kube:"),
		loginServer:  value(parsed.ServerURL),
		authKey:      value(parsed.AuthKey),
		hostname:     value(parsed.Hostname),
		advertise:    parsed.AdvertiseServices,
		acceptRoutes: parsed.AcceptRoutes.EqualBool(true),
		healthCheck:  parsed.HealthCheckEnabled.EqualBool(true),
		issuer:       apiServer.IssueCerts.EqualBool(true),
		service:      value(apiServer.ServiceName),
	}, nil
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}

// checkTarget refuses what containerboot refuses of a standalone proxy's variables.
func (p *pod) checkTarget() error {
	unset := func(variable string) bool { return p.env[variable] == "" }
	targets := []string{"TS_DEST_IP", "TS_EXPERIMENTAL_DEST_DNS_NAME", "TS_TAILNET_TARGET_IP", "TS_TAILNET_TARGET_FQDN"}
	targets = slices.DeleteFunc(targets, unset)
	forwards := p.enabled(envClusterTraffic, false)
	switch {
	case len(targets) > 1:
		return crashf("%v cannot all be set", targets)
	case (len(targets) > 0 || forwards) && p.enabled("TS_USERSPACE", true):
		return crashf("a proxy in userspace cannot forward packets")
	case forwards && unset(envServeConfig):
		return crashf("%s needs a serve config", envClusterTraffic)
	}
	for _, variable := range []string{"TS_DEST_IP", "TS_TAILNET_TARGET_IP"} {
		if _, err := netip.ParseAddr(p.env[variable]); err != nil && !unset(variable) {
			return crashf("%s: %w", variable, err)
		}
	}
	return nil
}
