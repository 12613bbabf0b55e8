package vipsvc

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	tailscale "tailscale.com/client/tailscale/v2"
)

// OwnerAnnotation lists the operators that serve a Tailscale Service, in the
// stock operator's format.
const OwnerAnnotation = "tailscale.com/owner-references"

const (
	fieldOwners     = "ownerRefs"
	fieldOperatorID = "operatorID"
	fieldResource   = "resource"
)

var errUnreadable = errors.New("the annotation " + OwnerAnnotation + " is not a list of owners")

// Owners returns the operator IDs of a service's owners, sorted. A hand-made one
// has none. It fails if [OwnerAnnotation] is not a list of owners.
func Owners(service tailscale.Service) ([]string, error) {
	list, err := readOwners(service)
	return operatorIDs(list.owners), err
}

// fields is a JSON object kept raw, so that what we don't know is written back.
type fields map[string]json.RawMessage

// ownerList is the parsed annotation.
type ownerList struct {
	owners []entry
	fields fields
}

// entry is one owner.
type entry struct {
	operatorID string
	// resource is set by an owner that shares the service with nobody.
	resource *Resource
	fields   fields
}

func readOwners(service tailscale.Service) (ownerList, error) {
	text := service.Annotations[OwnerAnnotation]
	if text == "" {
		return ownerList{}, nil
	}
	var list ownerList
	var entries []fields
	if json.Unmarshal([]byte(text), &list.fields) != nil || !list.fields.read(fieldOwners, &entries) {
		return ownerList{}, errUnreadable
	}
	for _, raw := range entries {
		next := entry{fields: raw}
		if raw == nil || !raw.read(fieldOperatorID, &next.operatorID) || !raw.read(fieldResource, &next.resource) {
			return ownerList{}, errUnreadable
		}
		list.owners = append(list.owners, next)
	}
	return list, nil
}

// withOwners returns a copy of the service that lists other owners.
func (l ownerList) withOwners(service tailscale.Service, owners []entry) tailscale.Service {
	entries := make([]fields, len(owners))
	for i, next := range owners {
		entries[i] = next.fields
	}
	return annotated(service, OwnerAnnotation, string(encode(l.fields.with(fieldOwners, entries))))
}

// split sorts the owners into those with one of the IDs and the rest.
func (l ownerList) split(ids ...string) (ours, others []entry) {
	for _, next := range l.owners {
		if next.is(ids...) {
			ours = append(ours, next)
		} else {
			others = append(others, next)
		}
	}
	return ours, others
}

func (o entry) is(ids ...string) bool {
	return o.operatorID != "" && slices.Contains(ids, o.operatorID)
}

// says reports whether the entry has just this ID and resource.
func (o entry) says(operatorID string, held *Resource) bool {
	return o.operatorID == operatorID && (o.resource == held || o.resource != nil && held != nil && *o.resource == *held)
}

// saying returns the entry with this ID and resource, and its other fields kept.
func (o entry) saying(operatorID string, held *Resource) entry {
	updated := o.fields.with(fieldOperatorID, operatorID).with(fieldResource, held)
	if held == nil {
		delete(updated, fieldResource)
	}
	return entry{operatorID: operatorID, resource: held, fields: updated}
}

func operatorIDs(owners []entry) []string {
	var ids []string
	for _, next := range owners {
		if next.operatorID != "" {
			ids = append(ids, next.operatorID)
		}
	}
	return asSet(ids)
}

// read decodes a field, if it is there, and reports whether that worked.
func (f fields) read(name string, into any) bool {
	raw, found := f[name]
	return !found || json.Unmarshal(raw, into) == nil
}

func (f fields) with(name string, value any) fields {
	updated := fields{}
	maps.Copy(updated, f)
	updated[name] = encode(value)
	return updated
}

func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value) // Strings, and JSON that was just parsed, always marshal.
	return text
}

func asSet(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
