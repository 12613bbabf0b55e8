package takeover

import (
	"fmt"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

// standalone is the stock operator's proxy for an Ingress or a Service that names no group.
type standalone struct {
	source   stockoperator.Held
	children []managedObject
	// record is to own the children. It is nil until the binder has made it.
	record *v1alpha1.DedicatedProxy
}

func (s *survey) standalones() []standalone {
	var found []standalone
	for _, held := range s.held {
		if children := s.children[keyOf(held.Kind, held)]; held.Standalone() && len(children) > 0 {
			found = append(found, standalone{held, children, s.dedicated[names.DedicatedProxy(held.Kind.Name, held.Namespace, held.Name)]})
		}
	}
	return found
}

const needsDedicated = "it names no ProxyGroup, and tailsyncer does not run with --ungrouped=dedicated"

func (s *survey) standaloneObstacle(held stockoperator.Held, drop []string) string {
	switch {
	case dropped(drop, held.Namespace+"/"+held.Name):
		return "--drop names it"
	case s.ignoresUngrouped():
		return needsDedicated
	default:
		return ""
	}
}

// ignoresUngrouped is false until the binder has said how the syncer runs.
func (s *survey) ignoresUngrouped() bool {
	return s.installed && s.binder.Status.OperatorID != "" && s.binder.Status.Ungrouped == ""
}

// awaitGrants keeps a proxy from going to a record that would stop it.
func (s *survey) awaitGrants() []step {
	var steps []step
	for _, proxy := range s.standalones() {
		why := "has no DedicatedProxy"
		switch record := proxy.record; {
		case record == nil && proxy.source.Annotations[names.AnnotationStatus] != "":
			why = fmt.Sprintf("says %q", proxy.source.Annotations[names.AnnotationStatus])
		case record == nil:
		case record.Spec.Runs():
			continue
		case record.Spec.Problem != nil:
			why = "is refused: " + record.Spec.Problem.Reason + ": " + record.Spec.Problem.Message
		default:
			why = "has no claim"
		}
		steps = append(steps, step{
			description: fmt.Sprintf("wait for %s to be granted a DedicatedProxy", proxy.source),
			blocker:     fmt.Sprintf("%s %s (see syncer status -A; --drop %s/%s leaves it as it is)", proxy.source, why, proxy.source.Namespace, proxy.source.Name),
		})
	}
	return steps
}

// adoptStandalones hands the proxies over: their controller acts once all is labelled.
func (s *survey) adoptStandalones(fieldManager string) []step {
	var steps []step
	for _, proxy := range s.standalones() {
		record := proxy.record
		if record == nil { // Only a dry run gets this far without one.
			record = &v1alpha1.DedicatedProxy{}
			record.Name, record.UID = names.DedicatedProxy(proxy.source.Kind.Name, proxy.source.Namespace, proxy.source.Name), "unknown"
		}
		steps = append(steps, adoptAll(owner{kinds.DedicatedProxy, record}, proxy.children, fieldManager)...)
	}
	return steps
}

// recordsAtRisk returns the DNS names that would end with the stock DNSConfig, since
// they lead to proxies that stay the stock operator's.
func (s *survey) recordsAtRisk() (records []string) {
	if !slices.ContainsFunc(s.held, func(held stockoperator.Held) bool { return held.Kind == kinds.DNSConfig }) {
		return nil
	}
	for _, left := range s.left {
		for _, child := range s.children[left.parentKey] {
			if name := child.GetAnnotations()["tailscale.com/magic-dnsname"]; name != "" && left.why == needsDedicated {
				records = append(records, fmt.Sprintf("%s (%s)", name, left.parentKey))
			}
		}
	}
	return records
}
