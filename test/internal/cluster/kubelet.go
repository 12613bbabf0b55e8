package cluster

import (
	"cmp"
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
)

const (
	// kubeletPause gathers a burst of changes into one step.
	kubeletPause = 20 * time.Millisecond
	// kubeletRetry is how soon the kubelet notices what no watch tells it of.
	kubeletRetry = time.Second
)

// Kubelet drives the simulated kubelet and proxies from watches.
type Kubelet struct {
	*sim.Sim

	stop    context.CancelFunc
	running sync.WaitGroup
	mu      sync.Mutex
	lastErr error
}

// StartKubelet runs the proxy Pods of a namespace until it is closed. It fills
// in options.Cache, and the namespace and Node if they are empty.
func StartKubelet(client dynamic.Interface, tailnet *embedded.Tailnet, options sim.Options) *Kubelet {
	ctx, stop := context.WithCancel(context.Background())
	wake := make(chan struct{}, 1)
	options.Namespace = cmp.Or(options.Namespace, ProxyNamespace)
	options.Node = cmp.Or(options.Node, "simulated")
	options.Wake = func() {
		select {
		case wake <- struct{}{}:
		default:
		}
	}

	k := &Kubelet{stop: stop}
	stores := watched{}
	var synced []cache.InformerSynced
	for _, resource := range sim.Resources {
		store, informer := inform(client.Resource(resource).Namespace(options.Namespace), options.Wake)
		stores[resource] = store
		synced = append(synced, informer.HasSynced)
		k.running.Go(func() { informer.RunWithContext(ctx) })
	}
	options.Cache = stores
	k.Sim = sim.New(client, tailnet, options)
	k.running.Go(func() {
		if cache.WaitForCacheSync(ctx.Done(), synced...) {
			k.run(ctx, wake)
		}
	})
	return k
}

func (k *Kubelet) run(ctx context.Context, wake <-chan struct{}) {
	for ctx.Err() == nil {
		changed, err := k.Step(ctx)
		k.mu.Lock()
		k.lastErr = err
		k.mu.Unlock()
		time.Sleep(kubeletPause)
		if !changed {
			select {
			case <-ctx.Done():
			case <-wake:
			case <-time.After(kubeletRetry):
			}
		}
	}
}

// Err returns the error of the latest step. Steps are retried, so it matters
// only as the explanation of something else that does not happen.
func (k *Kubelet) Err() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.lastErr
}

// Close stops the kubelet. The Pods stay as they are.
func (k *Kubelet) Close() {
	k.stop()
	k.running.Wait()
}

func inform(client dynamic.ResourceInterface, changed func()) (cache.Store, cache.Controller) {
	return cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return client.List(ctx, options)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return client.Watch(ctx, options)
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { changed() },
			UpdateFunc: func(any, any) { changed() },
			DeleteFunc: func(any) { changed() },
		},
	})
}

// watched is a sim.Cache.
type watched map[schema.GroupVersionResource]cache.Store

func (w watched) Get(_ context.Context, resource schema.GroupVersionResource, namespace, name string) (*unstructured.Unstructured, error) {
	item, _, err := w[resource].GetByKey(namespace + "/" + name)
	object, _ := item.(*unstructured.Unstructured)
	return object, err
}

func (w watched) List(_ context.Context, resource schema.GroupVersionResource, _ string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, item := range w[resource].List() {
		objects = append(objects, item.(*unstructured.Unstructured))
	}
	return objects, nil
}
