// Package sim plays the kubelet and the stock Tailscale proxies. It runs each
// proxy Pod from its spec, and writes to the cluster and the tailnet what the
// real images would. It carries no traffic.
package sim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// Options configure a Sim. Namespace and Cache are required.
type Options struct {
	// Namespace is where the proxies run.
	Namespace string
	// Now is the clock. The default is the real one.
	Now func() time.Time
	// Cache serves most reads.
	Cache Cache
	// Wake is called when a knob was turned, and a step may have work to do.
	Wake func()
	// Node, if set, is what Pods are bound to. A real API server deletes a Pod
	// that is on no Node at once, with no time to shut down.
	Node string
	// SkipMinReady dates each Pod's readiness back, so that a rollout does not
	// sit out minReadySeconds on the real clock.
	SkipMinReady bool
}

// Sim is one kubelet and its proxies. It is safe for concurrent use.
type Sim struct {
	options Options
	tailnet *embedded.Tailnet

	mu      sync.Mutex
	api     *api
	pods    map[types.UID]*pod
	started int
	knobs   knobs
	issued  map[string]int
	crashes []error
}

// New returns a Sim that runs nothing until Step is called.
func New(client dynamic.Interface, tailnet *embedded.Tailnet, options Options) *Sim {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Sim{
		options: options,
		tailnet: tailnet,
		api:     &api{client: client, cache: options.Cache, namespace: options.Namespace},
		pods:    map[types.UID]*pod{},
		knobs:   newKnobs(),
		issued:  map[string]int{},
	}
}

// Step lets each Pod do what it can, and reports whether anything was written.
// An error is a failed call to the cluster, which the next step tries again.
// What goes wrong inside a proxy is reported by Crashes and Waiting.
func (s *Sim) Step(ctx context.Context) (changed bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.api.beginStep()
	observed, err := list[corev1.Pod](ctx, s.api, pods)
	if err != nil {
		return false, err
	}
	present := map[types.UID]bool{}
	var errs []error
	for _, object := range observed {
		if object.Labels[kubetypes.LabelManaged] != "true" && !isRecorder(object) || len(object.Spec.Containers) == 0 {
			continue
		}
		present[object.UID] = true
		if s.pods[object.UID] == nil {
			s.pods[object.UID] = &pod{sim: s}
		}
		if err := s.pods[object.UID].step(ctx, object); err != nil {
			errs = append(errs, fmt.Errorf("simulating Pod %s: %w", object.Name, err))
		}
	}
	for uid, pod := range s.pods {
		if !present[uid] {
			pod.proxy.disconnect()
			delete(s.pods, uid)
		}
	}
	return s.api.wrote, errors.Join(errs...)
}

// Crashes returns each time that a proxy died of its configuration, or nil.
func (s *Sim) Crashes() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.crashes...)
}

// Waiting says what each Pod that is not fully up is waiting for, or returns nil.
func (s *Sim) Waiting() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, pod := range s.pods {
		if pod.waiting != nil {
			errs = append(errs, fmt.Errorf("%s: %w", pod.Name, pod.waiting))
		}
	}
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(errs...)
}

// Issued counts the certificates that were issued for each full name.
func (s *Sim) Issued() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.issued)
}

// A crash is a fault in a proxy's configuration, which only a new one cures.
type crash struct{ error }

func crashf(format string, args ...any) error { return crash{fmt.Errorf(format, args...)} }

// A wait is something that a Pod lacks, and may get as controllers catch up.
type wait struct{ error }

func waitf(format string, args ...any) error { return wait{fmt.Errorf(format, args...)} }

func missingSecret(name string) error { return waitf("Secret %s does not exist", name) }
