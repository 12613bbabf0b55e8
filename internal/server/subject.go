package server

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
)

// subject is the object that a call is about, and the namespace on whose behalf it exists.
type subject struct{ uid, namespace string }

// subjectOf reads a request that a hook has understood.
func subjectOf(body []byte) subject {
	type object struct {
		Metadata struct {
			UID       string `json:"uid"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
		Spec struct {
			Holder struct {
				Namespace string `json:"namespace"`
			} `json:"holder"`
		} `json:"spec"`
	}
	var request struct {
		Parent object `json:"parent"`
		Object object `json:"object"`
	}
	_ = json.Unmarshal(body, &request) // What is left empty counts as one more namespace, which can only end a hold.
	about := cmp.Or(request.Parent, request.Object)
	return subject{about.Metadata.UID, cmp.Or(about.Metadata.Namespace, about.Spec.Holder.Namespace)}
}

// isPerHostname leaves out the controllers that see everyone's objects, and that of Pods, which one change calls many times.
func isPerHostname(route string) bool {
	return slices.ContainsFunc([]*kinds.Kind{kinds.Ingress, kinds.Service, kinds.VIPService, kinds.DedicatedProxy}, func(kind *kinds.Kind) bool {
		return slices.ContainsFunc(kind.Controllers, func(c kinds.Controller) bool { return c.Route == route && c.Finalizes })
	})
}

// isShared reports whether a controller's calls carry the hostnames of many namespaces.
func isShared(route string) bool {
	return route == kinds.Shard.Controllers[0].Route || route == kinds.Binder.Controllers[0].Route || route == kinds.ProxyGroup.Controllers[0].Route
}
