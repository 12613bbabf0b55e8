//go:build linux

package main

import (
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// tally counts the objects that pass a test. It watches, because polling lists
// would take CPU from what is being measured.
type tally struct {
	changed chan struct{}

	mu      sync.Mutex
	passing map[string]bool
}

// track watches one object, or all if name is empty, until ctx ends. It returns
// once it has seen those that exist.
func (r *rig) track(
	ctx context.Context, resource schema.GroupVersionResource, namespace, name string, test func(*unstructured.Unstructured) bool,
) *tally {
	t := &tally{changed: make(chan struct{}, 1), passing: map[string]bool{}}
	client, selector := r.plane.Client.Resource(resource).Namespace(namespace), ""
	if name != "" {
		selector = "metadata.name=" + name
	}
	seen := func(object any) { t.set(object, test(object.(*unstructured.Unstructured))) }
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				options.FieldSelector, options.ResourceVersion = selector, ""
				return client.List(ctx, options)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				options.FieldSelector = selector
				return client.Watch(ctx, options)
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    seen,
			UpdateFunc: func(_, object any) { seen(object) },
			DeleteFunc: func(object any) { t.set(object, false) },
		},
	})
	go informer.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	return t
}

func (t *tally) set(object any, passes bool) {
	key, _ := cache.DeletionHandlingMetaNamespaceKeyFunc(object) // Every object has metadata.
	t.mu.Lock()
	defer t.mu.Unlock()
	if passes {
		t.passing[key] = true
	} else {
		delete(t.passing, key)
	}
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *tally) count() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.passing)
}

// reach waits until exactly count objects pass.
func (t *tally) reach(ctx context.Context, count int) error {
	for t.count() != count {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-t.changed:
		}
	}
	return nil
}

func exists(*unstructured.Unstructured) bool { return true }

func ingressReady(object *unstructured.Unstructured) bool {
	ingress, err := kube.Decode[networkingv1.Ingress](object)
	return err == nil && slices.ContainsFunc(ingress.Status.LoadBalancer.Ingress, func(entry networkingv1.IngressLoadBalancerIngress) bool {
		return entry.Hostname != "" &&
			slices.ContainsFunc(entry.Ports, func(port networkingv1.IngressPortStatus) bool { return port.Port == 443 })
	})
}

func serviceReady(object *unstructured.Unstructured) bool {
	service, err := kube.Decode[corev1.Service](object)
	return err == nil && len(service.Status.LoadBalancer.Ingress) > 0
}

func hasCondition(object *unstructured.Unstructured, conditionType string) bool {
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	return slices.ContainsFunc(conditions, func(item any) bool {
		condition, _ := item.(map[string]any)
		return condition["type"] == conditionType && condition["status"] == "True"
	})
}
