//go:build traffic && linux

package traffic

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestAPIServerSeesTheCallersIdentity(t *testing.T) {
	t.Parallel()
	w.Apply(t, `
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: tailscale, name: kube-apiserver-auth-proxy}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: tailscale-auth-proxy}
rules: [{apiGroups: [""], resources: [users, groups], verbs: [impersonate]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: tailscale-auth-proxy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tailscale-auth-proxy}
subjects: [{kind: ServiceAccount, namespace: tailscale, name: kube-apiserver-auth-proxy}]
`)
	w.CheckAPIServerProxy(t, "kubernetes", "kubernetes-"+hostnameSuffix)
}

func TestPeerRelayListensOnItsPort(t *testing.T) {
	t.Parallel()
	w.UseGroup(t, "relay", "peer-relay", 1).AwaitStatus(t, "reason:ProxyGroupReady")
	world.Eventually(t, "UDP port 7777 is bound", func() error {
		sockets, err := node.ReadProc(w.Pods("relay")[0], "net/udp")
		return errors.Join(err, world.Equal(strings.Contains(sockets, fmt.Sprintf(":%04X ", 7777)), true))
	})
}
