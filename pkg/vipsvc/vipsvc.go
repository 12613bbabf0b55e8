// Package vipsvc owns a Tailscale Service together with other clusters.
//
// [Claim] makes the caller an owner and [Release] takes it off again, deleting
// the service if it was the last. Owners are listed in the stock Tailscale
// operator's format, so the two can share a service.
//
// The package keeps no state, never sleeps and does not retry a failed call.
//
// # Claiming
//
//  1. Store the name and the operator ID before the first call. A call that fails
//     may still have created the service, and only Release removes it.
//  2. Call Claim. Read the [Outcome] even if there is an error.
//  3. In the state [Owned], store Addresses and CoOwners, and pass them to every later
//     call as KnownAddresses and KnownCoOwners. Then have the proxies advertise the name.
//     In the states [Foreign] and [Absent], stop advertising it. In the state [Unknown], change nothing.
//  4. Call Claim again every few minutes: it costs one read when nothing has changed.
//     If the outcome has Wrote and CoOwners, call it again after some seconds too.
//
// # Releasing
//
//  1. Stop advertising the name.
//  2. Call Release with the stored [Membership], until it returns no error.
//  3. If the outcome has Wrote in the state Foreign, call it again after some seconds:
//     another owner may have written back a list of owners that it read earlier.
//  4. Only then forget what you stored.
//
// # Errors
//
// After [ErrForeign], [ErrNameTaken] or [ErrRefused], someone has to act, so try again at a slow pace.
// After [ErrWaiting], keep calling Release. Any other error from the API may pass by itself.
//
// # What is checked
//
// No answer is taken on trust. The API has no compare-and-swap, and the stock
// client takes a redirect for a success, so each write and delete is read back.
// A gateway and a client without the services scope also get 404s, so a service
// counts as gone only if the API has just deleted it or lists the others without it.
package vipsvc

import (
	"context"
	"errors"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// API is the part of the Tailscale API that the package calls. The stock client's
// Services() implements it. A status of 400 or more is a [tailscale.APIError].
type API interface {
	Get(ctx context.Context, name string) (*tailscale.Service, error)
	List(ctx context.Context) ([]tailscale.Service, error)
	CreateOrUpdate(ctx context.Context, service tailscale.Service) error
	Delete(ctx context.Context, name string) error
}

// Want is a Tailscale Service as the caller would have it. [Claim] uses every field. Name and Owner.ID are required.
type Want struct {
	// Name is svc:<hostname>.
	Name  string
	Owner Owner
	// Tags and Ports are sets, as the API spells them: tag:k8s, tcp:443.
	Tags, Ports []string
	// Comment is given to a service that Claim creates. Keep it the same: with an [Instance], it also
	// tells a service that a copy of the caller made from one that the stock operator handed over.
	Comment string
	// Exclusive, if set, keeps other owners out, and names what the service is for.
	Exclusive *Resource
	// KeepShared has Exclusive ignored while the caller is one of several owners of the service.
	// The caller still joins no other owner's service, and becomes exclusive once it is alone.
	KeepShared bool
	// Overwrite puts Tags and Ports on a service that is already shared. Set it
	// once, after they were edited: owners that always did would take turns for ever.
	Overwrite bool

	// KnownAddresses and KnownCoOwners are those of the last outcome that had the
	// state [Owned]. With them, a list of owners that was erased is put back.
	KnownAddresses, KnownCoOwners []string
}

// Membership is the part of a [Want] that says who the caller is among the owners of which service. It is all
// that [Release] needs, so it is what to store for when the object that asked for the service has gone.
// The fields mean what they do in Want, and Name and Owner.ID are required.
type Membership struct {
	Name                          string
	Owner                         Owner
	Comment                       string
	KnownAddresses, KnownCoOwners []string
}

// Membership returns what [Release] needs to undo a [Claim] of w.
func (w Want) Membership() Membership {
	return Membership{Name: w.Name, Owner: w.Owner, Comment: w.Comment, KnownAddresses: w.KnownAddresses, KnownCoOwners: w.KnownCoOwners}
}

// Owner is the caller among the owners of a service.
type Owner struct {
	// ID is the operator ID, which no other cluster should have.
	ID string
	// FormerID is the ID that the caller last owned the service with, if it has changed. That entry is rewritten with ID.
	FormerID string
	// Lost names owners and instances that are gone for good. Their entries become
	// the caller's, so a service keeps its addresses even if they had it alone.
	Lost []string
	// Instance is optional. It guards against two clusters having one ID.
	Instance Instance
}

// Instance tells apart the clusters that use one operator ID, as after a backup
// was restored. Each asks the others, in an annotation of the service, whether
// they still run, and each answers in its next [Claim]. [Release] deletes
// nothing until the others have left, or have let the time for an answer pass.
// An exclusive claim gets [ErrForeign] once an instance that was there first has answered.
type Instance struct {
	// ID differs between a cluster and its copy.
	ID string
	// Since is when this instance began to claim the service, or to release it. Store it, and pass the same
	// time to each call. Another instance that has answered after that time is taken to be running.
	Since time.Time
	// Now is the time of the call.
	Now time.Time
	// Patience is how long others get to answer: a few times the pace of their claims.
	Patience time.Duration
}

// Resource names the object that has a service to itself.
type Resource struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
	UID  string `json:"uid,omitempty"`
}

// State is what a call learned about a service.
type State string

// The states.
const (
	// Unknown means that nothing was learned. Go on as before the call.
	Unknown State = ""
	// Absent means that the service does not exist.
	Absent State = "absent"
	// Foreign means that it exists, and that the caller is no owner.
	Foreign State = "foreign"
	// Owned means that the caller is an owner.
	Owned State = "owned"
)

// Outcome is what a call learned. It holds even if the call also returns an error.
type Outcome struct {
	State State
	// Wrote says that the API accepted a change. If the service is shared, look
	// again in some seconds: another owner may undo it from an older read.
	Wrote bool

	// Addresses are set in the state [Owned], and so are the fields below.
	Addresses []string
	// CoOwners are the other owners' IDs, sorted.
	CoOwners []string
	// Duplicates are the other instances that run with the caller's ID, sorted.
	Duplicates []string
	// Tags and Ports are the service's, sorted. If it is shared, they may not be the wanted ones.
	Tags, Ports []string
}

// The kinds of error, for [errors.Is].
var (
	// ErrForeign means that the service's owners rule out the claim.
	ErrForeign = errors.New("the Tailscale Service is someone else's")
	// ErrNameTaken means that a device has the name.
	ErrNameTaken = errors.New("a device has the name")
	// ErrRefused means that the API turned a call down, and would again.
	ErrRefused = errors.New("the Tailscale API refused")
	// ErrNotCreated goes with ErrRefused if the call was to make a new service. A plan's quota is one cause.
	ErrNotCreated = errors.New("the Tailscale API refused to make the service")
	// ErrWaiting means that a release waits for another [Instance] to answer.
	ErrWaiting = errors.New("another cluster may be using the operator ID")
)
