package names

// AnnotationServicePerHostname gives each exact hostname of a Gateway's routes a Tailscale Service of its own.
const AnnotationServicePerHostname = "tailsyncer.dev/service-per-hostname"

// LabelNoticeFor has a GatewayNotice sent to routes. Its value is the [Addressee] of a Gateway, for all its routes, or of one route.
const LabelNoticeFor = "tailsyncer.dev/notice-for"

// Addressee stands for a Gateway or a route in a label.
func Addressee(kind, namespace, name string) string { return Digest(24, kind, namespace, name) }

// GatewayLabel is the label key that has a RoutePart sent to a Gateway.
func GatewayLabel(namespace, name string) string {
	return "gateway.tailsyncer.dev/" + Addressee("Gateway", namespace, name)
}
