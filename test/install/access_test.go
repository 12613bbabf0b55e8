//go:build e2e

package install

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func (s *site) testTenants(t *testing.T) {
	for _, role := range []string{"view", "edit", "admin"} {
		s.kubectl(t, "create", "rolebinding", role, "--clusterrole="+role, "--user="+role)
		config := rest.CopyConfig(s.Config)
		config.Impersonate.UserName = role
		tenant, ctx := dynamic.NewForConfigOrDie(config), t.Context()
		exposures := tenant.Resource(v1alpha1.Exposures).Namespace("default")

		eventually(t, func() error { _, err := exposures.List(ctx, metav1.ListOptions{}); return err })
		all, err := exposures.List(ctx, metav1.ListOptions{})
		cluster.Must(t, err)
		cluster.Must(t, expect("Exposures", len(all.Items), 1))
		exposure := &all.Items[0]

		refusals := map[string]error{"delete": exposures.Delete(ctx, exposure.GetName(), metav1.DeleteOptions{})}
		_, refusals["create"] = exposures.Create(ctx, exposure, metav1.CreateOptions{})
		_, refusals["update"] = exposures.Update(ctx, exposure, metav1.UpdateOptions{})
		_, refusals["patch"] = exposures.Patch(ctx, exposure.GetName(), types.MergePatchType, []byte("{}"), metav1.PatchOptions{})
		_, refusals["list every namespace's"] = tenant.Resource(v1alpha1.Exposures).List(ctx, metav1.ListOptions{})
		for action, err := range refusals {
			if !apierrors.IsForbidden(err) {
				t.Errorf("%s Exposures as %s: got %v, want Forbidden", action, role, err)
			}
		}
	}
}
