package metacontroller

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// deliver passes the backlog to the caches and their event handlers.
func (m *Metacontroller) deliver(ctx context.Context) {
	held := m.backlog[:0]
	for _, change := range m.backlog {
		resource := change.Latest().Resource
		if m.lagging[resource] {
			held = append(held, change)
			continue
		}
		if m.withholds != nil && m.withholds(change.Latest()) {
			m.withheld = append(m.withheld, change)
			continue
		}
		m.cache.Record(change)
		for _, c := range m.controllers {
			if c.parent == resource {
				m.onParent(ctx, c, change)
			}
			if c.methods[resource] != "" {
				m.onChild(c, change)
			}
		}
		m.onRelated(change)
	}
	m.backlog = held
}

func (m *Metacontroller) onParent(ctx context.Context, c *controller, change apiserver.Change) {
	p := m.parent(c, change.Latest().Key())
	if change.New == nil {
		m.setRules(p, nil)
		p.failure, p.last = nil, nil
		return
	}
	// The real one asks about every object of the kind, selected or not, at the
	// first related event. Asking at once gives the stalest answer that it could hold.
	_, _ = m.rules(ctx, p, change.New)
	if !c.Spec.Resources[0].IgnoreStatusChanges || !onlyStatus(change) {
		m.enqueueObject(c, change.New)
	}
}

func onlyStatus(change apiserver.Change) bool {
	before, after := change.Old, change.New
	return before != nil && before.Generation == after.Generation && !after.Terminating() &&
		maps.Equal(before.Labels, after.Labels) && maps.Equal(before.Annotations, after.Annotations)
}

// onChild looks at the latest version alone, so a parent does not hear that it lost a child to another.
func (m *Metacontroller) onChild(c *controller, change apiserver.Change) {
	object := change.Latest()
	if reference := object.Controller(); reference != nil {
		if owner := m.cache.Get(c.parent.Key(object.Namespace, reference.Name)); owner != nil && owner.UID == reference.UID {
			m.enqueueObject(c, owner)
		}
		return
	}
	if c.Kind == webhook.Decorator || change.New == nil || object.Terminating() {
		return
	}
	for _, candidate := range m.cache.Find(c.parent.Any()) {
		if selector, err := c.childSelector(candidate); err == nil && within(candidate, object) && selector.Matches(labels.Set(object.Labels)) {
			m.enqueueObject(c, candidate)
		}
	}
}

func (m *Metacontroller) onRelated(change apiserver.Change) {
	var woken []*parent
	for _, object := range []*apiserver.Object{change.Old, change.New} {
		if object == nil {
			continue
		}
		for _, term := range object.Terms() {
			for _, p := range m.interested[term] {
				if !p.wanted && p.related.match(object) {
					woken = append(woken, p)
				}
			}
		}
	}
	slices.SortFunc(woken, bySerial)
	for _, p := range woken {
		m.enqueueObject(p.controller, m.cache.Get(p.key))
	}
}

// within reports whether a parent can own an object, going by namespaces.
func within(parent, object *apiserver.Object) bool {
	return parent.Namespace == "" || parent.Namespace == object.Namespace
}
