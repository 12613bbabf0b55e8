package binder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/quota"
)

// orderGrace is how long a group's name waits for its certificate before a limit is blamed.
// Where the limits are higher, that shows by then, and no name of a bulk apply is written to twice.
const orderGrace = time.Minute

// countOrders returns the limit that holds each open order up, and the ConfigMap that records the issued ones.
func (p *planner) countOrders() (limited map[quota.Order]*v1alpha1.Problem, record []metav1.Object) {
	services, proxies := slices.Collect(maps.Values(p.observed.VIPServices)), slices.Collect(maps.Values(p.observed.DedicatedProxies))
	ledger := quota.Read(p.observed.ConfigMaps.Sorted(), services, proxies, p.now)
	limited = map[quota.Order]*v1alpha1.Problem{}
	for _, usage := range quota.Count(ledger.Issued, ledger.Waiting, p.now) {
		for order, turn := range usage.Late {
			if (order.OwnAccount || !p.waitUntil(order.At.Add(orderGrace))) && p.waitUntil(turn) {
				limited[order] = cmp.Or(limited[order], usage.Problem)
			}
		}
	}
	if len(ledger.Issued) > 0 {
		record = append(record, p.configMap(names.OrdersPrefix+p.owner.binderID, ledger.Data()))
	}
	return limited, record
}
