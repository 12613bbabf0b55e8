package names

// Keys on the Ingresses and Services that name no group.
const (
	// KeyProxyClass picks a ProxyClass, as a label or else as an annotation.
	KeyProxyClass = "tailscale.com/proxy-class"
	// AnnotationOldTailnetIP is an earlier spelling of [AnnotationTailnetIP].
	AnnotationOldTailnetIP = "tailscale.com/ts-tailnet-target-ip"
)

// AnnotationDefaultGroup marks the ProxyGroup that serves the objects that name none.
const AnnotationDefaultGroup = "tailsyncer.dev/default"

// DedicatedProxyFinalizer is Metacontroller's on each DedicatedProxy.
const DedicatedProxyFinalizer = "metacontroller.io/compositecontroller-tailsyncer-dedicatedproxy"

// DedicatedProxy names the DedicatedProxy of an Ingress or a Service, and its
// StatefulSet and headless Service unless those were adopted.
func DedicatedProxy(kind, namespace, name string) string {
	if kind == "Service" {
		return Standalone("svc", namespace, name)
	}
	return Standalone("ingress", namespace, name)
}
