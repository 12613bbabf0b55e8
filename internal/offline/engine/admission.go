package engine

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tailsyncer/tailsyncer/internal/admission"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// admissionPort stands for the port of a webhook that is called in memory.
const admissionPort = 443

// admit does what the API server and the syncer's admission webhook do between them.
func (e *Engine) admit(draft *apiserver.Object) {
	if draft.Resource != apiserver.Services || e.hooks == nil || e.options.NoWebhook {
		return
	}
	spec, isObject := draft.Body["spec"].(apiserver.Fields)
	changes := admission.Changes(asService(draft), asService(e.server.Get(draft.Key())), e.options.Settings)
	if !isObject || changes == nil {
		return
	}
	spec = maps.Clone(spec)
	for _, change := range changes {
		spec[change.Field] = change.Value
	}
	draft.Body["spec"] = spec
}

// asService returns an empty Service for nil.
func asService(object *apiserver.Object) *corev1.Service {
	service := &corev1.Service{}
	if object != nil {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Body, service) // The server refuses what does not fit.
		service.ObjectMeta = object.ObjectMeta
	}
	return service
}
