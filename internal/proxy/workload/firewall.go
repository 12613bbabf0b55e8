package workload

import (
	appsv1 "k8s.io/api/apps/v1"
)

const (
	envFirewallMode = "TS_DEBUG_FIREWALL_MODE"
	// defaultFirewallMode is the stock chart's. With none, a proxy uses iptables,
	// and fails on a Node that has only nftables.
	defaultFirewallMode = "auto"
)

// firewallMode returns the mode that was asked for. Failing that, a set that runs
// keeps its own, even if that is none, so that no upgrade or takeover changes it.
func (s Set) firewallMode(running *appsv1.StatefulSet) string {
	if s.FirewallMode != "" {
		return s.FirewallMode
	}
	if running == nil || len(running.Spec.Template.Spec.Containers) == 0 {
		return defaultFirewallMode
	}
	// A mode that came from the class goes with the class.
	applied, _ := AppliedClass(running)
	if _, found := (Set{Class: applied}).classEnv(envFirewallMode); found {
		return defaultFirewallMode
	}
	var mode string
	for _, variable := range running.Spec.Template.Spec.Containers[0].Env {
		switch {
		case variable.Name == envFirewallMode:
			mode = variable.Value
		case variable.Name == "TS_USERSPACE" && variable.Value == "true":
			return defaultFirewallMode
		}
	}
	return mode
}
