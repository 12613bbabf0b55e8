//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// inTurn stops at the first action that fails.
func inTurn(actions ...action) action {
	return func(ctx context.Context) error {
		for _, act := range actions {
			if err := act(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

// together ends when all of the actions have.
func together(actions ...action) action {
	return func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		for _, act := range actions {
			group.Go(func() error { return act(ctx) })
		}
		return group.Wait()
	}
}

func (t *tally) reaching(count int) action {
	return func(ctx context.Context) error { return t.reach(ctx, count) }
}

func (r *rig) deleting(resource schema.GroupVersionResource, namespace, name string) action {
	return func(ctx context.Context) error {
		return r.plane.Client.Resource(resource).Namespace(namespace).Delete(ctx, name, metav1.DeleteOptions{})
	}
}

func (r *rig) patching(resource schema.GroupVersionResource, namespace, name, patch string) action {
	return func(ctx context.Context) error {
		_, err := r.plane.Client.Resource(resource).Namespace(namespace).Patch(ctx, name, types.MergePatchType, []byte(patch),
			metav1.PatchOptions{})
		return err
	}
}

// addIngress runs until the new Ingress is ready.
func (r *rig) addIngress(ctx context.Context) (action, error) {
	i := r.created
	r.created, r.present = r.created+1, append(r.present, i)
	if err := r.plane.EnsureNamespaces(ctx, appNamespace(i)); err != nil {
		return nil, err
	}
	if err := r.create(ctx, kube.Services, serviceManifest(appNamespace(i), app(i))); err != nil {
		return nil, err
	}
	ready := r.track(ctx, kube.Ingresses, appNamespace(i), app(i), ingressReady)
	create := func(ctx context.Context) error { return r.create(ctx, kube.Ingresses, ingressManifest(i)) }
	return inTurn(create, ready.reaching(1)), nil
}

// trackServeConfig counts one while the group's serve config has a text.
func (r *rig) trackServeConfig(ctx context.Context, text []byte) *tally {
	return r.track(ctx, kube.ConfigMaps, cluster.ProxyNamespace, groupName+"-ingress-config", func(object *unstructured.Unstructured) bool {
		files, err := kube.Decode[corev1.ConfigMap](object)
		return err == nil && bytes.Contains(files.BinaryData[ingressconfig.ServeFile], text)
	})
}

// changeBackend moves the first Ingress to another Service, and runs until the
// group's serve config has that Service's port.
func (r *rig) changeBackend(ctx context.Context) (action, error) {
	r.backendChanges++
	port := 8000 + r.backendChanges
	name := fmt.Sprintf("backend-%d", port)
	manifest := fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata: {name: %s, namespace: %s}\nspec: {ports: [{port: %d}]}",
		name, appNamespace(0), port)
	if err := r.create(ctx, kube.Services, manifest); err != nil {
		return nil, err
	}
	configured := r.trackServeConfig(ctx, fmt.Appendf(nil, ":%d/", port))
	patch := fmt.Sprintf(`{"spec":{"defaultBackend":{"service":{"name":%q,"port":{"number":%d}}}}}`, name, port)
	return inTurn(r.patching(kube.Ingresses, appNamespace(0), app(0), patch), configured.reaching(1)), nil
}

// deleteIngress runs until the newest Ingress and its Tailscale Service are gone. Its
// laps end when the first replica is told to stop advertising it, and when it leaves the serve config.
func (r *rig) deleteIngress(ctx context.Context) (action, error) {
	if len(r.present) < 2 {
		return nil, errors.New("there is no Ingress to spare: use a larger size, or measure add as well")
	}
	i := r.present[len(r.present)-1]
	r.present = r.present[:len(r.present)-1]
	remaining := r.track(ctx, kube.Ingresses, appNamespace(i), app(i), exists)
	service := fmt.Appendf(nil, "%q", names.TailscaleService(app(i)))
	advertised := r.track(ctx, kube.Secrets, cluster.ProxyNamespace, replica.Name(groupName, 0)+"-config",
		func(object *unstructured.Unstructured) bool {
			config, err := kube.Decode[corev1.Secret](object)
			return err == nil &&
				slices.ContainsFunc(slices.Collect(maps.Values(config.Data)), func(file []byte) bool { return bytes.Contains(file, service) })
		})
	served := r.trackServeConfig(ctx, service)
	if advertised.count() != 1 || served.count() != 1 {
		return nil, fmt.Errorf("%s is not in the proxies' config", app(i))
	}
	released := func(ctx context.Context) error {
		return cluster.Eventually(ctx, time.Hour, func() error {
			if _, found := r.tailnet.Service(names.TailscaleService(app(i))); found {
				return errors.New("the Tailscale Service is still there")
			}
			return nil
		})
	}
	return inTurn(r.deleting(kube.Ingresses, appNamespace(i), app(i)), together(
		inTurn(advertised.reaching(0), r.lap("unadvertised")),
		inTurn(served.reaching(0), r.lap("unserved")),
		inTurn(remaining.reaching(0), released, r.lap("released")),
	)), nil
}

// restartProxy runs until a deleted Pod's successor advertises every name, and a
// backend change made then has gone through whatever work the restart caused.
func (r *rig) restartProxy(ctx context.Context) (action, error) {
	name := replica.Name(groupName, 1)
	old, err := r.plane.Client.Resource(kube.Pods).Namespace(cluster.ProxyNamespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	present := slices.Clone(r.present)
	serving := r.track(ctx, kube.Secrets, cluster.ProxyNamespace, name, func(object *unstructured.Unstructured) bool {
		state, err := kube.Decode[corev1.Secret](object)
		if err != nil {
			return false
		}
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: types.UID(state.Data[kubetypes.KeyPodUID])}}
		proxy := replica.New(name, 1, pod, state.Data)
		return pod.UID != old.GetUID() && !slices.ContainsFunc(present, func(i int) bool { return !proxy.Advertises(app(i)) })
	})
	change, err := r.changeBackend(ctx)
	return inTurn(r.deleting(kube.Pods, cluster.ProxyNamespace, name), serving.reaching(1), change), err
}

// restartController runs from the start of the processes until an Ingress
// created just then is ready.
func (r *rig) restartController(ctx context.Context) (action, error) {
	add, err := r.addIngress(ctx)
	var starts []action
	for _, process := range r.controllers {
		process.Kill()
		starts = append(starts, process.Start)
	}
	return inTurn(inTurn(starts...), add), err
}

// measureChurn adds an Ingress before and after the cluster gets busy.
func (r *rig) measureChurn(ctx context.Context) error {
	const namespace = "unrelated"
	name := func(i int) string { return fmt.Sprintf("other-%d", i) }
	if err := r.measureChange(ctx, "calm", (*rig).addIngress); err != nil {
		return err
	}
	if err := r.plane.EnsureNamespaces(ctx, namespace); err != nil {
		return err
	}
	if err := r.createAll(ctx, kube.Services, r.unrelated, func(i int) string { return serviceManifest(namespace, name(i)) }); err != nil {
		return err
	}
	if err := r.createAll(ctx, kube.EndpointSlices, r.unrelated, func(i int) string { return sliceManifest(namespace, name(i)) }); err != nil {
		return err
	}
	r.awaitQuiet(ctx)

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() {
		ticks := time.Tick(time.Second / time.Duration(r.churnRate))
		for i := 0; ctx.Err() == nil; i++ {
			<-ticks
			patch := fmt.Sprintf(`{"endpoints":[{"addresses":["10.244.1.%d"],"conditions":{"ready":true}}]}`, 1+i/r.unrelated%250)
			if err := r.patching(kube.EndpointSlices, namespace, name(i%r.unrelated), patch)(ctx); err != nil {
				fail(fmt.Errorf("churning: %w", err))
			}
		}
	}()
	r.churning = true
	r.awaitQuiet(ctx)
	if err := r.measureChange(ctx, "churn", (*rig).addIngress); err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	return nil
}
