//go:build traffic && linux

package traffic

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	"tailscale.com/tailcfg"
)

func TestAPIServerSeesTheCallersIdentity(t *testing.T) {
	t.Parallel()
	coordination.Grant(tailcfg.PeerCapMap{tailcfg.PeerCapabilityKubernetes: {`{"impersonate": {"groups": ["tailnet-readers"]}}`}})
	apply(t, `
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: tailnet-readers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: Group, name: tailnet-readers}]
`)
	hostname := "kubernetes-" + hostnameSuffix
	url := "https://" + fqdn(hostname)
	useGroup(t, "kubernetes", "kube-apiserver", 2).awaitStatus(t, "url:"+url)
	awaitHosts(t, hostname, "kubernetes-0", "kubernetes-1")

	for _, replica := range []string{"kubernetes-1", "kubernetes-0"} {
		coordination.Prefer("svc:"+hostname, replica)
		eventually(t, "the API server knows the caller", func() error {
			var review authenticationv1.SelfSubjectReview
			_, answer, err := fetch(t.Context(), fromTailnet, http.MethodPost, url+"/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}")
			if err = errors.Join(err, json.Unmarshal(answer, &review)); err != nil {
				return err
			}
			if user := review.Status.UserInfo; user.Username != fqdn("client") || !slices.Contains(user.Groups, "tailnet-readers") {
				return fmt.Errorf("it sees %+v", user)
			}
			return nil
		})
	}
	for resource, want := range map[string]error{"pods": nil, "secrets": statusError(http.StatusForbidden)} {
		eventually(t, "RBAC decides on "+resource, func() error {
			_, _, err := fetch(t.Context(), fromTailnet, http.MethodGet, url+"/api/v1/namespaces/default/"+resource, "")
			return equal(err, want)
		})
	}
}

func TestPeerRelayListensOnItsPort(t *testing.T) {
	t.Parallel()
	useGroup(t, "relay", "peer-relay", 1).awaitStatus(t, "reason:ProxyGroupReady")
	eventually(t, "UDP port 7777 is bound", func() error {
		sockets, err := node.ReadProc(pods("relay")[0], "net/udp")
		return errors.Join(err, equal(strings.Contains(sockets, fmt.Sprintf(":%04X ", 7777)), true))
	})
}
