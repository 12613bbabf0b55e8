// Package pace slows the hooks that are sent every name while many names are changing.
//
// Metacontroller calls a hook again as soon as it has answered, if anything
// changed meanwhile. In a burst, the binder and the group would be sent every
// object hundreds of times, and rewrite large files for a name or two each time.
// Holding an answer back lets changes gather, and frees the CPU to make them.
package pace

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// perPair makes the pause grow with both the cost of a call and the number of
	// calls to come: 2 seconds with half of 1,000 names changing, and 4 ms with one.
	perPair = 4 * time.Microsecond
	// longest is well inside the webhook timeout.
	longest = 10 * time.Second
)

// Pacer waits for a time. A nil Pacer never does, which suits a virtual clock.
type Pacer func(context.Context, time.Duration)

// Sleep is the Pacer of a real clock.
func Sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

// Hold pauses a hook that was sent these names.
func (p Pacer) Hold(ctx context.Context, services webhook.Set[v1alpha1.VIPService]) {
	if p == nil {
		return
	}
	changing := 0
	for _, service := range services {
		ready := meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
		if ready == nil || v1alpha1.IsProgress(ready.Reason) {
			changing++
		}
	}
	if changing > 0 {
		p(ctx, min(time.Duration(changing*len(services))*perPair, longest))
	}
}
