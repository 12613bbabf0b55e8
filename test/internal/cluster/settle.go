package cluster

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Settle waits until nothing has been written to the cluster for the quiet period.
func (c *ControlPlane) Settle(ctx context.Context, quiet, timeout time.Duration) error {
	var revision string
	var since time.Time
	return Eventually(ctx, timeout, func() error {
		// The version of any list is etcd's revision, which every write raises.
		list, err := c.Client.Resource(serviceAccounts).Namespace("default").List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		if list.GetResourceVersion() != revision {
			revision, since = list.GetResourceVersion(), time.Now()
		}
		if time.Since(since) < quiet {
			return fmt.Errorf("the cluster is still being written to after %s", timeout)
		}
		return nil
	})
}

// Settle also waits until Metacontroller has no work in hand. On a busy machine,
// a pause in the writes does not show that by itself.
func (s *Stack) Settle(ctx context.Context, quiet, timeout time.Duration) error {
	return Eventually(ctx, timeout, func() error {
		if err := s.Metacontroller.checkIdle(ctx); err != nil {
			return err
		}
		if err := s.ControlPlane.Settle(ctx, quiet, timeout); err != nil {
			return err
		}
		return s.Metacontroller.checkIdle(ctx)
	})
}

var queueCounter = regexp.MustCompile(`(?m)^workqueue_(adds_total|work_duration_seconds_count)\{.*name="(\w+Controller-[^"]+)".*\} (\S+)$`)

// checkIdle returns nil if Metacontroller is stopped, or has begun to sync and
// has finished every sync that it queued.
func (m *Metacontroller) checkIdle(ctx context.Context) error {
	if !m.Running() {
		return nil
	}
	metrics, err := fetch(ctx, http.DefaultClient, m.MetricsURL)
	if err != nil {
		return err
	}
	queued, finished := map[string]string{}, map[string]string{}
	for _, match := range queueCounter.FindAllStringSubmatch(metrics, -1) {
		switch counter, queue, count := match[1], match[2], match[3]; {
		case count == "0":
		case counter == "adds_total":
			queued[queue] = count
		default:
			finished[queue] = count
		}
	}
	if len(queued) == 0 || !maps.Equal(queued, finished) {
		return fmt.Errorf("of the syncs %v, Metacontroller has finished %v", queued, finished)
	}
	return nil
}
