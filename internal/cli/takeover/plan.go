package takeover

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

// stage is a set of steps that must all be over before the next stage starts.
type stage struct {
	title string
	steps []step
	// settle is how long to pause after a step was taken.
	settle time.Duration
}

// step is a change, or a wait, or a change that has to wait.
type step struct {
	description string
	// blocker says why the step can't be taken now.
	blocker string
	change  change
}

// plan returns the stages that have steps left.
func plan(s *survey, options Options) []stage {
	moves := s.repointEgress(options.Drop)
	podless := kinds.Where(func(kind *kinds.Kind) bool { return !kind.RunsPods && kind != kinds.Tailnet })
	return slices.DeleteFunc([]stage{
		{title: "Keep what must outlive the stock chart", steps: s.keepShared()},
		{title: "Let new egress Pods become ready", steps: s.openGates()},
		{title: "Carry over the operator ID", steps: s.carryOperatorID()},
		{title: "Hand over the Tailnets", steps: s.handOver(kinds.Tailnet)},
		{title: "Label the stock objects for adoption", steps: slices.Concat(s.labelChildren(options.FieldManager), s.offerCertificates())},
		{title: "Start the groups, with their configs frozen", steps: s.freezeGroups()},
		{title: "Claim every name that is served", steps: slices.Concat(s.awaitNames(options.Drop), s.carryEgressPorts(options.Drop), s.awaitGrants())},
		{title: "Let the groups rebuild their configs", steps: s.releaseGroups()},
		{title: "Hand over the other proxies", steps: slices.Concat(s.adoptStandalones(options.FieldManager), s.handOver(plainKinds()...))},
		{title: "Point egress Services and DNS at the new addresses", steps: slices.Concat(moves, s.handOverDNS(moves)), settle: options.DNSDelay},
		// These come late, so that an object deleted meanwhile still has its name
		// released by one operator or the other.
		{title: "Clear the stock finalizers", steps: append(s.handOver(podless...), s.releaseAccounts()...)},
		{title: "Remove what is no longer used", steps: slices.Concat(s.removeCertificateRoles(), s.removeEgressServices(), s.withdrawCertificates(), s.removePolicies())},
		{title: "Wait until no proxy needs the stock operator or its chart", steps: append(s.awaitOwnAccounts(), s.awaitUngated()...)},
	}, func(stage stage) bool { return len(stage.steps) == 0 })
}

// carryOperatorID comes first, so that no name is claimed under another ID.
func (s *survey) carryOperatorID() []step {
	switch {
	case len(s.groups) == 0:
		return nil
	case s.binder.Spec.OperatorID != s.operatorID:
		return []step{{
			description: "set the Binder's operator ID to " + s.operatorID,
			change:      patchSpec(v1alpha1.Binders, s.binder, v1alpha1.BinderSpec{OperatorID: s.operatorID}),
		}}
	case s.binder.Status.OperatorID != s.operatorID:
		return []step{{
			description: "wait for the binder to use that ID",
			blocker: fmt.Sprintf("the Binder reports operator ID %q, not %q: if that lasts, start the syncer without --operator-id, or run syncer doctor",
				s.binder.Status.OperatorID, s.operatorID),
		}}
	default:
		return nil
	}
}

func (s *survey) freezeGroups() []step {
	var steps []step
	for _, group := range s.groups {
		if !frozen(group) {
			steps = append(steps, step{
				description: fmt.Sprintf("annotate ProxyGroup %s with %s", group.Name, names.AnnotationTakingOver),
				change:      patchMetadata(proxyGroups, group, metadata{Annotations: map[string]*string{names.AnnotationTakingOver: new("true")}}),
			})
		}
	}
	return steps
}

// releaseGroups removes annotation and finalizer in one write: with only the
// finalizer, the hooks would take the group for the stock operator's again.
func (s *survey) releaseGroups() []step {
	var steps []step
	for _, group := range s.groups {
		steps = append(steps, step{
			description: "remove that annotation and the stock finalizers from ProxyGroup " + group.Name,
			change: patchMetadata(proxyGroups, group, metadata{
				Annotations: map[string]*string{names.AnnotationTakingOver: nil},
				Finalizers:  withoutStockFinalizers(group.Finalizers),
			}),
		})
	}
	return steps
}

func clearFinalizers(held stockoperator.Held) step {
	return step{
		description: fmt.Sprintf("remove %s from %s", strings.Join(held.Stock, " and "), held),
		change:      patchMetadata(held.Kind.StockResource(), held, metadata{Finalizers: &held.Others}),
	}
}

// releaseAccounts leaves the Secret of the shared ACME accounts where it is, for the groups to go on using.
func (s *survey) releaseAccounts() []step {
	secret := s.secrets[names.ACMEAccounts]
	if secret == nil || !slices.Contains(secret.Finalizers, names.StockAccountsFinalizer) {
		return nil
	}
	return []step{{
		description: fmt.Sprintf("remove %s from %s", names.StockAccountsFinalizer, kube.Describe("Secret", secret)),
		change:      patchMetadata(kube.Secrets, secret, metadata{Finalizers: withoutStockFinalizers(secret.Finalizers)}),
	}}
}

func withoutStockFinalizers(finalizers []string) *[]string {
	return new(slices.DeleteFunc(slices.Clone(finalizers), stockoperator.IsFinalizer))
}
