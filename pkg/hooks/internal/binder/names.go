package binder

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// contest is one hostname, its VIPService as it stands, and the claims on it.
type contest struct {
	hostname string
	// current is an empty, unbound VIPService if there is none.
	current *v1alpha1.VIPService
	claims  []*claim
}

// bindNames adds a VIPService for each hostname that needs one.
func (r *round) bindNames(claims []*claim, restoring []v1alpha1.Restoration) {
	for _, contest := range gatherContests(claims, r.observed.VIPServices, restoring) {
		// Nothing can change a terminating child. Its claims wait for it to go.
		if contest.current.DeletionTimestamp != nil {
			continue
		}
		if service := r.settle(contest); service != nil {
			r.response.Children = append(r.response.Children, service)
		}
	}
}

// gatherContests orders hostnames by their oldest claim, so that it is the newest
// that finds no room. Those that nobody claims come last.
func gatherContests(claims []*claim, observed webhook.Set[v1alpha1.VIPService], restoring []v1alpha1.Restoration) []*contest {
	contests := make([]*contest, 0, len(claims))
	byName := make(map[string]*contest, len(claims))
	contestFor := func(hostname string) *contest {
		if byName[hostname] == nil {
			current := observed[hostname]
			if current == nil {
				current = &v1alpha1.VIPService{Spec: v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseUnbound}}
			}
			byName[hostname] = &contest{hostname: hostname, current: current}
			contests = append(contests, byName[hostname])
		}
		return byName[hostname]
	}

	for _, c := range claims {
		if c.Offer != nil {
			contest := contestFor(c.Offer.Hostname)
			contest.claims = append(contest.claims, c)
		}
	}
	for _, hostname := range slices.Sorted(maps.Keys(observed)) {
		contestFor(hostname)
	}
	for _, record := range restoring {
		if observed[record.Hostname] == nil {
			contestFor(record.Hostname).current = restored(record)
		}
	}
	return contests
}

// settle returns the VIPService that a hostname should have, or nil for none.
func (r *round) settle(contest *contest) *v1alpha1.VIPService {
	var report v1alpha1.Report
	var refused refusals
	eligible := slices.DeleteFunc(contest.claims, func(c *claim) bool {
		problem := r.rules.CheckOffer(c.by.Namespace, c.ProxyGroup, c.Offer)
		if problem != nil {
			refused.add(c, problem)
		}
		return problem != nil
	})

	spec := contest.current.Spec
	winner := chooseWinner(&spec, eligible)
	switch {
	case winner != nil:
		spec, report.Problem = r.grant(&spec, winner)
	case spec.Phase != v1alpha1.PhaseUnbound:
		var keep bool
		if spec, keep = r.withdraw(spec, len(refused.told) > 0); !keep {
			return nil
		}
	case len(refused.told) == 0:
		return nil
	}

	for _, c := range eligible {
		if c != winner {
			refused.add(c, taken(contest.hostname, &spec))
		}
	}
	report.Refused = refused.told
	if spec.Phase == v1alpha1.PhaseBound {
		r.describe(&report, &spec, contest.current.CertificateState())
	}
	return r.vipService(contest.hostname, spec, report)
}

// chooseWinner gives a name to its incumbent, else to the oldest claim. Until a
// name has been released, only its last holder's namespace may have it, because
// the address and the certificate come with it.
func chooseWinner(current *v1alpha1.VIPServiceSpec, claims []*claim) *claim {
	var oldest *claim
	for _, c := range claims {
		if c.by.UID == current.Holder.UID {
			return c
		}
		if current.Phase == v1alpha1.PhaseUnbound || c.by.Namespace == current.Holder.Namespace {
			oldest = cmp.Or(oldest, c)
		}
	}
	return oldest
}

func (r *round) vipService(hostname string, spec v1alpha1.VIPServiceSpec, report v1alpha1.Report) *v1alpha1.VIPService {
	service := &v1alpha1.VIPService{TypeMeta: vipServiceType, ObjectMeta: childMeta(hostname), Spec: spec}
	service.Annotations = report.Annotations()
	// Metacontroller would add this itself, at the cost of a read and a write.
	service.Finalizers = []string{names.VIPServiceFinalizer}

	listen := func(claimant types.UID) { service.Labels[names.SourceLabel(claimant)] = "" }
	for claimant := range report.Refused {
		listen(claimant)
	}
	if !spec.InUse() {
		return service
	}
	listen(spec.Holder.UID)
	for _, name := range spec.Groups() {
		if g, _ := r.groups.forOffer(name, &spec.Offer); g != nil && spec.FQDN != "" {
			service.Labels[names.GroupLabel(name)] = ""
		}
	}
	return service
}

var vipServiceType = webhook.TypeMeta(v1alpha1.GroupVersion, "VIPService")
