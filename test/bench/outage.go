//go:build linux

package main

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// waitingNames are added as the API stops answering: twice a controller's workers.
const waitingNames = 32

// measureOutage times changes of backend while new names wait for an API that hangs.
func (r *rig) measureOutage(ctx context.Context) error {
	service := r.created
	first := service + 1
	r.created = first + waitingNames
	failover := func(r *rig, ctx context.Context) (action, error) { return r.loseEndpoint(ctx, service) }
	err := inTurn(
		func(ctx context.Context) error {
			return r.plane.EnsureNamespaces(ctx, appNamespace(service), appNamespace(r.created))
		},
		r.creating(kube.EndpointSlices, 1, func(int) string { return sliceManifest(appNamespace(service), app(service)) }),
		r.creating(kube.Services, 1, func(int) string { return loadBalancerManifest(service) }),
		r.creating(kube.Services, waitingNames, func(i int) string { return serviceManifest(appNamespace(first+i), app(first+i)) }),
		func(ctx context.Context) error { return r.measureChange(ctx, "failover", failover) },
	)(ctx)
	if err != nil {
		return err
	}

	r.tailnet.Inject(embedded.Always(embedded.Hang))
	defer r.tailnet.Inject(r.calls.note)
	if err := r.createAll(ctx, kube.Ingresses, waitingNames, func(i int) string { return ingressManifest(first + i) }); err != nil {
		return err
	}
	if err := r.measureChange(ctx, "failover-outage", failover); err != nil {
		return err
	}
	return r.measureChange(ctx, "backend-outage", (*rig).changeBackend)
}

func (r *rig) creating(resource schema.GroupVersionResource, count int, manifest func(int) string) action {
	return func(ctx context.Context) error { return r.createAll(ctx, resource, count, manifest) }
}

// loseEndpoint runs until a replica has stopped advertising an L3 Service whose endpoint has failed.
func (r *rig) loseEndpoint(ctx context.Context, service int) (action, error) {
	name := replica.Name(groupName, 0)
	advertising := r.track(ctx, kube.Secrets, cluster.ProxyNamespace, name, func(object *unstructured.Unstructured) bool {
		state, err := kube.Decode[corev1.Secret](object)
		if err != nil {
			return false
		}
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: types.UID(state.Data[kubetypes.KeyPodUID])}}
		return replica.New(name, 0, pod, state.Data).Advertises(app(service))
	})
	setReady := func(ready bool) action {
		patch := fmt.Sprintf(`{"endpoints":[{"addresses":["10.244.0.1"],"conditions":{"ready":%t}}]}`, ready)
		return r.patching(kube.EndpointSlices, appNamespace(service), app(service), patch)
	}
	limited, cancel := context.WithTimeout(ctx, r.changeCap)
	defer cancel()
	if err := inTurn(setReady(true), advertising.reaching(1))(limited); err != nil {
		return nil, fmt.Errorf("waiting for %s to be advertised: %w", app(service), err)
	}
	r.awaitQuiet(ctx)
	return inTurn(setReady(false), advertising.reaching(0)), nil
}
