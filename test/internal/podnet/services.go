//go:build linux

package podnet

import (
	"context"
	"log"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	discoverylisters "k8s.io/client-go/listers/discovery/v1"
	"k8s.io/client-go/tools/cache"
)

// Services gives the cluster's Services their addresses and names.
type Services struct {
	// APIServer is the endpoint of the Service default/kubernetes.
	APIServer netip.AddrPort
	// Guest names a further cluster on the same node, whose ClusterIPs must come from
	// other ranges. Its Pods can reach them, but get no DNS of their own.
	Guest string

	services corelisters.ServiceLister
	slices   discoverylisters.EndpointSliceLister
}

// Start follows the cluster until ctx ends.
func (s *Services) Start(ctx context.Context, client kubernetes.Interface) error {
	factory := informers.NewSharedInformerFactory(client, 0)
	services, slices := factory.Core().V1().Services(), factory.Discovery().V1().EndpointSlices()
	s.services, s.slices = services.Lister(), slices.Lister()

	changed := make(chan struct{}, 1)
	notify := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	handler := cache.ResourceEventHandlerFuncs{AddFunc: notify, DeleteFunc: notify, UpdateFunc: func(_, _ any) { notify(nil) }}
	for _, informer := range []cache.SharedIndexInformer{services.Informer(), slices.Informer()} {
		if _, err := informer.AddEventHandler(handler); err != nil {
			return err
		}
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	if err := s.applyRules(); err != nil {
		return err
	}
	go s.keepRules(ctx, changed)
	if s.Guest != "" {
		return nil
	}
	return s.serveDNS(ctx)
}

func (s *Services) keepRules(ctx context.Context, changed <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
			if err := s.applyRules(); err != nil {
				log.Print("routing Services: ", err)
			}
		}
	}
}

func (s *Services) slicesOf(service *corev1.Service) []*discoveryv1.EndpointSlice {
	owned := labels.SelectorFromSet(labels.Set{discoveryv1.LabelServiceName: service.Name})
	slices, _ := s.slices.EndpointSlices(service.Namespace).List(owned) // A cache can't fail.
	return slices
}

func isReady(endpoint discoveryv1.Endpoint) bool {
	return endpoint.Conditions.Ready == nil || *endpoint.Conditions.Ready
}
