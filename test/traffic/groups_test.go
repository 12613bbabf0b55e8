//go:build traffic && linux

package traffic

import (
	"testing"
)

// The groups that tests share. A test that disturbs a group makes its own.
const (
	sharedIngress = "ingress"
	sharedEgress  = "egress"
)

// useSharedIngress starts a parallel test that has a namespace and the shared ingress group.
func useSharedIngress(t *testing.T, namespace string) {
	t.Helper()
	t.Parallel()
	w.UseNamespace(t, namespace)
	w.UseGroup(t, sharedIngress, "ingress", 2)
}
