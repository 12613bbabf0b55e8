package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/quota"
)

// checkCertificates warns of each of Let's Encrypt's limits of which four fifths are used.
func (e *examination) checkCertificates(ctx context.Context, found *notes) error {
	records, recordsErr := kube.List[corev1.ConfigMap](ctx, e.client, kube.ConfigMaps, e.syncer.Namespace, names.LabelBinder)
	services, servicesErr := kube.List[v1alpha1.VIPService](ctx, e.client, v1alpha1.VIPServices, "", "")
	proxies, proxiesErr := kube.List[v1alpha1.DedicatedProxy](ctx, e.client, v1alpha1.DedicatedProxies, "", "")
	if err := cmp.Or(recordsErr, servicesErr, proxiesErr); err != nil {
		return err
	}
	now := e.options.Now
	ledger := quota.Read(records, services, proxies, now)
	for _, usage := range quota.Count(ledger.Issued, ledger.Waiting, now) {
		switch late := slices.SortedFunc(maps.Values(usage.Late), time.Time.Compare); {
		case len(late) > 0:
			found.add(Warning, usage.Advice, "%s, so %d must wait, the last until about %s",
				usage, len(late), late[len(late)-1].UTC().Format(time.RFC3339))
		case 5*usage.Used(now) >= 4*usage.Count:
			found.add(Warning, usage.Advice, "%s, which leaves room for %d more now", usage, usage.Count-usage.Used(now))
		}
	}
	found.otherwise("no limit of Let's Encrypt is near, by the orders of this cluster")
	return nil
}
