package apiserver

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Collector is the garbage collector, and the controller that empties a deleted Namespace.
type Collector struct {
	server  *Server
	changes []Change
}

// NewCollector returns a collector for the server's later changes.
func NewCollector(server *Server) *Collector {
	collector := &Collector{server: server}
	server.Watch(func(change Change) {
		if change.New == nil || change.New.Terminating() || !change.keepsTerms() {
			collector.changes = append(collector.changes, change)
		}
	})
	return collector
}

// Step acts on the changes so far. What its own writes bring about waits for the next step.
func (c *Collector) Step() {
	changes := c.changes
	c.changes = nil
	for _, change := range changes {
		object := change.Latest()
		c.visit(object.Key())
		if change.New == nil {
			for _, dependent := range c.dependents(object) {
				c.visit(dependent.Key())
			}
			c.visit(Namespaces.Key("", object.Namespace))
		}
		if change.Old != nil {
			c.visitOwners(change.Old)
		}
	}
}

func (c *Collector) visitOwners(object *Object) {
	for _, reference := range object.OwnerReferences {
		if owner, _ := c.owner(object, reference); owner != nil && owner.Terminating() {
			c.visit(owner.Key())
		}
	}
}

// visit writes only to objects that it has just read, so no write can fail.
func (c *Collector) visit(key Key) {
	switch object := c.server.Get(key); {
	case object == nil:
	case !object.Terminating():
		c.collectIfUnowned(object)
	case object.HasFinalizer(metav1.FinalizerOrphanDependents):
		c.orphanDependents(object)
	case object.HasFinalizer(metav1.FinalizerDeleteDependents):
		c.deleteDependents(object)
	case object.Resource == Namespaces:
		c.empty(object)
	}
}

func (c *Collector) collectIfUnowned(object *Object) {
	policy := metav1.DeletePropagationBackground
	var living []metav1.OwnerReference
	for _, reference := range object.OwnerReferences {
		switch owner, known := c.owner(object, reference); {
		case known && owner == nil:
		case known && owner.Terminating() && owner.HasFinalizer(metav1.FinalizerDeleteDependents):
			if len(c.dependents(object)) > 0 {
				policy = metav1.DeletePropagationForeground
			}
		default:
			living = append(living, reference)
		}
	}
	switch len(living) {
	case len(object.OwnerReferences):
	case 0:
		_ = c.server.Delete(object.Key(), metav1.DeleteOptions{PropagationPolicy: &policy})
	default:
		draft := object.Draft()
		draft.OwnerReferences = living
		c.server.replace(object, draft)
	}
}

func (c *Collector) orphanDependents(owner *Object) {
	for _, dependent := range c.dependents(owner) {
		draft := dependent.Draft()
		draft.OwnerReferences = slices.DeleteFunc(draft.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == owner.UID })
		c.server.replace(dependent, draft)
	}
	c.release(owner.Key(), metav1.FinalizerOrphanDependents)
}

func (c *Collector) deleteDependents(owner *Object) {
	for _, dependent := range c.dependents(owner) {
		if !dependent.Terminating() {
			c.collectIfUnowned(dependent)
		}
	}
	blocks := func(reference metav1.OwnerReference) bool {
		return reference.UID == owner.UID && reference.BlockOwnerDeletion != nil && *reference.BlockOwnerDeletion
	}
	blocking := func(dependent *Object) bool { return slices.ContainsFunc(dependent.OwnerReferences, blocks) }
	if !slices.ContainsFunc(c.dependents(owner), blocking) {
		c.release(owner.Key(), metav1.FinalizerDeleteDependents)
	}
}

func (c *Collector) empty(namespace *Object) {
	occupied := false
	for _, resource := range c.server.resources {
		for _, object := range c.server.Find(resource.Any()) {
			if object.Namespace == namespace.Name {
				occupied = true
				_ = c.server.Delete(object.Key(), metav1.DeleteOptions{})
			}
		}
	}
	if !occupied {
		c.release(namespace.Key(), emptyingFinalizer)
	}
}

func (c *Collector) release(key Key, finalizer string) {
	if object := c.server.Get(key); object != nil {
		c.server.replace(object, object.Without(finalizer))
	}
}

// owner returns nil for an owner that is gone. If the server lacks the owner's kind, known is false.
func (c *Collector) owner(dependent *Object, reference metav1.OwnerReference) (owner *Object, known bool) {
	resource := c.server.ResourceOf(reference.APIVersion, reference.Kind)
	if resource == nil || resource.Namespaced && !dependent.Resource.Namespaced {
		return nil, false
	}
	if owner := c.server.Get(resource.Key(dependent.Namespace, reference.Name)); owner != nil && owner.UID == reference.UID {
		return owner, true
	}
	return nil, true
}

func (c *Collector) dependents(owner *Object) (dependents []*Object) {
	for _, resource := range c.server.resources {
		dependents = append(dependents, c.server.Find(resource.OwnedBy(owner.UID))...)
	}
	return dependents
}
