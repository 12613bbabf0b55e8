package admission

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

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
		_ = json.NewEncoder(w).Encode(answer(&asked, config)) // A caller that has gone admits the Service as it is.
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
