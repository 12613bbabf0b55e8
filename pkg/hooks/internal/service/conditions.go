package service

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// conditionTypes are the conditions that we write on Services.
type conditionTypes struct {
	valid, configured                          string
	egressValid, egressConfigured, egressReady string
	// proxyReady is empty beside the stock operator, whose condition it then is.
	proxyReady string
}

func newConditionTypes(config settings.Settings) conditionTypes {
	// The stock operator rewrites its egress conditions on every Service whose
	// group it cannot find, so beside it ours need other names.
	egress, proxyReady := "TailscaleEgressSvc", conditionProxyReady
	if config.BesideStock() {
		egress, proxyReady = "TailsyncerEgressSvc", ""
	}
	return conditionTypes{
		valid:            "TailscaleIngressSvcValid",
		configured:       "TailscaleIngressSvcConfigured",
		egressValid:      egress + "Valid",
		egressConfigured: egress + "Configured",
		egressReady:      egress + "Ready",
		proxyReady:       proxyReady,
	}
}

func (t conditionTypes) has(conditionType string) bool {
	return slices.Contains([]string{t.valid, t.configured, t.egressValid, t.egressConfigured, t.egressReady, t.proxyReady}, conditionType)
}
