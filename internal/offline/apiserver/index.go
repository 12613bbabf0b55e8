package apiserver

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// Term is something that an object can be looked up by.
type Term struct {
	resource   *Resource
	sort       byte
	key, value string
}

// Any is a term of every object of the resource.
func (r *Resource) Any() Term { return Term{resource: r} }

// Named is the term of the objects that have a name, in whatever namespace.
func (r *Resource) Named(name string) Term { return Term{r, 'n', name, ""} }

// WithLabelKey is the term of the objects that have a label.
func (r *Resource) WithLabelKey(key string) Term { return Term{r, 'k', key, ""} }

// WithLabel is the term of the objects whose label has a value.
func (r *Resource) WithLabel(key, value string) Term { return Term{r, 'l', key, value} }

// OwnedBy is the term of an owner's dependents.
func (r *Resource) OwnedBy(owner types.UID) Term { return Term{r, 'o', string(owner), ""} }

// Terms returns every term that finds the object.
func (o *Object) Terms() []Term {
	terms := make([]Term, 0, 2+2*len(o.Labels)+len(o.OwnerReferences))
	terms = append(terms, o.Resource.Any(), o.Resource.Named(o.Name))
	for key, value := range o.Labels {
		terms = append(terms, o.Resource.WithLabelKey(key), o.Resource.WithLabel(key, value))
	}
	for _, owner := range o.OwnerReferences {
		terms = append(terms, o.Resource.OwnedBy(owner.UID))
	}
	return terms
}

// Change is one write. Old is nil for a creation, and New for a removal.
type Change struct{ Old, New *Object }

// Latest returns the last version that the object had.
func (c Change) Latest() *Object {
	if c.New != nil {
		return c.New
	}
	return c.Old
}

// keepsTerms reports whether the object has the same labels and owners as before, as it has after most writes.
func (c Change) keepsTerms() bool {
	return c.Old != nil && c.New != nil && maps.Equal(c.Old.Labels, c.New.Labels) &&
		slices.EqualFunc(c.Old.OwnerReferences, c.New.OwnerReferences, sameOwner)
}

// Index is a set of objects that can be searched without reading them all.
type Index struct {
	slots map[Key]*slot
	terms map[Term][]*slot
}

// slot holds the current version of an object.
type slot struct{ *Object }

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{slots: map[Key]*slot{}, terms: map[Term][]*slot{}}
}

// Get returns an object, or nil.
func (x *Index) Get(key Key) *Object {
	if found := x.slots[key]; found != nil {
		return found.Object
	}
	return nil
}

// Find returns the objects that have a term, by namespace and name.
func (x *Index) Find(term Term) []*Object {
	slots := x.terms[term]
	objects := make([]*Object, len(slots))
	for i, found := range slots {
		objects[i] = found.Object
	}
	slices.SortFunc(objects, byPath)
	return objects
}

// Record brings the index up to date with a change.
func (x *Index) Record(change Change) {
	key := change.Latest().Key()
	if change.keepsTerms() {
		x.slots[key].Object = change.New
		return
	}
	if old := x.slots[key]; old != nil {
		delete(x.slots, key)
		for _, term := range old.Terms() {
			x.terms[term] = slices.DeleteFunc(x.terms[term], func(other *slot) bool { return other == old })
		}
	}
	if change.New != nil {
		added := &slot{change.New}
		x.slots[key] = added
		for _, term := range added.Terms() {
			x.terms[term] = append(x.terms[term], added)
		}
	}
}
