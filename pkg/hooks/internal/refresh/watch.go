package refresh

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// watched needs only metadata, which spares decoding a group's whole config.
type watched struct {
	Secrets    webhook.Set[metav1.PartialObjectMetadata] `json:"Secret.v1"`
	ConfigMaps webhook.Set[metav1.PartialObjectMetadata] `json:"ConfigMap.v1"`
}

type watchRequest = webhook.Request[v1alpha1.ConfigWatch, webhook.None, watched]

// NewWatch returns the controller of ConfigWatches.
func NewWatch() webhook.Controller {
	return webhook.Hooks[v1alpha1.ConfigWatch, webhook.None, watched]{
		Name:      "configwatch",
		Style:     webhook.Decorator,
		Parent:    v1alpha1.GroupVersion.WithKind("ConfigWatch"),
		Customize: watchRules,
		Sync:      recordVersion,
	}
}

func watchRules(watch *v1alpha1.ConfigWatch) []webhook.Rule {
	named := func(resource, name string) webhook.Rule {
		return webhook.Named(corev1.SchemeGroupVersion.WithResource(resource), strings.Fields(name)...).In(watch.Namespace)
	}
	// An empty name selects nothing.
	return []webhook.Rule{named("secrets", watch.Spec.Secret), named("configmaps", watch.Spec.ConfigMap)}
}

func recordVersion(_ context.Context, request *watchRequest) webhook.Response {
	// A new proxy's config is rewritten when its key is spent, so one refresh then does for all before it.
	if request.Parent.Status.Version == "" && slices.ContainsFunc(request.Related.Secrets.Sorted(), identity.HoldsKey) {
		return webhook.Response{}
	}
	var versions []string
	for _, object := range slices.Concat(request.Related.Secrets.Sorted(), request.Related.ConfigMaps.Sorted()) {
		versions = append(versions, object.ResourceVersion)
	}
	status := v1alpha1.ConfigWatchStatus{Version: strings.Join(versions, ",")}
	for _, secret := range request.Related.Secrets {
		status.ServingPod = secret.Annotations[names.AnnotationServingPod]
	}
	return webhook.Response{Status: status}
}
