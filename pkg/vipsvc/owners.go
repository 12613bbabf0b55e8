package vipsvc

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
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

// Owners returns the operator IDs of a service's owners. A hand-made one has none.
func Owners(service tailnet.Service) ([]string, error) {
	list, err := readOwners(service)
	return operatorIDs(list.owners), err
}

// fields is a JSON object kept raw, so that what we don't know is written back.
type fields map[string]json.RawMessage

// ownerList is the parsed annotation.
type ownerList struct {
	owners []owner
	fields fields
}

type owner struct {
	operatorID string
	// resource is set by an owner that shares the service with nobody.
	resource *resource
	fields   fields
}

type resource struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
	UID  string `json:"uid,omitempty"`
}

func readOwners(service tailnet.Service) (ownerList, error) {
	text := service.Annotations[OwnerAnnotation]
	if text == "" {
		return ownerList{}, nil
	}
	var list ownerList
	var entries []fields
	if json.Unmarshal([]byte(text), &list.fields) != nil || !list.fields.read(fieldOwners, &entries) {
		return ownerList{}, errUnreadable
	}
	for _, entry := range entries {
		next := owner{fields: entry}
		if entry == nil || !entry.read(fieldOperatorID, &next.operatorID) || !entry.read(fieldResource, &next.resource) {
			return ownerList{}, errUnreadable
		}
		list.owners = append(list.owners, next)
	}
	return list, nil
}

// withOwners returns a copy of the service that lists other owners.
func (l ownerList) withOwners(service tailnet.Service, owners []owner) tailnet.Service {
	entries := make([]fields, len(owners))
	for i, entry := range owners {
		entries[i] = entry.fields
	}
	annotations := map[string]string{}
	maps.Copy(annotations, service.Annotations)
	annotations[OwnerAnnotation] = string(encode(l.fields.with(fieldOwners, entries)))
	service.Annotations = annotations
	return service
}

// split sorts the owners into those with one of the IDs and the rest.
func (l ownerList) split(ids ...string) (ours, others []owner) {
	for _, entry := range l.owners {
		if entry.is(ids...) {
			ours = append(ours, entry)
		} else {
			others = append(others, entry)
		}
	}
	return ours, others
}

func (o owner) is(ids ...string) bool {
	return o.operatorID != "" && slices.Contains(ids, o.operatorID)
}

// says reports whether the entry has just this ID and resource.
func (o owner) says(operatorID string, held *resource) bool {
	return o.operatorID == operatorID && (o.resource == held || o.resource != nil && held != nil && *o.resource == *held)
}

// saying returns the entry with this ID and resource, and its other fields kept.
func (o owner) saying(operatorID string, held *resource) owner {
	updated := o.fields.with(fieldOperatorID, operatorID).with(fieldResource, held)
	if held == nil {
		delete(updated, fieldResource)
	}
	return owner{operatorID: operatorID, resource: held, fields: updated}
}

func operatorIDs(owners []owner) []string {
	var ids []string
	for _, entry := range owners {
		if entry.operatorID != "" {
			ids = append(ids, entry.operatorID)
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
