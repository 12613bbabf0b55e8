package apiserver

import (
	"maps"
	"slices"
)

// keyedLists are the lists that several managers write to, by the field that
// tells their items apart. Every other list belongs to one manager whole.
var keyedLists = map[string]string{"ownerReferences": "uid", "conditions": "type", "finalizers": ""}

// Apply is a forced server-side apply. Fields that others wrote stay, and those
// that the manager applied before and now leaves out go. The caller must no longer change the fields.
//
// It does not use apimachinery's managedfields, which has to see every write and so slows the scenarios
// and the model. docs/development.md has the figures.
func (s *Server) Apply(key Key, manager string, fields Fields) (*Object, error) {
	return s.apply(key, manager, fields, false)
}

func (s *Server) apply(key Key, manager string, fields Fields, strict bool) (*Object, error) {
	old := s.Get(key)
	draft, err := applied(key, old, manager, fields)
	if err != nil {
		return nil, err
	}
	if old == nil {
		return s.create(&write{draft: draft, strict: strict})
	}
	return s.update(&write{draft: draft, strict: strict})
}

// applied returns the draft that results from applying fields to an object, which may be nil.
func applied(key Key, old *Object, manager string, fields Fields) (*Object, error) {
	merged, history := fields, map[string]Fields{}
	if old != nil {
		merged = applyFields(old.Fields(), old.applied[manager], fields)
		maps.Copy(history, old.applied)
	}
	draft, err := draftOf(key, merged)
	if err != nil {
		return nil, err
	}
	history[manager] = fields
	draft.applied = history
	return draft, nil
}

func applyFields(live, previous, desired Fields) Fields {
	merged := make(Fields, len(live))
	maps.Copy(merged, live)
	set := func(name string) {
		if value := applyValue(name, live[name], previous[name], desired[name]); value != nil {
			merged[name] = value
		} else {
			delete(merged, name)
		}
	}
	for name := range previous {
		if _, kept := desired[name]; !kept {
			set(name)
		}
	}
	for name := range desired {
		set(name)
	}
	return merged
}

func applyValue(name string, live, previous, desired any) any {
	switch live := live.(type) {
	case Fields:
		previous, _ := previous.(Fields)
		wanted, isObject := desired.(Fields)
		if merged := applyFields(live, previous, wanted); isObject || desired == nil && len(merged) > 0 {
			return merged
		}
	case []any:
		if key, keyed := keyedLists[name]; keyed {
			previous, _ := previous.([]any)
			wanted, _ := desired.([]any)
			return applyItems(key, live, previous, wanted)
		}
	}
	return desired
}

func applyItems(key string, live, previous, desired []any) []any {
	find := func(list []any, item any) int {
		return slices.IndexFunc(list, func(other any) bool { return identity(other, key) == identity(item, key) })
	}
	merged := slices.DeleteFunc(slices.Clone(live), func(item any) bool { return find(previous, item) >= 0 && find(desired, item) < 0 })
	for _, item := range desired {
		if i := find(merged, item); i >= 0 {
			merged[i] = item
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}

func identity(item any, key string) string {
	if object, ok := item.(Fields); ok {
		item = object[key]
	}
	text, _ := item.(string)
	return text
}

// Load stores an object that another server has admitted, with its UID, age and generation,
// in place of any that has its name. Its spec counts as applied by a field manager.
func (s *Server) Load(object *Object, manager string) {
	if old := s.Get(object.Key()); old != nil {
		s.commit(Change{Old: old})
	}
	object.ManagedFields, object.applied = nil, map[string]Fields{manager: {"spec": object.Body["spec"]}}
	s.commit(Change{New: object})
}
