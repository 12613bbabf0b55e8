package cluster

import (
	"context"
	"fmt"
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
