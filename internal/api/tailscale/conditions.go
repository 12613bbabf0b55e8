package tailscale

// The conditions of a ProxyGroup, besides Ready.
const (
	// ConditionAvailable is true while at least one replica is logged in.
	ConditionAvailable = "ProxyGroupAvailable"
	// ConditionGroupReady is true while the group is all that its spec asks for.
	ConditionGroupReady = "ProxyGroupReady"
	// ConditionDevicesTagged is false while a device lacks the group's tags.
	ConditionDevicesTagged = "DevicesTagged"
	// ConditionStaticEndpoints is true once every replica has static endpoints.
	ConditionStaticEndpoints = "StaticEndpointsReady"
	// ConditionAPIServerValid is true if a kube-apiserver group may serve its name.
	ConditionAPIServerValid = "KubeAPIServerProxyValid"
	// ConditionAPIServerConfigured is true while a replica advertises that name.
	ConditionAPIServerConfigured = "KubeAPIServerProxyConfigured"
)

// ConditionClassReady is true if a ProxyClass can be used.
const ConditionClassReady = "ProxyClassReady"
