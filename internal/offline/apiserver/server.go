// Package apiserver is a Kubernetes API server and its garbage collector, in
// memory. It keeps the rules that tailsyncer's hooks can notice, and no others.
//
// Nothing here is safe for concurrent use: one thread is what makes a run repeatable.
package apiserver

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Server holds the objects of one cluster.
type Server struct {
	name      string
	now       func() time.Time
	resources []*Resource
	objects   *Index
	revision  int
	// lives counts the objects that have had each key.
	lives     map[Key]int
	addresses allocator
	watchers  []func(Change)
	denied    map[*Resource]bool
	mutate    func(draft *Object)
}

// New returns an empty server. Servers of different names give out different UIDs.
func New(name string, now func() time.Time, custom []*Resource) *Server {
	return &Server{
		name: name, now: now, resources: slices.Concat(builtIns, custom),
		objects: NewIndex(), lives: map[Key]int{}, addresses: allocator{holders: map[string]Key{}},
	}
}

// Get returns an object, or nil.
func (s *Server) Get(key Key) *Object { return s.objects.Get(key) }

// Find returns the objects that have a term, by namespace and name.
func (s *Server) Find(term Term) []*Object { return s.objects.Find(term) }

// Revision counts the writes that changed something.
func (s *Server) Revision() int { return s.revision }

// Watch has every later change passed to a function, which must not write.
func (s *Server) Watch(watcher func(Change)) { s.watchers = append(s.watchers, watcher) }

// Create stores a draft as a new object.
func (s *Server) Create(draft *Object) (*Object, error) { return s.create(&write{draft: draft}) }

func (s *Server) create(w *write) (*Object, error) {
	draft, resource := w.draft, w.draft.Resource
	if draft.Name == "" && draft.GenerateName != "" {
		draft.Name = fmt.Sprintf("%s%05d", draft.GenerateName, s.revision)
	}
	draft.Namespace = resource.Key(draft.Namespace, "").Namespace
	if err := s.checkNamespace(draft); err != nil {
		return nil, err
	}
	if s.Get(draft.Key()) != nil {
		return nil, apierrors.NewAlreadyExists(resource.GroupResource(), draft.Name)
	}

	keepSystemFields(draft, &Object{ObjectMeta: metav1.ObjectMeta{UID: s.newUID(draft.Key()), CreationTimestamp: s.timestamp()}})
	if resource.hasGeneration {
		draft.Generation = 1
	}
	if resource.HasStatus && resource.Kind != "Node" {
		delete(draft.Body, "status")
	}
	if err := s.admit(w, resource.admit); err != nil {
		return nil, err
	}
	s.lives[draft.Key()]++
	return s.commit(Change{New: draft}), nil
}

// Update replaces all of an object but a status that is a subresource.
func (s *Server) Update(draft *Object) (*Object, error) { return s.update(&write{draft: draft}) }

func (s *Server) update(w *write) (*Object, error) {
	draft := w.draft
	old, err := s.current(draft)
	if err != nil {
		return nil, err
	}
	w.old = old
	keepSystemFields(draft, old)
	if draft.applied == nil {
		draft.applied = old.applied
	}
	if draft.Resource.HasStatus {
		copyStatus(draft, old)
	}
	if err := s.admit(w, draft.Resource.admit); err != nil {
		return nil, err
	}
	if draft.Resource.hasGeneration && !sameSpec(draft, old) {
		draft.Generation++
	}
	return s.replace(old, draft), nil
}

// UpdateStatus replaces an object's status with the draft's.
func (s *Server) UpdateStatus(draft *Object) (*Object, error) {
	old, err := s.current(draft)
	if err != nil {
		return nil, err
	}
	if !draft.Resource.HasStatus {
		return nil, apierrors.NewNotFound(draft.Resource.GroupResource(), draft.Name+"/status")
	}
	next := old.Draft()
	copyStatus(next, draft)
	if err := s.admit(&write{draft: next, old: old}, draft.Resource.admitStatus); err != nil {
		return nil, err
	}
	return s.replace(old, next), nil
}

// current returns the object that a draft is to replace.
func (s *Server) current(draft *Object) (*Object, error) {
	draft.Namespace = draft.Resource.Key(draft.Namespace, "").Namespace
	old := s.Get(draft.Key())
	switch {
	case old == nil:
		return nil, notFound(draft.Key())
	case draft.UID != "" && draft.UID != old.UID, draft.ResourceVersion != "" && draft.ResourceVersion != old.ResourceVersion:
		return nil, conflict(draft.Key())
	default:
		return old, nil
	}
}

// replace stores the next version of an object, if it differs and is to stay.
func (s *Server) replace(old, next *Object) *Object {
	switch {
	case next.Terminating() && len(next.Finalizers) == 0 && *next.DeletionGracePeriodSeconds == 0:
		s.commit(Change{Old: old})
		return next
	case sameMetadata(old, next) && Equal(old.Body, next.Body):
		old.applied = next.applied
		return old
	default:
		return s.commit(Change{Old: old, New: next})
	}
}

func (s *Server) commit(change Change) *Object {
	s.revision++
	if change.New != nil {
		change.New.ResourceVersion = strconv.Itoa(s.revision)
	}
	s.objects.Record(change)
	s.addresses.record(change)
	for _, watcher := range s.watchers {
		watcher(change)
	}
	return change.New
}

func (s *Server) checkNamespace(draft *Object) error {
	if !draft.Resource.Namespaced {
		return nil
	}
	key := Namespaces.Key("", draft.Namespace)
	switch namespace := s.Get(key); {
	case namespace == nil:
		return notFound(key)
	case namespace.Terminating():
		return apierrors.NewForbidden(draft.Resource.GroupResource(), draft.Name, errors.New("its namespace is being deleted"))
	default:
		return nil
	}
}

// newUID does not depend on other objects, so that adding one to a run changes no name made from a UID.
func (s *Server) newUID(key Key) types.UID {
	sum := sha256.Sum256(fmt.Append(nil, s.name, "/", key, "/", s.lives[key]))
	return types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]))
}

func (s *Server) timestamp() metav1.Time { return metav1.NewTime(s.now().Truncate(time.Second)) }

func keepSystemFields(draft, old *Object) {
	draft.UID, draft.ResourceVersion, draft.Generation = old.UID, old.ResourceVersion, old.Generation
	draft.CreationTimestamp, draft.DeletionTimestamp = old.CreationTimestamp, old.DeletionTimestamp
	draft.DeletionGracePeriodSeconds, draft.ManagedFields = old.DeletionGracePeriodSeconds, nil
}

func copyStatus(to, from *Object) {
	if status := from.Body["status"]; status != nil {
		to.Body["status"] = status
	} else {
		delete(to.Body, "status")
	}
}

func sameSpec(draft, old *Object) bool {
	spec := draft.Body
	if draft.Resource.HasStatus {
		compared := &Object{Body: maps.Clone(draft.Body)}
		copyStatus(compared, old)
		spec = compared.Body
	}
	return Equal(spec, old.Body)
}

func sameMetadata(a, b *Object) bool {
	return maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) &&
		slices.Equal(a.Finalizers, b.Finalizers) && a.DeletionTimestamp.Equal(b.DeletionTimestamp) &&
		reflect.DeepEqual(a.DeletionGracePeriodSeconds, b.DeletionGracePeriodSeconds) &&
		slices.EqualFunc(a.OwnerReferences, b.OwnerReferences, sameOwner)
}

func sameOwner(a, b metav1.OwnerReference) bool { return reflect.DeepEqual(a, b) }

func notFound(key Key) error { return apierrors.NewNotFound(key.Resource.GroupResource(), key.Name) }

func conflict(key Key) error {
	return apierrors.NewConflict(key.Resource.GroupResource(), key.Name, errors.New("the object has changed since it was read"))
}
