package identity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

var errForeign = errors.New("its name or tags are not those of this replica, so it is left alone")

// mostRemembered bounds the former names and the other tags in a record.
const mostRemembered = 16

// record returns the identities in the set's status and those that its replicas report, in order.
func record(set Observed) []tailscale.Identity {
	identities := slices.Clone(set.Recorded)
	for _, proxy := range set.Replicas {
		if proxy.hasDevice() && find(identities, proxy.DeviceID()) == nil {
			identities = append(identities, firstRecord(set, proxy))
		}
	}
	for i, identity := range identities {
		hostname := set.Hostname(identity.Replica)
		identities[i].Hostname, identities[i].FormerHostnames = hostname, renamed(identity.FormerHostnames, identity.Hostname, hostname)
	}
	slices.SortFunc(identities, func(a, b tailscale.Identity) int {
		return cmp.Or(cmp.Compare(a.Replica, b.Replica), cmp.Compare(a.DeviceID, b.DeviceID))
	})
	return identities
}

func firstRecord(set Observed, proxy Member) tailscale.Identity {
	identity := tailscale.Identity{
		DeviceID: proxy.DeviceID(), Replica: proxy.Ordinal, Hostname: set.Hostname(proxy.Ordinal),
		Tags: proxy.Key.Tags, KeyID: proxy.Key.ID, ReissuedAt: proxy.Key.ReissuedAt,
	}
	if identity.Tags == nil {
		identity.Tags = set.Tags
	}
	// Any key of the replica may have made the device: two syncers may each have minted one.
	for _, login := range set.Logins {
		if login.Replica == proxy.Ordinal {
			for _, former := range append(slices.Clone(login.FormerHostnames), login.Hostname) {
				identity.FormerHostnames = renamed(identity.FormerHostnames, former, identity.Hostname)
			}
			identity.OtherTags = remember(identity.OtherTags, login.Tags, identity.Tags)
		}
	}
	return identity
}

// renamed adds a replica's last name to its former names, unless it is also the present one.
// Nothing that a proxy writes shows that its device has taken the new name, so it may still have any of them.
func renamed(former []string, last, now string) []string {
	return remember(former, []string{last}, []string{now})
}

// remember returns a list with the additions at its end, and without the current values.
func remember(list, additions, current []string) []string {
	list = slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(additions, item) })
	list = slices.DeleteFunc(append(list, additions...), func(item string) bool { return slices.Contains(current, item) })
	return list[max(len(list)-max(mostRemembered, len(additions)), 0):]
}

// find returns the record of a device, or nil.
func find(identities []tailscale.Identity, deviceID string) *tailscale.Identity {
	if at := slices.IndexFunc(identities, func(i tailscale.Identity) bool { return i.DeviceID == deviceID }); at >= 0 {
		return &identities[at]
	}
	return nil
}

// tend deletes or retags a device, and reports whether its record is still needed.
func (p *pass) tend(ctx context.Context, identity *tailscale.Identity) bool {
	proxy := p.replica(identity.Replica)
	// The record of an invalid device explains why its replica is down, so it stays while the state Secret names the device.
	held := proxy.Stage == Wanted && identity.State.Invalid() && proxy.DeviceID() == identity.DeviceID
	switch {
	case p.set.TakingOver, held && identity.State == tailscale.DeviceDeleted:
	case p.retired(identity):
		problem := p.attempt("delete "+describe(identity), func() error { return p.delete(ctx, identity) })
		if problem == nil {
			identity.State = tailscale.DeviceDeleted
		}
		p.DeleteProblem = cmp.Or(p.DeleteProblem, problem)
		return problem != nil || held
	case proxy.Stage == Wanted && !slices.Equal(identity.Tags, p.set.Tags):
		// Record before acting: a device with tags that no status has would pass for someone else's.
		if !sets.New(identity.Tags...).Insert(identity.OtherTags...).HasAll(p.set.Tags...) {
			identity.OtherTags, p.Retagging = remember(identity.OtherTags, p.set.Tags, identity.Tags), true
			break
		}
		task := fmt.Sprintf("set tags %s on %s", strings.Join(p.set.Tags, ","), describe(identity))
		p.TagProblem = cmp.Or(p.TagProblem, p.attempt(task, func() error { return p.retag(ctx, identity) }))
	}
	return true
}

// retired reports whether no Pod can be using a device.
func (p *pass) retired(identity *tailscale.Identity) bool {
	switch proxy := p.replica(identity.Replica); {
	case proxy.Stage == Gone, p.Keys[identity.Replica].Replaces == identity.DeviceID:
		return true
	case proxy.DeviceID() == "":
		return p.Keys[identity.Replica].Secret != "" && !proxy.runsFromMemory(*identity)
	default:
		return proxy.DeviceID() != identity.DeviceID
	}
}

// nameTaken reports whether a device that a replica is done with has yet to be deleted.
// Until then a new one would be given another name.
func (p *pass) nameTaken(proxy Member) bool {
	return slices.ContainsFunc(p.Identities, func(identity tailscale.Identity) bool {
		return identity.Replica == proxy.Ordinal && identity.State != tailscale.DeviceDeleted
	})
}

// needsRestart reports whether a replica's Pod looks well, and ran when its device was found invalid.
// The request's status must show that too, so that the Pod's UID is on record and the restart happens only once.
func (p *pass) needsRestart(proxy Member) bool {
	shown, latest := find(p.set.Recorded, proxy.DeviceID()), find(p.Identities, proxy.DeviceID())
	if proxy.Stage != Wanted || proxy.Pod == nil || shown == nil || latest == nil || proxy.LoginFailed() {
		return false
	}
	// A replica that is given a key without asking anew has to find it when it starts.
	awaitsKey := (p.set.Silent || proxy.asking()) && proxy.Key.Replaces != proxy.DeviceID()
	return shown.State.Invalid() && latest.State.Invalid() && shown.LastPod == proxy.podUID() && !awaitsKey && !p.set.NoKeys
}

func (p *pass) delete(ctx context.Context, identity *tailscale.Identity) error {
	err := p.verify(ctx, identity)
	if err == nil {
		err = p.api.DeleteDevice(ctx, identity.DeviceID)
	}
	switch {
	case err == nil:
		p.log.Info().Msg("Deleted " + describe(identity))
	case errors.Is(err, errForeign):
		p.log.Warn().Err(err).Msg("Did not delete " + describe(identity))
	case !tailnet.IsNotFound(err):
		return err
	}
	return nil
}

func (p *pass) retag(ctx context.Context, identity *tailscale.Identity) error {
	err := p.verify(ctx, identity)
	if err == nil {
		err = p.api.SetDeviceTags(ctx, identity.DeviceID, p.set.Tags)
	}
	if err != nil && !tailnet.IsNotFound(err) {
		return err
	}
	identity.Tags, identity.OtherTags = p.set.Tags, remember(identity.OtherTags, identity.Tags, p.set.Tags)
	return nil
}

// verify guards against an ID that is not the replica's own: it came from a
// Secret that the proxy writes.
func (p *pass) verify(ctx context.Context, identity *tailscale.Identity) error {
	device, err := p.api.Device(ctx, identity.DeviceID)
	if err != nil {
		return err
	}
	named := device.Hostname == identity.Hostname || slices.Contains(identity.FormerHostnames, device.Hostname)
	tagged := slices.ContainsFunc(device.Tags, func(tag string) bool {
		return slices.Contains(identity.Tags, tag) || slices.Contains(p.set.Tags, tag) || slices.Contains(identity.OtherTags, tag)
	})
	if !named || !tagged {
		return errForeign
	}
	return nil
}

func describe(identity *tailscale.Identity) string {
	return fmt.Sprintf("device %s (%s)", identity.DeviceID, identity.Hostname)
}
