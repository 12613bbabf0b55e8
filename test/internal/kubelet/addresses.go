//go:build linux

package kubelet

// AnnotationIPv6First gives a Pod the addresses of a cluster whose first IP family is IPv6.
const AnnotationIPv6First = "test.tailsyncer.dev/ipv6-first"

// addresses returns the Pod's two addresses, in the order of its status.
func (w *worker) addresses() (first, second string) {
	if w.pod.Annotations[AnnotationIPv6First] == "true" {
		return w.sandbox.IPv6.String(), w.sandbox.IPv4.String()
	}
	return w.sandbox.IPv4.String(), w.sandbox.IPv6.String()
}

func (w *worker) podIP() string {
	first, _ := w.addresses()
	return first
}
