package sim

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"tailscale.com/ipn"
	"tailscale.com/kube/egressservices"
	"tailscale.com/kube/ingressservices"
	"tailscale.com/kube/kubetypes"
	"tailscale.com/tailcfg"
)

// errExit is a proxy ending in good order, to be restarted.
var errExit = errors.New("exited")

// proxy is one run of containerboot or k8s-proxy.
type proxy struct {
	*pod

	configFile string
	config     config
	// configured is what config was parsed from.
	configured files
	state      *state

	// session is nil until the proxy has logged in.
	session *session
	// failedKey is set while the proxy waits for another auth key than this.
	failedKey *string
	wasCutOff bool

	// applied is what was last loaded of the serve config and the rules.
	applied *inputs
	serving *ipn.ServeConfig
	// serveText is the last serve config that was read, with its variable filled in.
	serveText []byte
	// certificates has the names in the serve config: true for those that the
	// issuer is done with.
	certificates map[string]bool
}

func (p *proxy) step(ctx context.Context, in inputs) error {
	if p.configured == nil || !p.configured.equal(in.config) {
		config, err := p.parseConfig(in.config)
		if err != nil {
			return err
		}
		p.config, p.configured = config, in.config
	}
	if p.state == nil {
		if err := p.boot(ctx); err != nil {
			return err
		}
	}
	err := p.connect()
	if err == nil {
		in.certDomain = p.certDomain()
		err = p.reload(in)
	}
	if saveErr := p.state.save(ctx, p.sim.api); saveErr != nil {
		return saveErr
	}
	if err != nil {
		return err
	}
	return p.issueCertificates(ctx)
}

func (p *proxy) boot(ctx context.Context) error {
	name := p.config.stateSecret
	if name == "" {
		return crashf("it is given no state Secret")
	}
	if err := p.needs(ctx, name, "get", "update", "patch"); err != nil {
		return err
	}
	secret, err := p.sim.api.liveSecret(ctx, name)
	if err != nil {
		return err
	}
	if secret == nil {
		return missingSecret(name)
	}
	p.state = newState(name, secret.Data)
	p.state.remove(kubetypes.KeyHTTPSEndpoint, ingressservices.IngressConfigKey, egressservices.KeyEgressServices)
	if key := p.config.authKey; key != "" && key != p.state.get(kubetypes.KeyReissueAuthkey) {
		p.state.remove(kubetypes.KeyReissueAuthkey)
	}
	p.state.set(kubetypes.KeyCapVer, strconv.Itoa(int(tailcfg.CurrentCapabilityVersion)))
	if uid := p.env["POD_UID"]; uid != "" {
		p.state.set(kubetypes.KeyPodUID, uid)
	}
	return nil
}

// reload acts on the files that have changed.
func (p *proxy) reload(in inputs) error {
	if p.applied != nil && p.applied.equal(in) {
		return nil
	}
	if err := errors.Join(p.loadServeConfig(in), p.loadIngressRules(in), p.loadEgressRules(in)); err != nil {
		return err
	}
	p.advertise(p.wantAdvertised())
	p.applied = &in
	return nil
}

func (p *proxy) wantAdvertised() []string {
	if p.isK8sProxy() || p.serving == nil || !p.enabled("TS_EXPERIMENTAL_SERVICE_AUTO_ADVERTISEMENT", true) {
		return p.config.advertise
	}
	var all []string
	for service := range p.serving.Services {
		all = append(all, service.String())
	}
	slices.Sort(all)
	return all
}

func (p *proxy) healthy() bool { return p.config.healthCheck && p.session != nil }

// shutDown is the answer to SIGTERM.
func (p *proxy) shutDown(ctx context.Context) {
	if p.session != nil {
		p.advertise(nil)
		_ = p.state.save(ctx, p.sim.api) // The Secret may have gone first, and the Pod ends either way.
	}
}
