package service

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// conditionTypes are the conditions that we write on Services.
type conditionTypes struct {
	valid, configured                          string
	egressValid, egressConfigured, egressReady string
}

func newConditionTypes(config settings.Settings) conditionTypes {
	// The stock operator rewrites its egress conditions on every Service whose
	// group it cannot find, so beside it ours need other names.
	egress := "TailscaleEgressSvc"
	if config.BesideStock() {
		egress = "TailsyncerEgressSvc"
	}
	return conditionTypes{
		valid:            "TailscaleIngressSvcValid",
		configured:       "TailscaleIngressSvcConfigured",
		egressValid:      egress + "Valid",
		egressConfigured: egress + "Configured",
		egressReady:      egress + "Ready",
	}
}

func (t conditionTypes) has(conditionType string) bool {
	return slices.Contains([]string{t.valid, t.configured, t.egressValid, t.egressConfigured, t.egressReady}, conditionType)
}
