// Package admission is the mutating admission webhook for Services. A Metacontroller hook
// cannot write its parent's spec, so the two changes that a Service's spec needs are made
// while the API server admits it. Each is decided from the request alone.
package admission

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Change sets one field of a Service's spec. A nil Value clears it.
type Change struct {
	Field string
	Value any
}

// notForExternalName are the fields that an ExternalName Service may not have, or has no use for.
var notForExternalName = []string{
	"selector", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "externalTrafficPolicy",
	"allocateLoadBalancerNodePorts", "loadBalancerClass", "loadBalancerSourceRanges", "healthCheckNodePort",
}

// Changes returns what to change in a Service that is being written. On creation, stored is an empty Service.
func Changes(service, stored *corev1.Service, config settings.Settings) []Change {
	switch {
	case !asks.Service(service, config):
		return nil
	case pointsAtTheTailnet(service, config):
		return leadToProxies(service, stored)
	case wouldGetNodePorts(service, stored, config):
		return []Change{{"allocateLoadBalancerNodePorts", false}}
	default:
		return nil
	}
}

// pointsAtTheTailnet reports whether the service hook treats a Service that asks for the tailnet as an egress Service.
func pointsAtTheTailnet(service *corev1.Service, config settings.Settings) bool {
	if names.Normalize(service.Annotations[names.AnnotationProxyGroup]) != "" {
		return asks.Egress(service) && service.Spec.Type == corev1.ServiceTypeExternalName
	}
	// An egress Service that names no group may be of any type, as under the stock operator.
	return config.ServesUngrouped() && !asks.Exposed(service, config)
}

// leadToProxies copies the proxies' DNS name from the annotation that the service hook wrote into the spec.
func leadToProxies(service, stored *corev1.Service) []Change {
	// kubectl replace drops the annotation, and the hook takes a moment to put it back.
	target := cmp.Or(service.Annotations[names.AnnotationExternalName], targetInUse(stored))
	if target == "" {
		return nil
	}
	var changes []Change
	if service.Spec.ExternalName != target {
		changes = append(changes, Change{"externalName", target})
	}
	if service.Spec.Type != corev1.ServiceTypeExternalName {
		changes = append(changes, Change{"type", string(corev1.ServiceTypeExternalName)})
		for _, field := range notForExternalName {
			changes = append(changes, Change{field, nil})
		}
	}
	return changes
}

func targetInUse(service *corev1.Service) string {
	if target := service.Annotations[names.AnnotationExternalName]; target == service.Spec.ExternalName {
		return target
	}
	return ""
}

// wouldGetNodePorts reports whether a load balancer of ours is about to get its first NodePorts without naming one.
// The API server fills in allocateLoadBalancerNodePorts before admission, so true does not show that the user asked for them.
// Beside the stock operator, the request does not tell which operator serves the Service.
func wouldGetNodePorts(service, stored *corev1.Service, config settings.Settings) bool {
	allocates := *cmp.Or(service.Spec.AllocateLoadBalancerNodePorts, new(true))
	return asks.LoadBalancer(service, config) && allocates && !config.BesideStock() && !hasNodePort(service) && !hasNodePort(stored)
}

func hasNodePort(service *corev1.Service) bool {
	return slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return port.NodePort != 0 })
}

const (
	path = "/v1/admit/services"
	// Any Pod can call the webhook, so these bound the memory that callers can take from the hooks.
	maxReviewBytes = 2 << 20
	maxReviews     = 16
	maxWaiting     = 1000
)

// review is an AdmissionReview of a Service, as far as it is read.
type review struct {
	metav1.TypeMeta `json:",inline"`

	Request struct {
		UID       types.UID      `json:"uid"`
		Object    corev1.Service `json:"object"`
		OldObject corev1.Service `json:"oldObject"`
	} `json:"request"`
}

// operation is one step of a JSON Patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// Handler answers the API server's reviews, and allows every write. It needs no
// token: an answer holds nothing but what the caller sent, and has no other effect.
func Handler(config settings.Settings) http.Handler {
	router := chi.NewRouter()
	router.Use(middleware.ThrottleBacklog(maxReviews, maxWaiting, Timeout))
	router.Post(path, func(w http.ResponseWriter, r *http.Request) {
		var asked review
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReviewBytes)).Decode(&asked)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			http.Error(w, "the review is larger than 2 MiB", http.StatusRequestEntityTooLarge)
			return
		}
		if err != nil || asked.Request.UID == "" {
			http.Error(w, "the body is not an AdmissionReview of a Service, with a request.uid", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer(&asked, config)) // If the write fails, the API server admits the Service unchanged.
	})
	return router
}

func answer(asked *review, config settings.Settings) admissionv1.AdmissionReview {
	response := &admissionv1.AdmissionResponse{UID: asked.Request.UID, Allowed: true}
	var patch []operation
	for _, change := range Changes(&asked.Request.Object, &asked.Request.OldObject, config) {
		// Unlike replace and remove, add works whether or not the field is there.
		patch = append(patch, operation{"add", "/spec/" + change.Field, change.Value})
	}
	if patch != nil {
		response.Patch, _ = json.Marshal(patch) // Strings and booleans always marshal.
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
	}
	return admissionv1.AdmissionReview{TypeMeta: asked.TypeMeta, Response: response}
}
