package proxyclass

import (
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// warnings returns what may surprise the author of a valid class. None quotes a
// variable's value, which may be a secret.
func warnings(class tailscale.ProxyClassSpec) []*v1alpha1.Problem {
	container := class.StatefulSet.Pod.TailscaleContainer
	if container == nil {
		return nil
	}
	var found []*v1alpha1.Problem
	if custom := tailscaleVariables(container.Env); len(custom) > 0 {
		consequence := "which may override settings that tailsyncer relies on"
		if (workload.Set{Class: class}).HealthPort() == 0 {
			consequence = "which puts the health check out of reach: Pods get no readiness probe and no egress drain, so a rollout may drop traffic"
		}
		found = append(found, v1alpha1.Problemf(reasons.CustomEnv, "tailscaleContainer.env sets %s, %s", strings.Join(custom, ", "), consequence))
	}
	return found
}

func tailscaleVariables(env []tailscale.Env) []string {
	var variables []string
	for _, variable := range env {
		if strings.HasPrefix(variable.Name, "TS_") || strings.HasPrefix(variable.Name, "EXPERIMENTAL_") {
			variables = append(variables, variable.Name)
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}
