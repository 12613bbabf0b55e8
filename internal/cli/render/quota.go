package render

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/quota"
)

// countCertificates gives one warning for each of Let's Encrypt's limits that the input would pass if all of it were new.
// It takes the place of the hooks' warnings, which go by what the simulated authority has issued.
func (c *cluster) countCertificates(services []*v1alpha1.VIPService) error {
	c.problems = slices.DeleteFunc(c.problems, func(problem Problem) bool {
		return problem.Reason == reasons.CertificateLimit || problem.Reason == reasons.AccountLimit
	})
	proxies, err := all[v1alpha1.DedicatedProxy](c, kinds.DedicatedProxy.Name)
	now := c.Clock().Now()
	var orders []quota.Order
	holders := map[string]v1alpha1.Source{}
	for _, service := range services {
		if service.Status.Certificate != nil {
			orders, holders[service.Spec.FQDN] = append(orders, quota.Order{FQDN: service.Spec.FQDN, At: now}), service.Spec.Holder
		}
	}
	for _, proxy := range proxies {
		if fqdn := proxy.Status.FQDN; proxy.Status.Certificate != nil {
			orders, holders[fqdn] = append(orders, quota.Order{FQDN: fqdn, At: now, OwnAccount: true}), proxy.Spec.Holder
		}
	}

	for _, usage := range quota.Count(nil, orders, now) {
		late := slices.SortedFunc(maps.Keys(usage.Late), func(a, b quota.Order) int { return usage.Late[a].Compare(usage.Late[b]) })
		if len(late) == 0 {
			continue
		}
		holder, longest := holders[late[0].FQDN], usage.Late[late[len(late)-1]].Sub(now)
		c.noteReason(c.resource(holder.Kind).Key(holder.Namespace, holder.Name), usage.Problem.Reason, fmt.Sprintf(
			"the input needs %d %s %s, and Let's Encrypt allows %d at once. If none exists yet, %d will wait, the last for up to %d hours. %s",
			usage.Waiting, usage.What, usage.Key, usage.Count, len(late), (longest+time.Hour-1)/time.Hour, usage.Advice))
	}
	return err
}
