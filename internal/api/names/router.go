package names

// Annotations on ingress ProxyGroups.
const (
	// AnnotationRouter adds the router to the group's Pods, for own domains and Gateways.
	AnnotationRouter = "tailsyncer.dev/router"
	// AnnotationRouterAccessLog has the router log each request.
	AnnotationRouterAccessLog = "tailsyncer.dev/router-access-log"
)

// ParentTypeRouter is the value of [LabelParentType] on a group's [RouterSecret].
const ParentTypeRouter = "router"

// RouterSecret names the Secret, in the proxies' namespace, that has the table of a group's routers.
func RouterSecret(group string) string { return group + "-router" }
