package names

const (
	// AnnotationServingPod has, on a replica's config Secret, the UID of its Pod while that serves.
	AnnotationServingPod = "tailsyncer.dev/serving-pod"
	// LabelServing is "true" on such a Pod. The disruption budget counts no other.
	LabelServing = "tailsyncer.dev/serving"
)
