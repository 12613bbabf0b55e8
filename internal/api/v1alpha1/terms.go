package v1alpha1

import (
	"cmp"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Terms are the settings that decide whether an object is ours, and under which
// name. They are stored with a claim, so that a changed flag can be told from an
// act of the holder. Each is absent while it has its default.
type Terms struct {
	// IngressClass is the value of --ingress-class.
	IngressClass string `json:"ingressClass,omitempty"`
	// HostnameSuffix is the value of --hostname-suffix.
	HostnameSuffix string `json:"hostnameSuffix,omitempty"`
	// DefaultLoadBalancer is the value of --default-load-balancer.
	DefaultLoadBalancer bool `json:"defaultLoadBalancer,omitempty"`
	// BesideStock says that the syncer ran beside the stock operator.
	BesideStock bool `json:"besideStock,omitempty"`
	// DefaultGroup says that the object names no group, and was first served under --ungrouped=group.
	DefaultGroup bool `json:"defaultGroup,omitempty"`
}

// TermsOf returns the terms of a claim that is made under some settings.
func TermsOf(config settings.Settings, defaultGroup bool) Terms {
	terms := Terms{
		HostnameSuffix: config.HostnameSuffix, DefaultLoadBalancer: config.DefaultLoadBalancer,
		BesideStock: config.BesideStock(), DefaultGroup: defaultGroup,
	}
	if config.IngressClass != settings.DefaultIngressClass {
		terms.IngressClass = config.IngressClass
	}
	return terms
}

// Restore returns the settings as they were when the claim was made.
func (t Terms) Restore(config settings.Settings) settings.Settings {
	config.IngressClass = cmp.Or(t.IngressClass, settings.DefaultIngressClass)
	config.HostnameSuffix, config.DefaultLoadBalancer = t.HostnameSuffix, t.DefaultLoadBalancer
	config.APIGroup = settings.StockAPIGroup
	if t.BesideStock {
		config.APIGroup = settings.OwnAPIGroup
	}
	if t.DefaultGroup {
		config.Ungrouped = settings.UngroupedGroup
	}
	return config
}
