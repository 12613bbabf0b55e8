//go:build traffic && linux

package traffic

import (
	"testing"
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
