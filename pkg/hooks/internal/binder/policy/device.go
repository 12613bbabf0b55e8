package policy

import (
	"cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

var (
	funnels      = subject{"Funnel for hostname", func(s *v1alpha1.ExposurePolicySpec) []string { return s.Funnel }}
	pods         = subject{"a dedicated proxy that is", func(s *v1alpha1.ExposurePolicySpec) []string { return s.DedicatedProxies }}
	proxyClasses = subject{"ProxyClass", func(s *v1alpha1.ExposurePolicySpec) []string { return s.ProxyClasses }}
)

// CheckDevice says why a namespace may not have a dedicated proxy, or returns nil.
func (r Rules) CheckDevice(namespace string, device *v1alpha1.Device) *v1alpha1.Problem {
	sort := "userspace"
	if device.Privileged() {
		sort = "privileged"
	}
	problems := []*v1alpha1.Problem{r.limit(namespace, pods, sort), r.limit(namespace, hostnames, device.Hostname)}
	for _, tag := range device.Tags {
		problems = append(problems, r.limit(namespace, tags, tag))
	}
	if target := device.EgressTarget(); target != "" {
		problems = append(problems, r.limit(namespace, egressTargets, target))
	}
	if device.ProxyClass != "" {
		problems = append(problems, r.limit(namespace, proxyClasses, device.ProxyClass))
	}
	return cmp.Or(problems...)
}

// CheckFunnel says why a namespace may not serve a hostname to the public internet, or returns nil.
func (r Rules) CheckFunnel(namespace, hostname string) *v1alpha1.Problem {
	return r.limit(namespace, funnels, hostname)
}
