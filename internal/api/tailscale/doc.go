// Package tailscale defines the resources that users of the stock Tailscale
// operator already write: ProxyGroup, ProxyClass and ProxyGroupPolicy. Their
// schemas accept every manifest that the stock ones do.
//
// +groupName=tailscale.com
// +versionName=v1alpha1
package tailscale

import "k8s.io/apimachinery/pkg/runtime/schema"

// Version is the API version of every kind in this package.
const Version = "v1alpha1"

// ProxyGroupPolicies is the resource of [ProxyGroupPolicy].
var ProxyGroupPolicies = GroupVersion("tailscale.com").WithResource("proxygrouppolicies")

// GroupVersion returns the version of these kinds in an API group, which is
// tailscale.com unless the stock operator is using that one.
func GroupVersion(apiGroup string) schema.GroupVersion {
	return schema.GroupVersion{Group: apiGroup, Version: Version}
}

// ProxyGroups returns the resource of [ProxyGroup] in an API group.
func ProxyGroups(apiGroup string) schema.GroupVersionResource {
	return GroupVersion(apiGroup).WithResource("proxygroups")
}

// ProxyClasses returns the resource of [ProxyClass] in an API group.
func ProxyClasses(apiGroup string) schema.GroupVersionResource {
	return GroupVersion(apiGroup).WithResource("proxyclasses")
}
