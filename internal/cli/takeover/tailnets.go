package takeover

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// readTailnets finds the Tailnets' credentials, and warns of those that are tied to
// the stock operator's ServiceAccount.
func (s *survey) readTailnets(ctx context.Context, client dynamic.Interface, options Options) error {
	tailnets, err := kube.ListUnstructured(ctx, client, kinds.Tailnet.StockResource(), "", "")
	for _, tailnet := range tailnets {
		name, _, _ := unstructured.NestedString(tailnet.Object, "spec", "credentials", "secretName")
		if name == "" {
			continue
		}
		secret, err := kube.Get[corev1.Secret](ctx, client, kube.Secrets, options.Namespace, name)
		if err != nil {
			return err
		}
		s.tailnetSecrets = append(s.tailnetSecrets, name)
		if secret != nil && len(secret.Data["audience"]) > 0 && slices.Contains(tailnet.GetFinalizers(), names.StockFinalizer) {
			s.warnings = append(s.warnings, fmt.Sprintf(
				"Tailnet %s uses workload identity. Its federated identity must trust the syncer's ServiceAccount, and the syncer needs a token for its audience.", tailnet.GetName()))
		}
	}
	return err
}
