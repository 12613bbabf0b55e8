package scenario

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
)

// patience is how much virtual time an expectation may take. It is less than the
// drain timeout and the drift interval, so neither can make up for a lost event.
const patience = 55 * time.Second

// offline is the engine as a Backend. Time is virtual, so it runs with the default timers.
type offline struct {
	*engine.Engine
	settings      settings.Settings
	syncerStopped bool
	audit         audit
}

// RunOffline plays a scenario on a fresh offline cluster, where two syncers take turns.
func RunOffline(ctx context.Context, scenario *Scenario) error {
	chosen, err := parseFlags(scenario.Flags)
	if err != nil {
		return err
	}
	options := engine.Options{Settings: chosen, Replicas: 2}
	if scenario.GatewayAPI {
		if options.GatewayAPI, err = gatewaycrds.Offline(); err != nil {
			return err
		}
	}
	cluster, err := engine.New(options)
	if err != nil {
		return err
	}
	backend := &offline{Engine: cluster, settings: chosen}
	cluster.Server().Watch(backend.audit.observe)
	return Run(ctx, scenario, backend)
}

func (*offline) Place() Place { return Offline }

func (o *offline) LoginServer() string { return o.Tailnet().ClientOptions().BaseURL }

func (o *offline) Eventually(ctx context.Context, check func() error) error {
	if err := o.Settle(ctx); err != nil {
		return err
	}
	for waited := time.Duration(0); ; waited += time.Second {
		err := check()
		if err == nil {
			return nil
		}
		if waited >= patience {
			for _, failure := range o.Failures() {
				err = errors.Join(err, fmt.Errorf("a sync is failing: %w", failure))
			}
			return err
		}
		if err := o.Advance(ctx, time.Second); err != nil {
			return err
		}
	}
}

func (o *offline) Pass(ctx context.Context, duration time.Duration) error {
	return o.Advance(ctx, duration)
}

func (o *offline) Span(timer Timer) time.Duration { return span(timer, o.settings) }

// span allows for the jitter of the drift check.
func span(timer Timer, chosen settings.Settings) time.Duration {
	if timer == Drain {
		return chosen.DrainTimeout
	}
	return 2 * chosen.DriftInterval
}

// Provoke outlasts every controller's resync period.
func (o *offline) Provoke(ctx context.Context) error { return o.Advance(ctx, 31*time.Minute) }

func (o *offline) Stop(program Program) error {
	switch program {
	case Syncer:
		o.syncerStopped = true
		o.StopSyncer()
	case Metacontroller:
		o.StopMetacontroller()
	default:
		return mistakef("there is no program %q", program)
	}
	return nil
}

func (o *offline) Start(_ context.Context, program Program) (err error) {
	switch {
	case program == Syncer && o.syncerStopped:
		o.syncerStopped = false
		err = o.StartSyncer()
	case program == Metacontroller && o.Metacontroller() == nil:
		if err = o.Engine.Start(); o.syncerStopped {
			o.StopSyncer()
		}
	}
	return err
}

func (o *offline) Configure(_ context.Context, flags []string) (err error) {
	if o.settings, err = parseFlags(flags); err != nil {
		return err
	}
	o.syncerStopped = false
	return o.Reconfigure(o.settings)
}

// parseFlags knows the flags of `syncer serve` that a scenario may set.
func parseFlags(args []string) (settings.Settings, error) {
	s := settings.Default()
	flags := pflag.NewFlagSet("flags", pflag.ContinueOnError)
	for name, target := range map[string]*string{
		"cluster-domain": &s.ClusterDomain, "default-proxy-class": &s.DefaultProxyClass, "firewall-mode": &s.FirewallMode,
		"hostname-suffix": &s.HostnameSuffix, "ingress-class": &s.IngressClass, "k8s-proxy-image": &s.K8sProxyImage,
		"log-level": &s.LogLevel, "operator-id": &s.OperatorID, "proxy-image": &s.ProxyImage, "ungrouped": &s.Ungrouped,
		"operator-namespace": &s.Namespace, "router-image": &s.RouterImage,
	} {
		flags.StringVar(target, name, *target, "")
	}
	for name, target := range map[string]*bool{
		"allow-external-name-backends": &s.AllowExternalNameBackends, "default-load-balancer": &s.DefaultLoadBalancer, "exclusive": &s.Exclusive,
		"share-acme-account": &s.ShareACMEAccount, "allow-own-certificates": &s.AllowOwnCertificates,
	} {
		flags.BoolVar(target, name, *target, "")
	}
	for name, target := range map[string]*time.Duration{
		"drain-timeout": &s.DrainTimeout, "drift-interval": &s.DriftInterval, "max-retention": &s.MaxRetention,
		"address-retention": &s.AddressRetention, "certificate-retention": &s.CertificateRetention,
	} {
		flags.DurationVar(target, name, *target, "")
	}
	flags.IntVar(&s.MaxClaimsPerNamespace, "max-claims-per-namespace", s.MaxClaimsPerNamespace, "")
	flags.IntVar(&s.MaxDedicatedPerNamespace, "max-dedicated-per-namespace", s.MaxDedicatedPerNamespace, "")
	flags.StringSliceVar(&s.DefaultTags, "proxy-tags", s.DefaultTags, "")
	flags.StringSliceVar(&s.LostClusters, "lost-clusters", nil, "")
	flags.StringSliceVar(&s.ProxyImagePullSecrets, "proxy-image-pull-secrets", nil, "")
	err := flags.Parse(args)
	return s, err
}
