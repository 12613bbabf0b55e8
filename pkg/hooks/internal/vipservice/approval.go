package vipservice

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// daily is the pace at which hosts are read again if the tailnet's policy approved
// them all. It would approve a new replica too, so a drift check stays one call.
const daily = 24 * time.Hour

// hostsCheck is the latest read of a name's hosts.
type hostsCheck struct {
	at    time.Time
	group string
	// misses counts the reads in a row that showed no host.
	misses int
}

func isHosted(service *v1alpha1.VIPService, known v1alpha1.Registration) bool {
	return len(known.Addresses) > 0 && slices.Contains(service.Report().ServedBy, service.Spec.ProxyGroup)
}

// hostsDue returns when to read the hosts: before a name first reads Ready on a
// group, and then at a pace that follows what was found.
func (r *registrar) hostsDue(service *v1alpha1.VIPService, last check) time.Time {
	hosts := last.hosts
	if hosts.at.IsZero() && meta.IsStatusConditionTrue(service.Status.Conditions, v1alpha1.ConditionReady) {
		hosts = hostsCheck{at: r.checks.started, group: service.Spec.ProxyGroup}
	}
	if hosts.group != service.Spec.ProxyGroup {
		return time.Time{}
	}

	pace := daily
	switch approval := last.result.Approval; {
	case approval == v1alpha1.ApprovalPending, approval == v1alpha1.ApprovalPartial:
		pace = min(r.driftInterval, slowly)
	case approval == v1alpha1.ApprovalManual:
		pace = r.driftInterval
	case hosts.misses > 0:
		// The control server may not have heard from the proxies yet.
		pace = min(soon<<min(hosts.misses-1, 16), daily)
	}
	return nextTurn(service.Name, hosts.at, pace)
}

// readHosts changes the approval only if the API names some host.
func (r *registrar) readHosts(ctx context.Context, api tailnet.API, service *v1alpha1.VIPService, last check) check {
	hosts, err := api.ServiceHosts(ctx, names.TailscaleService(service.Name))
	if err != nil && !tailnet.IsHeldBack(err) {
		r.log.Warn().Err(err).Str("hostname", service.Name).Msg("cannot read whether the hosts are approved")
	}
	next := last
	next.hosts = hostsCheck{at: r.now(), group: service.Spec.ProxyGroup}
	if len(hosts) == 0 {
		next.hosts.misses = last.hosts.misses + 1
	} else {
		next.result.Approval = approvalOf(hosts)
	}
	return next
}

func approvalOf(hosts []tailnet.Host) v1alpha1.Approval {
	count := map[tailnet.Approval]int{}
	for _, host := range hosts {
		count[host.Approval]++
	}
	switch {
	case count[tailnet.NotApproved] == len(hosts):
		return v1alpha1.ApprovalPending
	case count[tailnet.NotApproved] > 0:
		return v1alpha1.ApprovalPartial
	case count[tailnet.ApprovedByHand] > 0:
		return v1alpha1.ApprovalManual
	default:
		return ""
	}
}
