package vipsvc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	tailscale "tailscale.com/client/tailscale/v2"
	"tailscale.com/tailcfg"
)

// ownership is a service's owners and instances, sorted into the caller's and the others.
type ownership struct {
	list ownerList
	// ids are the operator IDs whose entries are the caller's.
	ids          []string
	ours, others []entry
	// first says that the caller heads the list.
	first bool
	// erased says that the service lists no owner, and that list was rebuilt from KnownCoOwners.
	erased bool

	self Instance
	// own is the caller's record. copies are the other instances that may run with
	// its ID, and strangers are those of other owners.
	own               *record
	copies, strangers []record
}

func ownershipOf(service tailscale.Service, member Membership) (ownership, error) {
	list, err := readOwners(service)
	if err != nil {
		return ownership{}, err
	}
	found := ownership{list: list, self: member.Owner.Instance}
	if found.erased = len(list.owners) == 0 && member.knows(service); found.erased {
		for _, id := range append([]string{member.Owner.ID}, member.KnownCoOwners...) {
			found.list.owners = append(found.list.owners, entry{}.saying(id, nil))
		}
	}

	records := readInstances(service)
	found.ids = member.Owner.ids(records)
	found.ours, found.others = found.list.split(found.ids...)
	found.first = found.owned() && found.list.owners[0].is(found.ids...)
	found.own, found.copies, found.strangers = found.sortRecords(records, member.Owner)
	if found.madeByUnrecordedCopy(service, member) {
		found.copies = []record{{OperatorID: member.Owner.ID}}
	}
	return found, nil
}

// ids returns the owner's ID and those that it replaces. Its former ID stays with
// another instance that still runs with it.
func (o Owner) ids(records []record) []string {
	ids := append([]string{o.ID}, o.Lost...)
	if slices.ContainsFunc(records, func(r record) bool {
		return r.OperatorID == o.FormerID && r.ID != o.Instance.ID && r.runs(o.Instance)
	}) {
		return ids
	}
	return append(ids, o.FormerID)
}

// sortRecords drops the records of instances that are gone, and of owners that have left.
func (o ownership) sortRecords(records []record, owner Owner) (own *record, copies, strangers []record) {
	for _, next := range records {
		switch {
		case next.ID != "" && next.ID == o.self.ID:
			own = &next
		case slices.Contains(operatorIDs(o.others), next.OperatorID):
			strangers = append(strangers, next)
		case next.OperatorID != owner.ID || !o.owned() || next.gone(o.self.Now):
		case next.ID == "" || !slices.Contains(owner.Lost, next.ID):
			copies = append(copies, next)
		}
	}
	return own, copies, strangers
}

// madeByUnrecordedCopy reports whether a service that is new to the caller already
// has its ID and its comment, and no record of who put them there. One with another
// comment was handed over by the stock operator, together with its ID.
func (o ownership) madeByUnrecordedCopy(service tailscale.Service, member Membership) bool {
	recorded := slices.ContainsFunc(readInstances(service), func(r record) bool { return r.OperatorID == member.Owner.ID })
	listed := slices.ContainsFunc(o.ours, func(e entry) bool { return e.is(member.Owner.ID) })
	held := member.knows(service) && cmp.Or(member.Owner.FormerID, member.Owner.ID) == member.Owner.ID
	return o.self.ID != "" && listed && !recorded && !held && member.Comment != "" && service.Comment == member.Comment
}

func (o ownership) owned() bool  { return len(o.ours) > 0 }
func (o ownership) shared() bool { return len(o.others) > 0 || len(o.copies) > 0 }

func (o ownership) outcome(service tailscale.Service) Outcome {
	if !o.owned() {
		return Outcome{State: Foreign}
	}
	return Outcome{
		State: Owned, Addresses: service.Addrs, CoOwners: operatorIDs(o.others), Duplicates: running(o.copies, o.self),
		Tags: asSet(service.Tags), Ports: asSet(service.Ports),
	}
}

// with returns the service with one entry of the caller's, where its first one was.
func (o ownership) with(service tailscale.Service, want Want) (updated tailscale.Service, changed bool) {
	if changed = !o.listed(want); changed {
		index, ours := len(o.others), entry{}
		if o.owned() {
			index, ours = slices.IndexFunc(o.list.owners, func(e entry) bool { return e.is(o.ids...) }), o.ours[0]
		}
		service = o.list.withOwners(service, slices.Insert(slices.Clone(o.others), index, ours.saying(want.Owner.ID, want.Exclusive)))
	}
	// A service from before there were records is not written just to get one.
	if self := want.Owner.Instance; self.ID == "" || !changed && len(readInstances(service)) == len(o.strangers) && len(o.copies) == 0 {
		return service, changed
	}
	service, recorded := withInstances(service, o.records(want.Owner, want.Membership().knows(service)))
	return service, changed || recorded
}

// listed reports whether the caller has just the entry that it wants. Duplicates
// name different resources, and would take turns writing theirs.
func (o ownership) listed(want Want) bool {
	if o.erased || len(o.ours) != 1 {
		return false
	}
	return o.ours[0].says(want.Owner.ID, want.Exclusive) || o.ours[0].is(want.Owner.ID) && len(running(o.copies, o.self)) > 0
}

// records returns the list of instances to write: the caller's record, which answers a pending question, the copies,
// each asked to answer, and the strangers. held says that the caller has owned this very service before.
func (o ownership) records(owner Owner, held bool) []record {
	self := owner.Instance
	own := record{OperatorID: owner.ID, ID: self.ID, Seen: stamp(self.Now)}
	own.Joined = len(o.copies) > 0 && ((o.own == nil && !held) || (o.own != nil && o.own.Joined))
	if o.own != nil && o.own.AnswerBy.IsZero() {
		own.Seen = o.own.Seen
	}
	return slices.Concat([]record{own}, ask(o.copies, self), o.strangers)
}

// original returns the running instance that had the service before the caller joined it, or "".
func (o ownership) original() string {
	i := slices.IndexFunc(o.copies, func(other record) bool { return !other.Joined && other.runs(o.self) })
	if o.own == nil || !o.own.Joined || i < 0 {
		return ""
	}
	return o.copies[i].ID
}

// without returns the service with the caller taken off.
func (o ownership) without(service tailscale.Service) tailscale.Service {
	service, _ = withInstances(o.list.withOwners(service, o.others), o.strangers)
	return service
}

func (m Membership) validate() error {
	if err := tailcfg.ServiceName(m.Name).Validate(); err != nil {
		return fmt.Errorf("the name of a Tailscale Service must be svc:<hostname>: %w", err)
	}
	if m.Owner.ID == "" {
		return errors.New("there is no operator ID to own " + m.Name + " with")
	}
	return nil
}

// knows reports whether this is the very service that the caller last owned.
func (m Membership) knows(service tailscale.Service) bool {
	return len(m.KnownAddresses) > 0 && slices.Equal(asSet(service.Addrs), asSet(m.KnownAddresses))
}
