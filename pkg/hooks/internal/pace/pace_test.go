package pace_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/pace"
)

func TestOnlyABurstIsHeld(t *testing.T) {
	for _, test := range []struct {
		names, affected int
		reason          string
		want            time.Duration
	}{
		{1000, 1, v1alpha1.ReasonWaitingForCertificate, 4 * time.Millisecond},
		{1000, 500, v1alpha1.ReasonDraining, 2 * time.Second},
		{5000, 5000, v1alpha1.ReasonPending, 10 * time.Second},
		{1000, 500, v1alpha1.ReasonGroupNotFound, 0},
	} {
		services := webhook.Set[v1alpha1.VIPService]{}
		for i := range test.names {
			ready := metav1.Condition{Type: v1alpha1.ConditionReady, Reason: v1alpha1.ReasonServing}
			if i < test.affected {
				ready.Reason = test.reason
			}
			services[fmt.Sprint(i)] = &v1alpha1.VIPService{Status: v1alpha1.VIPServiceStatus{Conditions: []metav1.Condition{ready}}}
		}
		var held time.Duration
		pace.Pacer(func(_ context.Context, duration time.Duration) { held = duration }).Hold(t.Context(), services)
		if held != test.want {
			t.Errorf("%+v: held for %v", test, held)
		}
	}
}
