package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	"tailscale.com/tailcfg"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// CheckAPIServerProxy makes a kube-apiserver group of two, which must get the
// hostname. Through either replica, the API server must see the client's identity.
func (w *World) CheckAPIServerProxy(t testing.TB, group, hostname string) {
	w.Control.Grant(tailcfg.PeerCapMap{tailcfg.PeerCapabilityKubernetes: {`{"impersonate": {"groups": ["tailnet-readers"]}}`}})
	w.Apply(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: tailnet-readers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: Group, name: tailnet-readers}]
`)
	url := "https://" + w.FQDN(hostname)
	w.UseGroup(t, group, "kube-apiserver", 2).AwaitStatus(t, "url:"+url)
	w.AwaitHosts(t, hostname, group+"-0", group+"-1")

	for _, replica := range []string{group + "-1", group + "-0"} {
		w.Control.Prefer(names.TailscaleService(hostname), replica)
		Eventually(t, "the API server knows the caller", func() error {
			var review authenticationv1.SelfSubjectReview
			_, answer, err := w.Fetch(t.Context(), w.FromTailnet, http.MethodPost, url+"/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}")
			if err = errors.Join(err, json.Unmarshal(answer, &review)); err != nil {
				return err
			}
			if user := review.Status.UserInfo; user.Username != w.FQDN("client") || !slices.Contains(user.Groups, "tailnet-readers") {
				return fmt.Errorf("it sees %+v", user)
			}
			return nil
		})
	}
	for resource, want := range map[string]error{"pods": nil, "secrets": StatusError(http.StatusForbidden)} {
		Eventually(t, "RBAC decides on "+resource, func() error {
			_, _, err := w.Fetch(t.Context(), w.FromTailnet, http.MethodGet, url+"/api/v1/namespaces/default/"+resource, "")
			return Equal(err, want)
		})
	}
}
