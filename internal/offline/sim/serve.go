package sim

import (
	"bytes"
	"encoding/json"
	"fmt"

	"tailscale.com/ipn"
	"tailscale.com/kube/kubetypes"
	"tailscale.com/tailcfg"
)

func (p *proxy) loadServeConfig(in inputs) error {
	if p.isK8sProxy() {
		return p.serve(p.apiServerConfig())
	}
	// A missing or empty file leaves the old config in force.
	text := bytes.ReplaceAll(in.serve, []byte("${TS_CERT_DOMAIN}"), []byte(in.certDomain))
	if len(text) == 0 || bytes.Equal(text, p.serveText) {
		return nil
	}
	var config ipn.ServeConfig
	if err := json.Unmarshal(text, &config); err != nil {
		return crashf("serve config: %w", err)
	}
	p.serveText = text
	p.state.set(kubetypes.KeyHTTPSEndpoint, in.certDomain)
	// The old config also stays if the file has HTTPS under the device's own name, and the tailnet issues no certificates.
	if in.certDomain == kubetypes.ValueNoHTTPS && value(config.TCP[443]).HTTPS {
		return nil
	}
	return p.serve(&config)
}

// apiServerConfig is the serve config that k8s-proxy builds for itself.
func (p *proxy) apiServerConfig() *ipn.ServeConfig {
	if p.config.service == "" {
		return &ipn.ServeConfig{}
	}
	name := p.config.service.WithoutPrefix() + "." + p.session.suffix()
	return &ipn.ServeConfig{Services: map[tailcfg.ServiceName]*ipn.ServiceConfig{p.config.service: {
		TCP: map[uint16]*ipn.TCPPortHandler{443: {TCPForward: "localhost:80", TerminateTLS: name, ProxyProtocol: 2}},
	}}}
}

func (p *proxy) serve(config *ipn.ServeConfig) error {
	if err := checkServeConfig(p.serving, config); err != nil {
		return crashf("serve config: %w", err)
	}
	p.serving = config
	p.state.setJSON(p.session.serveKey(), config)
	p.trackCertificates()
	return nil
}

func (p *proxy) certDomain() string {
	if !p.tailnet().HTTPS() {
		return kubetypes.ValueNoHTTPS
	}
	return p.session.fqdn
}

// checkServeConfig refuses what tailscaled refuses.
func checkServeConfig(current, next *ipn.ServeConfig) error {
	for name, service := range next.Services {
		if err := name.Validate(); err != nil {
			return err
		}
		if service == nil {
			return fmt.Errorf("%s is null", name)
		}
		if service.Tun && len(service.TCP)+len(service.Web) > 0 {
			return fmt.Errorf("%s has handlers in TUN mode", name)
		}
		if current == nil || current.Services[name] == nil {
			continue
		}
		for port, handler := range service.TCP {
			if old := current.Services[name].TCP[port]; old != nil && serveType(old) != serveType(handler) {
				return fmt.Errorf("port %d of %s cannot change from %s to %s", port, name, serveType(old), serveType(handler))
			}
		}
	}
	return nil
}

func serveType(handler *ipn.TCPPortHandler) string {
	switch h := value(handler); {
	case h.HTTP:
		return "HTTP"
	case h.HTTPS:
		return "HTTPS"
	case h.TerminateTLS != "":
		return "TLS-terminated TCP"
	default:
		return "TCP"
	}
}
