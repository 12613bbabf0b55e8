// Package refresh brings new config to the proxies at once. Left alone, a kubelet
// refreshes a Pod's volumes every 60 to 90 seconds, but it also does so whenever
// the Pod changes. So:
//
//  1. The pod controller attaches a ConfigWatch to each proxy Pod.
//  2. The configwatch controller sees a write to the Pod's config, and records a
//     new version in the ConfigWatch.
//  3. The pod controller copies that version to an annotation on the Pod.
//
// The annotation therefore follows the write, and writes that come faster than
// these steps share one. The pod controller cannot relate the config itself:
// Metacontroller would call its customize hook for every Pod in the cluster.
//
// The label that the disruption budget counts reaches the Pod by the same steps, from an annotation on the config Secret.
package refresh

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

type podAttachments struct {
	Watches webhook.Set[v1alpha1.ConfigWatch] `json:"ConfigWatch.tailsyncer.dev/v1alpha1"`
}

type podRequest = webhook.Request[corev1.Pod, podAttachments, webhook.None]

// NewPod returns the controller of the proxy Pods in a namespace.
func NewPod(namespace string) webhook.Controller {
	return webhook.Hooks[corev1.Pod, podAttachments, webhook.None]{
		Name:   "pod",
		Style:  webhook.Decorator,
		Parent: corev1.SchemeGroupVersion.WithKind("Pod"),
		Sync: func(_ context.Context, request *podRequest) webhook.Response {
			if request.Parent.Namespace != namespace {
				return webhook.Response{}
			}
			return annotate(request.Parent, request.Children.Watches)
		},
	}
}

func annotate(pod *corev1.Pod, observed webhook.Set[v1alpha1.ConfigWatch]) webhook.Response {
	secret, configMap := workload.MountedConfig(pod)
	if pod.Labels[names.LabelParentType] == names.ParentTypeNameserver {
		configMap = names.RecordsConfigMap
	}
	if secret == "" {
		secret = workload.WatchedConfig(pod)
	}
	if secret == "" && configMap == "" {
		return webhook.Response{}
	}
	watch := &v1alpha1.ConfigWatch{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "ConfigWatch"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: names.ConfigWatch(pod.Name, pod.UID),
			// The Binder adopts and deletes one that a restore has left with no Pod.
			Labels: map[string]string{names.LabelBinder: v1alpha1.BinderName},
		},
		Spec: v1alpha1.ConfigWatchSpec{Secret: secret, ConfigMap: configMap, RouterSecret: workload.RouterSecret(&pod.Spec)},
	}
	response := webhook.Response{Children: []metav1.Object{watch}}
	if current := observed.Get(watch.Namespace, watch.Name); current != nil && current.Status.Version != "" {
		response.Annotations = map[string]*string{names.AnnotationConfigVersion: &current.Status.Version}
		if current.Status.ServingPod == string(pod.UID) {
			response.Labels = map[string]*string{names.LabelServing: new("true")}
		} else if pod.Labels[names.LabelServing] != "" {
			response.Labels = map[string]*string{names.LabelServing: nil}
		}
	}
	return response
}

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
	return []webhook.Rule{
		named("secrets", watch.Spec.Secret), named("secrets", watch.Spec.RouterSecret), named("configmaps", watch.Spec.ConfigMap),
	}
}

func recordVersion(_ context.Context, request *watchRequest) webhook.Response {
	// Record no version until the first login. Removing the auth key rewrites the Secret, which triggers a refresh anyway.
	if request.Parent.Status.Version == "" && slices.ContainsFunc(request.Related.Secrets.Sorted(), identity.HoldsKey) {
		return webhook.Response{}
	}
	var versions []string
	for _, object := range slices.Concat(request.Related.Secrets.Sorted(), request.Related.ConfigMaps.Sorted()) {
		versions = append(versions, object.ResourceVersion)
	}
	status := v1alpha1.ConfigWatchStatus{Version: strings.Join(versions, ",")}
	for _, secret := range request.Related.Secrets {
		if secret.Name != request.Parent.Spec.RouterSecret {
			status.ServingPod = secret.Annotations[names.AnnotationServingPod]
		}
	}
	return webhook.Response{Status: status}
}
