package binder

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/quota"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// hostnameClaims is one hostname, its current VIPService, and the claims on it.
type hostnameClaims struct {
	hostname string
	// current is an empty, unbound VIPService if there is none.
	current  *v1alpha1.VIPService
	claims   []*claim
	closures []*claim
}

// bindHostnames adds a VIPService for each hostname that needs one.
func (p *planner) bindHostnames(claims []*claim, closures map[string][]*claim) {
	for _, entry := range groupByHostname(claims, withEarlier(p.observed.VIPServices, p.remade)) {
		// Nothing can change a terminating child. Its claims wait for it to go.
		if entry.current.DeletionTimestamp != nil {
			p.extendReservation(entry.hostname, entry.current.Spec.Holder)
			continue
		}
		entry.closures = closures[entry.hostname]
		if service := p.bindHostname(entry); service != nil {
			p.response.Children = append(p.response.Children, service)
		}
	}
}

// groupByHostname orders hostnames by their oldest claim, so that it is the newest
// that does not fit. Those that nobody claims come last.
func groupByHostname(claims []*claim, observed webhook.Set[v1alpha1.VIPService]) []*hostnameClaims {
	entries := make([]*hostnameClaims, 0, len(claims))
	byName := make(map[string]*hostnameClaims, len(claims))
	entryFor := func(hostname string) *hostnameClaims {
		if byName[hostname] == nil {
			current := observed[hostname]
			if current == nil {
				current = &v1alpha1.VIPService{Spec: v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseUnbound}}
			}
			byName[hostname] = &hostnameClaims{hostname: hostname, current: current}
			entries = append(entries, byName[hostname])
		}
		return byName[hostname]
	}

	for _, c := range claims {
		if c.Offer != nil {
			entry := entryFor(c.Offer.Hostname)
			entry.claims = append(entry.claims, c)
		}
	}
	for _, hostname := range slices.Sorted(maps.Keys(observed)) {
		entryFor(hostname)
	}
	return entries
}

// bindHostname returns the VIPService that a hostname should have, or nil for none.
func (p *planner) bindHostname(entry *hostnameClaims) *v1alpha1.VIPService {
	var report v1alpha1.Report
	var refused refusals
	for _, c := range entry.claims {
		p.stayPut(&entry.current.Spec, c)
	}
	moving := slices.ContainsFunc(entry.claims, func(c *claim) bool { return p.movesAway(&entry.current.Spec, c) })
	eligible := slices.DeleteFunc(entry.claims, func(c *claim) bool {
		problem := p.refuse(entry.current, c)
		if problem != nil {
			refused.add(c, problem)
		}
		return problem != nil
	})

	spec := entry.current.Spec
	var merged merger
	switch holder := p.chooseHolder(entry.current, eligible); {
	case holder != nil:
		merged = merge(&spec, holder, eligible, entry.closures)
		spec, report.Problem = p.boundSpec(&spec, merged)
		if !spec.Offer.APIServer {
			report.Unmatched = p.rules.For(spec.Holder.Namespace).Unmatched
		}
	case spec.Phase != v1alpha1.PhaseUnbound:
		var keep bool
		if spec, keep = p.drain(entry.current); !keep {
			return nil
		}
		if moving {
			spec.KeepSeconds = 0
		}
	case len(refused.bySource) == 0:
		return nil
	}

	for _, c := range eligible {
		if merged.holder == nil || !spec.IsFor(c.source.UID) {
			refused.add(c, cmp.Or(merged.refused[c], hostnameTaken(entry.hostname, &spec)))
		}
	}
	report.Refused = refused.bySource
	spec.Inherited = entry.current.Spec.Inherited || p.owner.restored(entry.current) && entry.current.Spec.FQDN != ""
	if spec.Phase == v1alpha1.PhaseBound {
		p.describe(&report, &spec, entry.current)
		report.CertificateLimit = p.limited[quota.OfName(entry.current)]
		report.GroupTags = p.tagsToApprove(entry.current, &spec)
	}
	return p.vipService(entry.hostname, spec, report)
}

// refuse says why a claim may not have its hostname, whoever else claims that, or returns nil.
func (p *planner) refuse(current *v1alpha1.VIPService, c *claim) *v1alpha1.Problem {
	problem := cmp.Or(c.waits, p.checkPolicies(c, c.ProxyGroup), p.checkTailnet(&current.Spec, c), p.checkDevices(current, c))
	if problem == nil && current.Spec.Phase == v1alpha1.PhaseUnbound {
		return p.checkReserved(c)
	}
	return problem
}

// chooseHolder leaves a name with its holder, or with an object that replaces it
// under a new UID, or with an Ingress that has a part in it. Otherwise it picks the oldest claim. Until a name has been
// released, only its last holder's namespace may have it, because the address and
// the certificate come with it.
func (p *planner) chooseHolder(current *v1alpha1.VIPService, claims []*claim) *claim {
	last := p.holderOf(current, current.Spec.Holder)
	var replacement, partner, oldest *claim
	for _, c := range claims {
		switch {
		case c.source.UID == last.UID:
			return c
		case sameObject(last, c.source):
			replacement = c
		case hasPart(&current.Spec, c.source) && sameNamespace(last, c.source):
			partner = cmp.Or(partner, c)
		case current.Spec.Phase == v1alpha1.PhaseUnbound || (sameNamespace(last, c.source) && !p.awaitsHolder(current)):
			oldest = cmp.Or(oldest, c)
		}
	}
	return cmp.Or(replacement, partner, oldest)
}

func (p *planner) vipService(hostname string, spec v1alpha1.VIPServiceSpec, report v1alpha1.Report) *v1alpha1.VIPService {
	service := &v1alpha1.VIPService{TypeMeta: vipServiceType, ObjectMeta: p.owner.childMeta(hostname), Spec: spec}
	service.Annotations = report.Annotations()
	// Metacontroller would add this itself, at the cost of a read and a write.
	service.Finalizers = []string{names.VIPServiceFinalizer}

	if spec.Tailnet != "" {
		service.Labels[names.LabelTailnet] = names.LabelValue(spec.Tailnet)
	}
	labelFor := func(source types.UID) { service.Labels[names.SourceLabel(source)] = "" }
	for source := range report.Refused {
		labelFor(source)
	}
	for _, part := range spec.Parts {
		labelFor(part.Source.UID)
	}
	if spec.InUse() || spec.KeepSeconds > 0 {
		labelFor(spec.Holder.UID)
	}
	if !spec.InUse() {
		return service
	}
	if spec.Direct() {
		service.Labels[names.LabelDirect] = ""
	}
	for _, name := range spec.Groups() {
		if g, _ := p.groups.forOffer(name, &spec.Offer); g != nil && g.Spec.Tailnet == spec.Tailnet && spec.FQDN != "" {
			service.Labels[names.GroupLabel(name)] = ""
		}
	}
	return service
}

var vipServiceType = webhook.TypeMeta(v1alpha1.GroupVersion, "VIPService")
